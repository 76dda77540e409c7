package dialect

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// What goes beyond these is left to the library, which has limits of its own.
const (
	maxRowDepth = 10
	maxRowArgs  = 255
)

// A rowReader reads the rows of a [table]. Its methods report whether they could.
// It finds no syntax errors: what it cannot read is left to the library.
type rowReader struct {
	src   string
	off   int
	knows func(builtin string) bool

	// Without call, rows are only recognised. With it, they must have been before.
	call  func(off int, builtin string, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error)
	err   error          // of a call
	stack starlark.Tuple // what has been read of the open lists and calls
	named []starlark.Tuple
}

// row reads a call, up to the end of its last line.
func (r *rowReader) row() bool {
	if r.stack = r.stack[:0]; !r.builtin(0) {
		return false
	}
	line, _, _ := strings.Cut(r.src[r.off:], "\n")
	r.off += len(line)
	line = strings.TrimLeft(line, " \t")
	return line == "" || line[0] == '#'
}

// value pushes a string, a list or the result of a call.
func (r *rowReader) value(depth int) bool {
	switch {
	case r.next('"') || r.next('\''):
		return r.text()
	case depth == maxRowDepth:
		return false
	case r.next('['):
		return r.list(depth)
	}
	return r.builtin(depth)
}

// text reads the rest of a string, which must be on one line and have no escape.
func (r *rowReader) text() bool {
	n := strings.IndexByte(r.src[r.off:], r.src[r.off-1])
	if n < 0 {
		return false
	}
	s := r.src[r.off : r.off+n]
	if r.off += n + 1; r.call == nil {
		return strings.IndexByte(s, '\\') < 0 && strings.IndexByte(s, '\n') < 0
	}
	r.stack = append(r.stack, starlark.String(s))
	return true
}

func (r *rowReader) list(depth int) bool {
	base := len(r.stack)
	for !r.closes(']') {
		if !r.value(depth+1) || !r.separator(']') {
			return false
		}
	}
	if r.call != nil {
		r.stack = append(r.stack[:base], starlark.NewList(slices.Clone(r.stack[base:])))
	}
	return true
}

// builtin reads a call of one.
func (r *rowReader) builtin(depth int) bool {
	start, base := r.off, len(r.stack)
	name := r.name()
	if !r.next('(') || !r.knows(name) {
		return false
	}
	positional, ok := r.arguments(depth)
	if !ok || r.call == nil {
		return ok
	}
	args, pairs := r.stack[base:base+positional], r.stack[base+positional:]
	for r.named = r.named[:0]; len(pairs) > 0; pairs = pairs[2:] {
		r.named = append(r.named, pairs[:2])
	}
	v, err := r.call(start, name, args, r.named)
	r.stack, r.err = append(r.stack[:base], v), err
	return err == nil
}

// arguments pushes the positional arguments, then each keyword and its value.
func (r *rowReader) arguments(depth int) (positional int, ok bool) {
	for n := 0; !r.closes(')'); n++ {
		if !r.keyword() {
			if positional++; positional <= n {
				return 0, false
			}
		}
		if n == maxRowArgs || !r.value(depth+1) || !r.separator(')') {
			return 0, false
		}
	}
	return positional, true
}

// keyword reads a name and its "=", or nothing.
func (r *rowReader) keyword() bool {
	start := r.off
	name := r.name()
	if r.space(); name == "" || !r.next('=') {
		r.off = start
		return false
	}
	if r.space(); r.call != nil {
		r.stack = append(r.stack, starlark.String(name))
	}
	return true
}

func (r *rowReader) name() string {
	start := r.off
	for r.off < len(r.src) && (r.src[r.off]-'a' < 26 || r.src[r.off] == '_') {
		r.off++
	}
	return r.src[start:r.off]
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
