package main

import (
	"io"
	"sync"
)

// A backlog holds entries of the journal for as long as their answers wait in the
// server's buffer, so that a burst of requests costs one locked write and not one
// each. No byte reaches the client before the entries that precede it are written.
type backlog struct {
	client io.Writer

	mu    sync.Mutex
	lines []byte
	owner *heldJournal // of lines
}

// Write writes to the client.
func (b *backlog) Write(answers []byte) (int, error) {
	b.mu.Lock()
	b.flush()
	b.mu.Unlock()
	return b.client.Write(answers)
}

func (b *backlog) flush() {
	if len(b.lines) == 0 {
		return
	}
	if _, err := b.owner.to.Write(b.lines); err != nil && !b.owner.failed {
		b.owner.failed = true
		b.owner.warn(err)
	}
	b.lines = b.lines[:0]
}

// hold returns a writer whose lines reach to by way of the backlog. Its first
// failure goes to warn.
func (b *backlog) hold(to io.WriteCloser, warn func(error)) io.WriteCloser {
	return &heldJournal{backlog: b, to: to, warn: warn}
}

type heldJournal struct {
	backlog *backlog
	to      io.WriteCloser
	warn    func(error)
	failed  bool
}

func (j *heldJournal) Write(line []byte) (int, error) {
	const most = 64 << 10 // far less than the smallest file of a journal
	b := j.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.owner != j || len(b.lines)+len(line) > most {
		b.flush()
	}
	b.owner, b.lines = j, append(b.lines, line...)
	return len(line), nil
}

func (j *heldJournal) Close() error {
	j.backlog.mu.Lock()
	defer j.backlog.mu.Unlock()
	j.backlog.flush()
	return j.to.Close()
}
