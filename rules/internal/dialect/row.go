package dialect

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// A rowReader reads the rows of a table. Its methods report whether they could.
// It finds no errors: what it cannot read is left to the library.
type rowReader struct {
	src string
	off int

	// If keeps is set, these are the arguments of the last row, until the next.
	keeps  bool
	values starlark.Tuple
	named  []starlark.Tuple
	pairs  starlark.Tuple // the memory of named
}

// row reads a call, up to the end of its last line.
func (r *rowReader) row(name string) bool {
	r.values, r.named, r.pairs = r.values[:0], r.named[:0], r.pairs[:0]
	if !strings.HasPrefix(r.src[r.off:], name) {
		return false
	}
	r.off += len(name)
	if !r.next('(') {
		return false
	}
	for byName := false; !r.closes(')'); {
		key := r.keyword()
		if key == "" && byName || !r.value(0) || !r.separator(')') {
			return false
		}
		if byName = key != ""; byName && r.keeps {
			last := len(r.values) - 1
			r.pairs, r.values = append(r.pairs, starlark.String(key), r.values[last]), r.values[:last]
			r.named = append(r.named, r.pairs[len(r.pairs)-2:])
		}
	}
	line, _, _ := strings.Cut(r.src[r.off:], "\n")
	r.off += len(line)
	line = strings.TrimLeft(line, " \t")
	return line == "" || line[0] == '#'
}

// keyword reads a name and its "=", or nothing.
func (r *rowReader) keyword() string {
	start := r.off
	for r.off < len(r.src) && (r.src[r.off]-'a' < 26 || r.src[r.off] == '_') {
		r.off++
	}
	name := r.src[start:r.off]
	if r.space(); name == "" || !r.next('=') {
		r.off = start
		return ""
	}
	r.space()
	return name
}

// value adds a string or a list to values.
func (r *rowReader) value(depth int) bool {
	const maxDepth = 2 // a pattern, and its alternatives
	if !r.next('[') {
		return r.text()
	}
	first := len(r.values)
	for !r.closes(']') {
		if depth == maxDepth || !r.value(depth+1) || !r.separator(']') {
			return false
		}
	}
	if r.keeps {
		r.values = append(r.values[:first], starlark.NewList(slices.Clone(r.values[first:])))
	}
	return true
}

// text adds to values a string on one line that has no escape.
func (r *rowReader) text() bool {
	if !r.next('"') && !r.next('\'') {
		return false
	}
	quote, rest := r.src[r.off-1], r.src[r.off:]
	n := strings.IndexByte(rest, quote)
	if n < 0 {
		return false
	}
	r.off += n + 1
	if r.keeps {
		r.values = append(r.values, starlark.String(rest[:n]))
		return true
	}
	return strings.IndexByte(rest[:n], '\\') < 0 && strings.IndexByte(rest[:n], '\n') < 0
}

// separator reads a comma, unless the closing bracket is next.
func (r *rowReader) separator(bracket byte) bool {
	r.space()
	return r.next(',') || r.off < len(r.src) && r.src[r.off] == bracket
}

func (r *rowReader) closes(bracket byte) bool {
	r.space()
	return r.next(bracket)
}

func (r *rowReader) next(c byte) bool {
	if r.off == len(r.src) || r.src[r.off] != c {
		return false
	}
	r.off++
	return true
}

// space skips white space and comments.
func (r *rowReader) space() {
	for r.off < len(r.src) {
		switch r.src[r.off] {
		case ' ', '\t', '\n':
			r.off++
		case '#':
			line, _, _ := strings.Cut(r.src[r.off:], "\n")
			r.off += len(line)
		default:
			return
		}
	}
}
