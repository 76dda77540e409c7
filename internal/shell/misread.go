package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file has the places where the parser accepts a script, but cuts it into
// other words, comments or here-documents than a shell does.

// misread records that a shell may not read the current script as the parser did.
func (r *reader) misread(why string) {
	r.misparsed = true
	note(&r.parts[r.owner].Unreadable, why)
}

// continuation joins two lines. A shell removes it before it looks for tokens,
// and the parser only within words.
const continuation = "\\\n"

// after returns the script from the end of a node on, as a shell goes on to read it.
func (r *reader) after(n syntax.Node) string {
	return skipContinuations(r.src[min(int(n.End().Offset()), len(r.src)):])
}

func skipContinuations(text string) string {
	for strings.HasPrefix(text, continuation) {
		text = text[len(continuation):]
	}
	return text
}

// checkText looks for the bytes that the parser and a shell read differently.
func (r *reader) checkText(file *syntax.File) {
	src := r.src
	if strings.Contains(src, "\r") {
		r.unproven("the script has a carriage return")
		if strings.Count(src, "\r") != strings.Count(src, "\r\n") || strings.Contains(src, "\\\r") || strings.Contains(src, "<<") {
			r.misread("the script has a carriage return")
		}
	}
	if r.dialect == zsh && (strings.Contains(src, "$~") || strings.Contains(src, "$=") || strings.Contains(src, "$^")) {
		r.unproven("zsh expands $~x, $=x and $^x")
	}
	if !strings.Contains(src, continuation) {
		return
	}
	if strings.Contains(src, `\\`+continuation) {
		r.unproven("a line ends in three backslashes")
	}
	if splitsOperator(src) {
		r.misread("a line is continued within an operator")
	}
	if strings.Contains(src, "#") {
		for n := range nodes(file, nil) {
			if c, ok := n.(*syntax.Comment); ok && strings.HasSuffix(c.Text, continuation) {
				r.misread("a comment ends in a backslash")
			}
		}
	}
}

// splitsOperator reports whether a line is continued after a $, or between two
// bytes that make one token.
func splitsOperator(src string) bool {
	for {
		line, rest, ok := strings.Cut(src, continuation)
		if src = skipContinuations(rest); !ok || src == "" {
			return false
		}
		if last := line[max(len(line)-1, 0):]; last == "$" || listed("<< <- <& <> <( >> >& >| >( && &> || |& ;; ;& ((", last+src[:1]) {
			return true
		}
	}
}

// isZshSuffix reports whether zsh takes text for part of the $x before it: $x[1], $x:h.
func isZshSuffix(text string) bool {
	return strings.HasPrefix(text, "[") || len(text) > 1 && text[0] == ':' && isLetter(text[1])
}

// checkEnd looks for a # right after a word. Within parentheses or a case, the
// parser takes the one in "a"#b for a comment.
func (r *reader) checkEnd(n syntax.Node) {
	if strings.HasPrefix(r.after(n), "#") {
		r.misread("a # within a word is taken for a comment")
	}
}

// checkTestOperand looks at a word of [[ ]], where the parser knows neither
// comments after an operator nor all that the parentheses of a regex may hold.
func (r *reader) checkTestOperand(w *syntax.Word) {
	open := 0
	for i, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			bare := withoutEscapes(lit.Value)
			r.evaluated(bare)
			if open += strings.Count(bare, "(") - strings.Count(bare, ")"); i == 0 && strings.HasPrefix(lit.Value, "#") {
				r.misread("a comment within [[ ]] is taken for a word")
			}
		}
	}
	if open != 0 {
		r.misread("a shell may find the end of a regex elsewhere")
	}
}

// withoutEscapes removes each backslash, with the byte that it escapes.
func withoutEscapes(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else {
			b.WriteByte(text[i])
		}
	}
	return b.String()
}

// checkLet looks for what the parser takes for arithmetic, and a shell for a
// redirect or the end of the command: let a>b, let a&&b.
func (r *reader) checkLet(c *syntax.LetClause) {
	for n := range nodes(c, isWord) {
		if b, ok := n.(*syntax.BinaryArithm); ok && strings.ContainsAny(b.Op.String(), "<>&|") {
			r.misread("let has an operator of the shell's")
		}
	}
}

// checkHeredocStart looks for a body that starts too late. A shell reads it from
// the next line, while the parser first finishes a subshell, a case, [[ ]] or let.
func (r *reader) checkHeredocStart(rd *syntax.Redirect, delimiter string) {
	passed := r.after(rd.Word)
	if rd.Hdoc != nil {
		passed = r.between(rd.Word.End(), rd.Hdoc.Pos())
	} else if line, rest, _ := strings.Cut(passed, "\n"); r.spend(len(line)) && isLine(strings.TrimLeft(rest, "\t"), delimiter) {
		return
	}
	if r.spend(len(passed)) && strings.Count(withoutEscapes(passed), "\n") > 1 &&
		(strings.ContainsAny(passed, "()[") || strings.Contains(passed, "let")) {
		r.misread("a shell may start a here-document earlier")
	}
}

// isLine reports whether text starts with that line.
func isLine(text, line string) bool {
	rest, ok := strings.CutPrefix(text, line)
	return ok && (rest == "" || rest[0] == '\n')
}

// checkHeredocEnd looks for a body that a shell would end at another line. The
// parser passes over lines within a substitution, and stops at ${x}DELIMITER.
func (r *reader) checkHeredocEnd(body, delimiter string, indented bool) {
	if whole := strings.TrimRight(body, "\t"); whole != "" && !strings.HasSuffix(whole, "\n") {
		r.misread("a shell may end a here-document later")
	}
	if !r.spend(len(body)) || !strings.Contains(body, delimiter) {
		return
	}
	for line := range strings.Lines(body) {
		if indented {
			line = strings.TrimLeft(line, "\t")
		}
		if isLine(line, delimiter) || r.enclosed && strings.HasPrefix(line, delimiter) {
			r.misread("a shell may end a here-document early")
		}
	}
}

// detachFunction mends the tree of f() { a; } && b, where the parser takes all
// that follows the parentheses for the body.
func detachFunction(stmt *syntax.Stmt, f *syntax.FuncDecl) {
	first := f.Body
	for {
		b, ok := first.Cmd.(*syntax.BinaryCmd)
		if !ok {
			break
		}
		first = b.X
	}
	if first != f.Body {
		body := *first
		stmt.Cmd, f.Body = f.Body.Cmd, &body
		*first = syntax.Stmt{Cmd: f, Position: f.Position}
	}
}
