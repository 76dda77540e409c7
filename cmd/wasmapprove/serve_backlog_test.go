package main

import (
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/wasmapprove/wasmapprove/approval"
)

// A tap notes each write under its name.
type tap struct {
	name   string
	writes *[]string
	err    error
}

func (t tap) Write(p []byte) (int, error) {
	*t.writes = append(*t.writes, t.name+":"+string(p))
	return len(p), t.err
}

// session returns an observer that writes each record's call id to w.
func (b *backlog) session(w io.Writer, warn func(error)) func(id string) {
	w = b.hold(w, warn)
	observe := b.delay(func(r approval.Record) { _, _ = io.WriteString(w, r.CallID) })
	return func(id string) { observe(approval.Record{CallID: id}) }
}

func TestNoAnswerOvertakesItsEntry(t *testing.T) {
	var writes []string
	b := &backlog{client: tap{name: "client", writes: &writes}}
	one, two := b.session(tap{name: "one", writes: &writes}, nil), b.session(tap{name: "two", writes: &writes}, nil)
	answer := func(text string) { _, _ = io.WriteString(b, text) }
	long := strings.Repeat("x", 128<<10)
	for _, step := range []struct {
		do   func(string)
		text string
	}{{one, "a"}, {one, "b"}, {two, "c"}, {answer, "abc"}, {answer, "!"}, {one, long}, {one, "d"}} {
		step.do(step.text)
	}
	b.drain(nil)
	if want := []string{"one:ab", "two:c", "client:abc", "client:!", "one:" + long, "one:d"}; !slices.Equal(writes, want) {
		t.Errorf("got %.20q, want %.20q", writes, want)
	}
	for range 1000 {
		one("e")
	}
	if len(b.held) == 1000 {
		t.Error("records with no answer pile up")
	}
}

func TestFullDiskWarnsOnceAndHoldsNoAnswerBack(t *testing.T) {
	var writes, answers []string
	var warnings []error
	b := &backlog{client: tap{writes: &answers}}
	full := b.session(tap{writes: &writes, err: syscall.ENOSPC}, func(err error) { warnings = append(warnings, err) })
	for range 2 {
		full("a")
		if _, err := io.WriteString(b, "a"); err != nil {
			t.Fatal(err)
		}
	}
	if len(answers) != 2 || !slices.Equal(warnings, []error{syscall.ENOSPC}) {
		t.Errorf("got the answers %q and the warnings %v", answers, warnings)
	}
}
