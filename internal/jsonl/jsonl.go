// Package jsonl reads JSON Lines as people really save them, and answers them
// in order on all cores.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// ErrTooLong is the error for one line that is over a [Reader]'s limit.
var ErrTooLong = errors.New("line is too long")

// LargeBytes is the size from which a line should be worked on alone. To decide it
// may take a thousand times as much memory, and so that is not needed once for each core.
const LargeBytes = 256 << 10

// A Reader reads lines. It skips blank ones, and drops byte order marks and the
// white space around each. The last line needs no line feed.
type Reader struct {
	in    *bufio.Reader
	limit int
	long  []byte // a line that does not fit in the buffer of in
	lines int
}

// NewReader returns a reader of lines that are at most limit bytes long.
func NewReader(r io.Reader, limit int) *Reader {
	return &Reader{in: bufio.NewReaderSize(r, 64<<10), limit: limit}
}

// Next returns the next line, which is valid until the next call. At the end it
// returns [io.EOF]. After [ErrTooLong], reading goes on at the following line.
func (r *Reader) Next() ([]byte, error) {
	for {
		if line, err := r.line(); len(line) > 0 || err != nil {
			return line, err
		}
	}
}

// Line returns the number of the line that was read last, from 1.
func (r *Reader) Line() int { return r.lines }

// line is like Next, but returns blank lines too.
func (r *Reader) line() ([]byte, error) {
	const trimmings = len("\ufeff\r\n")
	line, err := r.in.ReadSlice('\n')
	size := len(line)
	if errors.Is(err, bufio.ErrBufferFull) {
		r.long = append(r.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = r.in.ReadSlice('\n')
			if size += len(line); size <= r.limit+trimmings {
				r.long = append(r.long, line...)
			}
		}
		line = r.long
	}
	if err != nil && (err != io.EOF || size == 0) {
		return nil, err
	}
	if r.lines++; r.lines == 1 && (bytes.HasPrefix(line, []byte("\xff\xfe")) || bytes.HasPrefix(line, []byte("\xfe\xff"))) {
		return nil, errors.New("the text is UTF-16: save it as UTF-8")
	}
	line = bytes.Trim(bytes.TrimPrefix(line, []byte("\ufeff")), " \t\r\n")
	if len(line) > r.limit || size > r.limit+trimmings {
		return nil, ErrTooLong
	}
	return line, nil
}

// ready reports whether a line can be read without waiting.
func (r *Reader) ready() bool {
	buffered, _ := r.in.Peek(r.in.Buffered())
	return bytes.IndexByte(buffered, '\n') >= 0
}
