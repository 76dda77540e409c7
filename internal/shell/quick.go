package shell

import (
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// A quickParser builds the same tree as the real parser, without allocating, for
// the scripts that agents mostly send: commands of literal words, perhaps with >
// or 2>&1, joined by |, &&, || and line breaks. It gives up on anything else.
type quickParser struct {
	src string
	at  int

	// The nodes of all trees since the last reset.
	files     arena[syntax.File]
	stmts     arena[syntax.Stmt]
	binaries  arena[syntax.BinaryCmd]
	calls     arena[syntax.CallExpr]
	redirects arena[syntax.Redirect]
	words     arena[syntax.Word]
	lits      arena[syntax.Lit]
	singles   arena[syntax.SglQuoted]
	doubles   arena[syntax.DblQuoted]

	// And their lists.
	stmtLists     arena[*syntax.Stmt]
	redirectLists arena[*syntax.Redirect]
	wordLists     arena[*syntax.Word]
	partLists     arena[syntax.WordPart]
}

// An arena holds values that do not change once they are added.
type arena[T any] []T

func (a *arena[T]) add(v T) *T {
	*a = append(*a, v)
	return &(*a)[len(*a)-1]
}

func (a *arena[T]) reset() { *a = (*a)[:0] }

func (q *quickParser) reset() {
	for _, a := range [...]interface{ reset() }{
		&q.files, &q.stmts, &q.binaries, &q.calls, &q.redirects, &q.words, &q.lits, &q.singles, &q.doubles,
		&q.stmtLists, &q.redirectLists, &q.wordLists, &q.partLists,
	} {
		a.reset()
	}
}

// parse returns the tree of a script, or nil.
func (q *quickParser) parse(src string) *syntax.File {
	const longest = 4096
	if len(src) > longest || !utf8.ValidString(src) || strings.Contains(src, "\r") || strings.Contains(src, "\x00") || strings.Contains(src, "\\\n") {
		return nil
	}
	q.src, q.at = src, 0
	first := len(q.stmtLists)
	for q.skipLines(); q.at < len(src); q.skipLines() {
		stmt := q.andOr()
		if stmt == nil || q.at < len(src) && !q.take("\n") && !q.take(";") {
			return nil
		}
		q.stmtLists.add(stmt)
	}
	return q.files.add(syntax.File{Stmts: q.stmtLists[first:]})
}

func (q *quickParser) pos() syntax.Pos { return syntax.NewPos(uint(q.at), 1, uint(q.at)+1) }

// peek returns the next byte, or 0 at the end.
func (q *quickParser) peek() byte {
	if q.at < len(q.src) {
		return q.src[q.at]
	}
	return 0
}

func (q *quickParser) sees(token string) bool { return strings.HasPrefix(q.src[q.at:], token) }

func (q *quickParser) take(token string) bool {
	ok := q.sees(token)
	if ok {
		q.at += len(token)
	}
	return ok
}

func (q *quickParser) skipSpaces() {
	for q.peek() == ' ' {
		q.at++
	}
}

func (q *quickParser) skipLines() {
	for q.peek() == ' ' || q.peek() == '\n' {
		q.at++
	}
}

func (q *quickParser) andOr() *syntax.Stmt {
	left := q.pipeline()
	for left != nil && (q.sees("&&") || q.sees("||")) {
		op := syntax.OrStmt
		if q.peek() == '&' {
			op = syntax.AndStmt
		}
		q.at += len("&&")
		left = q.binary(left, op, q.pipeline())
	}
	return left
}

func (q *quickParser) pipeline() *syntax.Stmt {
	left := q.command()
	for left != nil && !q.sees("||") && q.take("|") {
		left = q.binary(left, syntax.Pipe, q.command())
	}
	return left
}

func (q *quickParser) binary(x *syntax.Stmt, op syntax.BinCmdOperator, y *syntax.Stmt) *syntax.Stmt {
	if y == nil {
		return nil
	}
	return q.stmts.add(syntax.Stmt{Position: x.Position, Cmd: q.binaries.add(syntax.BinaryCmd{Op: op, X: x, Y: y})})
}

func (q *quickParser) command() *syntax.Stmt {
	q.skipLines()
	start, args, redirects := q.pos(), len(q.wordLists), len(q.redirectLists)
	name := q.word()
	if name == nil || !isOrdinaryName(q.src[start.Offset():q.at]) {
		return nil
	}
	q.wordLists.add(name)
	for q.skipSpaces(); !endsCommand(q.peek()); q.skipSpaces() {
		if q.sees(">") || q.sees("2>") {
			if !q.redirect() {
				return nil
			}
		} else if *q.wordLists.add(q.word()) == nil {
			return nil
		}
	}
	if q.sees("&>") {
		return nil
	}
	call := q.calls.add(syntax.CallExpr{Args: q.wordLists[args:]})
	return q.stmts.add(syntax.Stmt{Position: start, Cmd: call, Redirs: q.redirectLists[redirects:]})
}

func endsCommand(c byte) bool { return c == 0 || c == '\n' || c == ';' || c == '&' || c == '|' }

// isOrdinaryName reports whether a first word is no keyword and no assignment.
func isOrdinaryName(written string) bool {
	switch written {
	case "if", "then", "elif", "else", "fi", "for", "select", "while", "until", "do", "done", "case", "esac", "function",
		"time", "coproc", "let", "declare", "local", "export", "readonly", "typeset", "nameref":
		return false
	}
	return !strings.Contains(written, "=")
}

func (q *quickParser) redirect() bool {
	rd := syntax.Redirect{Op: syntax.RdrOut}
	if q.peek() == '2' {
		rd.N = q.lit(q.at + 1)
	}
	if rd.OpPos = q.pos(); q.take(">&") {
		rd.Op = syntax.DplOut
	} else {
		q.at++
	}
	q.skipSpaces()
	rd.Word = q.word()
	q.redirectLists.add(q.redirects.add(rd))
	return rd.Word != nil
}

// lit takes the text up to end.
func (q *quickParser) lit(end int) *syntax.Lit {
	start, text := q.pos(), q.src[q.at:end]
	q.at = end
	return q.lits.add(syntax.Lit{ValuePos: start, ValueEnd: q.pos(), Value: text})
}

func (q *quickParser) word() *syntax.Word {
	var buf [4]syntax.WordPart
	parts := buf[:0]
	for q.peek() != ' ' && !endsCommand(q.peek()) {
		part := q.wordPart()
		if part == nil {
			return nil
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return nil
	}
	first := len(q.partLists)
	q.partLists = append(q.partLists, parts...)
	return q.words.add(syntax.Word{Parts: q.partLists[first:]})
}

func (q *quickParser) wordPart() syntax.WordPart {
	src, left, end := q.src, q.pos(), q.at
	switch q.peek() {
	case '\'':
		text, _, closed := strings.Cut(src[q.at+1:], "'")
		if !closed {
			return nil
		}
		q.at += len(text) + 1
		right := q.pos()
		q.at++
		return q.singles.add(syntax.SglQuoted{Left: left, Right: right, Value: text})
	case '"':
		for end++; end < len(src) && src[end] != '"' && src[end] != '$' && src[end] != '`'; end++ {
			if src[end] == '\\' {
				end++
			}
		}
		if end >= len(src) || src[end] != '"' {
			return nil
		}
		first := len(q.partLists)
		if q.at++; end > q.at {
			q.partLists.add(q.lit(end))
		}
		right := q.pos()
		q.at++
		return q.doubles.add(syntax.DblQuoted{Left: left, Right: right, Parts: q.partLists[first:]})
	}
	for end < len(src) && isOrdinary(src[end]) {
		end++
	}
	if end == q.at {
		return nil
	}
	return q.lit(end)
}

// isOrdinary reports whether a byte means nothing to the parser.
func isOrdinary(c byte) bool {
	return isLetter(c) || '*' <= c && c <= ':' || c == '_' || c == '=' || c == '~' || c == '@' || c == '%' || c == '^' || c == '?'
}
