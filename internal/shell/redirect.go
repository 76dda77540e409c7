package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wasmapprove/wasmapprove/abi"
)

// An input is what reaches a command from elsewhere in the script. A nil input
// is the script's own, of which nothing is known.
type input struct {
	text word // of standard input, if it is fed
	fed  bool // by a pipe, a here-document or a here-string
	own  bool // no other command may have read some of the text first

	files []abi.Word // opened for reading
	piped [2]int     // as in abi.Reading
}

// clone returns a copy to change.
func (in *input) clone() *input {
	if in == nil {
		return &input{}
	}
	c := *in
	c.files = slices.Clip(c.files)
	return &c
}

// shared returns the input as each of several commands has it.
func (in *input) shared() *input {
	if in != nil && in.own {
		in = in.clone()
		in.own = false
	}
	return in
}

// redirects applies those of a statement to its command.
func (r *reader) redirects(stmt *syntax.Stmt, c *call) {
	for _, rd := range stmt.Redirs {
		if rd.N != nil && !isNumber(rd.N.Value) {
			r.unproven("a redirect sets a variable")
			r.blind = true
		}
		switch rd.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			c.feed(rd, r.heredoc(rd, c.state, c.in))
		case syntax.WordHdoc:
			c.feed(rd, joinWords("", r.value(rd.Word, c.state, c.in), word{text: "\n"}))
		default:
			if r.dialect == posix && (rd.Op == syntax.RdrAll || rd.Op == syntax.AppAll) && stmt.Cmd != nil && stmt.Cmd.End().After(rd.OpPos) {
				r.misread("sh may take the words after &> for another command")
			}
			base := len(r.stack)
			r.pushFields(rd.Word, c.state, c.in)
			for _, target := range r.stack[base:] {
				r.open(rd, target, c)
			}
			r.stack = r.stack[:base]
		}
	}
}

func isOfStdin(rd *syntax.Redirect) bool { return rd.N == nil || strings.Trim(rd.N.Value, "0") == "" }

func (c *call) feed(rd *syntax.Redirect, text word) {
	if isOfStdin(rd) {
		c.in = c.in.clone()
		c.in.text, c.in.fed, c.in.own = text, true, true
	}
}

// open applies a redirect from or to a file or a descriptor.
func (r *reader) open(rd *syntax.Redirect, target word, c *call) {
	if c.in != nil && !r.spend(wordCost*len(c.in.files)) {
		return
	}
	duplicates := rd.Op == syntax.DplIn || rd.Op == syntax.DplOut
	reads := rd.Op == syntax.RdrIn || rd.Op == syntax.RdrInOut || rd.Op == syntax.DplIn
	if isOfStdin(rd) && (reads || rd.N != nil) {
		c.in = c.in.clone()
		c.in.text, c.in.fed = unknown, duplicates || isStream(target) && !target.is("/dev/null")
	}
	switch {
	case !duplicates:
	case len(target.text) > 1 && target.text[0] == '-':
		r.misread("a shell takes what follows " + rd.Op.String() + "- for another word")
	case !target.glob && (target.text == "-" || isNumber(strings.TrimSuffix(target.text, "-"))):
		return
	default:
		r.evaluated(target.text) // bash expands it twice
	}
	if host, ok := socketHost(target); ok {
		c.hosts = append(c.hosts, host)
		note(&c.unproven, "it opens a network connection with "+rd.Op.String())
		return
	}
	if reads && !isStream(target) {
		c.in = c.in.clone()
		c.in.files = r.locate(c.in.files, target, c.state.dirs, followLink)
		c.in.piped = r.withDownloads(c.in.piped, c.in.files)
		if target.open() {
			note(&c.unproven, "it reads from an unknown place with "+rd.Op.String())
		}
	}
	if rd.Op != syntax.RdrIn && rd.Op != syntax.DplIn && !isSink(target) {
		c.writes = r.locate(c.writes, target, c.state.dirs, followLink)
		note(&c.unproven, "it writes to a file with "+rd.Op.String())
	}
}

// isSink reports whether writing to a path changes no file.
func isSink(w word) bool {
	return strings.HasPrefix(w.text, "/dev/") &&
		(w.text == pipeFile.text || !w.glob && listed("null stdout stderr fd/1 fd/2", w.text[len("/dev/"):]))
}

// isStream reports whether a path names something that is open already, or nothing.
func isStream(w word) bool { return isSink(w) || w.is("/dev/stdin") || w.is("/dev/fd/0") }

// bareRedirects gives the files that a statement opens a part of their own,
// unless it only reads them and its commands have been told so.
func (r *reader) bareRedirects(stmt *syntax.Stmt, c *call, hasCommands bool) {
	if c.unproven == "" && (hasCommands || c.in == nil || len(c.in.files) == 0) {
		return
	}
	note(&c.unproven, "it opens a file with no command")
	r.unproven(c.unproven)
	c.words, c.env = nil, nil
	c.text = r.between(stmt.Redirs[0].Pos(), stmt.Redirs[len(stmt.Redirs)-1].Word.End())
	r.command(c)
}

// heredoc returns the text of a here-document.
func (r *reader) heredoc(rd *syntax.Redirect, s *state, in *input) word {
	delimiter, quoted := r.delimiter(rd.Word)
	if r.backquoted {
		r.misread("a here-document is within backticks")
	}
	if r.checkHeredocStart(rd, delimiter); rd.Hdoc == nil {
		return word{}
	}
	body := word{text: rd.Hdoc.Lit()}
	raw := body.text
	if !quoted {
		if raw = strings.TrimSuffix(r.text(rd.Hdoc), delimiter); strings.ContainsAny(raw, escapedInHeredoc) {
			if strings.Contains(raw, continuation) || slices.ContainsFunc(rd.Hdoc.Parts, isMoreThanVariable) {
				r.unproven("a here-document has expansions")
			}
			e := expansion{reader: r, state: s, in: in, whole: true}
			e.quoted(rd.Hdoc.Parts, escapedInHeredoc)
			body, raw = e.result(), strings.ReplaceAll(raw, continuation, "")
		}
	}
	r.checkHeredocEnd(raw, delimiter, rd.Op == syntax.DashHdoc)
	if rd.Op == syntax.DashHdoc {
		body.text = trimTabs(body.text)
	}
	return body
}

func isMoreThanVariable(part syntax.WordPart) bool {
	_, isText := part.(*syntax.Lit)
	p, isParameter := part.(*syntax.ParamExp)
	return !isText && (!isParameter || !isSimple(p))
}

// delimiter returns the word that ends a here-document, and whether it is quoted.
func (r *reader) delimiter(w *syntax.Word) (name string, quoted bool) {
	r.checkEnd(w)
	name = r.text(w)
	if n := len(name); n > 2 && (name[0] == '\'' || name[0] == '"') && name[n-1] == name[0] {
		name, quoted = name[1:n-1], true
	} else if name, quoted = strings.CutPrefix(name, `\`); quoted {
		r.unproven("the delimiter of a here-document has a backslash")
	}
	if name == "" || strings.ContainsAny(name, escapedInQuotes+"'\n") {
		r.misread("the delimiter of a here-document is not a plain name")
	}
	return name, quoted
}

func trimTabs(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(strings.TrimLeft(line, "\t"))
	}
	return b.String()
}
