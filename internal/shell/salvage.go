package shell

import "strings"

// A script that cannot be trusted to the parser is never allowed, but a ban on
// one of its commands should still forbid it and not merely ask. So it is cut
// into pieces, and each piece that parses is read.

// salvageLines reads a script that does not parse, line by line.
func (r *reader) salvageLines(s *state, in *input) {
	if r.salvaging {
		return
	}
	r.salvaging = true
	src := strings.ToValidUTF8(r.src, "\uFFFD")
	for line := range strings.Lines(strings.ReplaceAll(src, continuation, "")) {
		if after, ok := r.try(line, s, in); ok && !r.misparsed {
			s = after
		} else {
			s = r.salvagePieces(line, map[string]bool{}, s, in)
		}
	}
	r.salvaging = false
}

// salvageHidden looks for commands besides those of the parts from first on.
func (r *reader) salvageHidden(first int, s *state, in *input) {
	if r.salvaging {
		return
	}
	r.salvaging = true
	seen := map[string]bool{}
	for i := range r.parts[first:] {
		seen[r.parts[first+i].Text] = true
	}
	r.salvagePieces(r.src, seen, s, in)
	r.salvaging = false
}

// salvagePieces cuts text wherever a command could start, whatever the quoting.
func (r *reader) salvagePieces(text string, seen map[string]bool, s *state, in *input) *state {
	for piece := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune("\n\r;&|()`", c) }) {
		if piece = trimKeywords(piece); piece == "" || seen[piece] {
			continue
		}
		seen[piece] = true
		after, ok := r.try(piece, s, in)
		if cut := strings.IndexAny(piece, `"'<>{`); !ok && cut > 0 {
			after, _ = r.try(piece[:cut], s, in)
		}
		s = after
	}
	return s
}

func trimKeywords(piece string) string {
	for {
		piece = strings.TrimSpace(piece)
		first, rest, _ := strings.Cut(piece, " ")
		if !listed("if then elif else while until do { ! coproc", first) {
			return piece
		}
		piece = rest
	}
}

// try reads a piece of the current script if it parses.
func (r *reader) try(piece string, s *state, in *input) (*state, bool) {
	if r.err != nil {
		return s, true
	}
	file, err := r.parse(piece)
	if err != nil {
		return s, false
	}
	r.src, r.misparsed = piece, false
	r.checkText(file)
	return r.list(file.Stmts, s, in.shared()).any(), true
}
