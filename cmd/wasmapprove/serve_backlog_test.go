package main

import (
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"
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

func (t tap) Close() error {
	_, err := t.Write([]byte("closed"))
	return err
}

func TestNoAnswerOvertakesItsEntry(t *testing.T) {
	var writes []string
	b := &backlog{client: tap{name: "client", writes: &writes}}
	one, two := b.hold(tap{name: "one", writes: &writes}, nil), b.hold(tap{name: "two", writes: &writes}, nil)
	long := strings.Repeat("x", 64<<10)
	for _, step := range []struct {
		to   io.Writer
		text string
	}{{one, "a"}, {one, "b"}, {two, "c"}, {b, "abc"}, {b, "!"}, {one, long}, {one, "d"}} {
		if _, err := io.WriteString(step.to, step.text); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{"one:ab", "two:c", "client:abc", "client:!", "one:" + long, "one:d", "one:closed"}
	if err := one.Close(); err != nil || !slices.Equal(writes, want) {
		t.Errorf("got %.20q, %v; want %.20q", writes, err, want)
	}
}

func TestFullDiskWarnsOnceAndHoldsNoAnswerBack(t *testing.T) {
	var writes, answers []string
	var warnings []error
	b := &backlog{client: tap{writes: &answers}}
	full := b.hold(tap{writes: &writes, err: syscall.ENOSPC}, func(err error) { warnings = append(warnings, err) })
	for _, to := range []io.Writer{full, b, full, b} {
		if _, err := io.WriteString(to, "a"); err != nil {
			t.Fatal(err)
		}
	}
	if len(answers) != 2 || !slices.Equal(warnings, []error{syscall.ENOSPC}) {
		t.Errorf("got the answers %q and the warnings %v", answers, warnings)
	}
}
