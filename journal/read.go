package journal

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/wasmapprove/wasmapprove/internal/jsonl"
)

// An Input is one file of a journal. Give several in order, the oldest first.
type Input struct {
	Name string // for messages
	io.Reader
}

// A Place is a line of an [Input].
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) String() string { return p.File + ":" + strconv.Itoa(p.Line) }

// A LineError says that a line is no entry. It costs only that line.
type LineError struct {
	Place Place
	Err   error
}

func (e *LineError) Error() string { return e.Place.String() + ": " + e.Err.Error() }
func (e *LineError) Unwrap() error { return e.Err }

// Entries returns the entries of the inputs, in order. It goes on after a
// [*LineError], and ends with any other error.
func Entries(inputs ...Input) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		var d decoder
		for l, err := range lines(inputs) {
			if err != nil {
				yield(nil, err)
				return
			}
			e := &Entry{Place: l.place}
			if err = d.decode(e, l.text); err != nil {
				e, err = nil, &LineError{l.place, err}
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

// A line's text is nil if it was too long, and is valid until the next is read.
type line struct {
	place Place
	text  []byte
}

func lines(inputs []Input) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		for _, in := range inputs {
			r := jsonl.NewReader(in, maxLineBytes)
			for {
				text, err := r.Next()
				if errors.Is(err, io.EOF) {
					break
				}
				if err != nil && !errors.Is(err, jsonl.ErrTooLong) {
					yield(line{}, fmt.Errorf("%s: %w", in.Name, err))
					return
				}
				if !yield(line{Place{in.Name, r.Line()}, text}, nil) {
					return
				}
			}
		}
	}
}
