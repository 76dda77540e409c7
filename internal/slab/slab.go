// Package slab hands out small pieces of memory that share one allocation. A piece
// is never taken back, and keeps its whole slab alive.
package slab

import (
	"strings"
	"unsafe"
)

const size = 4096 // in bytes

// Of hands out slices of T. The zero value is ready for use.
type Of[T any] struct{ free []T }

// Take returns n zero values, with no room after them.
func (s *Of[T]) Take(n int) []T {
	if n > len(s.free) {
		s.free = make([]T, max(n, size/int(unsafe.Sizeof(s.free[0]))))
	}
	piece := s.free[:n:n]
	s.free = s.free[n:]
	return piece
}

// Clone returns a copy of items, or nil if there are none.
func (s *Of[T]) Clone(items []T) []T {
	if len(items) == 0 {
		return nil
	}
	piece := s.Take(len(items))
	copy(piece, items)
	return piece
}

// Text hands out strings. The zero value is ready for use.
type Text struct{ all strings.Builder }

// Join returns a and b with sep between them.
func (t *Text) Join(a string, sep byte, b string) string {
	n := len(a) + 1 + len(b)
	if n > t.all.Cap()-t.all.Len() {
		t.all.Reset()
		t.all.Grow(max(n, size))
	}
	t.all.WriteString(a)
	t.all.WriteByte(sep)
	t.all.WriteString(b)
	return t.all.String()[t.all.Len()-n:]
}
