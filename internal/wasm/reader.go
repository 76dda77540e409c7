package wasm

import (
	"errors"
	"fmt"
)

// ErrTruncated says that a module ends before something that it announces.
var ErrTruncated = errors.New("unexpected end of data")

// A reader decodes untrusted bytes. After its first error it is empty and
// yields zeros, so callers need to check only once, at the end.
type reader struct {
	buf []byte
	pos int
	err error
}

func (r *reader) left() int { return len(r.buf) - r.pos }

func (r *reader) fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.pos = err, len(r.buf)
	}
}

func (r *reader) failf(format string, args ...any) { r.fail(fmt.Errorf(format, args...)) }

func (r *reader) byte() byte {
	if r.pos >= len(r.buf) {
		r.fail(ErrTruncated)
		return 0
	}
	r.pos++
	return r.buf[r.pos-1]
}

func (r *reader) bytes(n int) []byte {
	if n > r.left() {
		r.fail(ErrTruncated)
		return nil
	}
	r.pos += n
	return r.buf[r.pos-n : r.pos : r.pos]
}

// sized reads a length, then as many bytes.
func (r *reader) sized() []byte { return r.bytes(r.uint()) }

// uint reads a count, a length or an index, in unsigned LEB128.
func (r *reader) uint() int {
	n := 0
	for shift := 0; ; shift += 7 {
		b := r.byte()
		if shift == 28 && b > 7 { // so that it fits any int
			r.failf("a count or an index is too large")
			return 0
		}
		if n |= int(b&0x7f) << shift; b < 0x80 {
			return n
		}
	}
}

// int reads a number in signed LEB128.
func (r *reader) int() int64 {
	var n int64
	for shift := 0; shift < 70; shift += 7 {
		b := r.byte()
		if n |= int64(b&0x7f) << shift; b < 0x80 {
			if b&0x40 != 0 {
				n |= -1 << (shift + 7)
			}
			return n
		}
	}
	r.failf("a number is too long")
	return 0
}

// count reads the length of a vector, whose items take a byte or more each.
func (r *reader) count(what string, limit int) int {
	switch n := r.uint(); {
	case n > limit:
		r.failf("%d %s, and the limit is %d", n, what, limit)
	case n > r.left():
		r.failf("%d %s are declared in %d bytes", n, what, r.left())
	default:
		return n
	}
	return 0
}

// index reads the index of one of n things.
func (r *reader) index(what string, n int) int {
	i := r.uint()
	if i >= n {
		r.failf("there is no %s %d", what, i)
		return 0
	}
	return i
}

// expect reads one byte, where any other than b starts what is not supported.
func (r *reader) expect(b byte, unsupported string) {
	if r.byte() != b {
		r.failf("%s are not supported", unsupported)
	}
}
