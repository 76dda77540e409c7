package main

import (
	"io"
	"sync"

	"github.com/wasmapprove/wasmapprove/approval"
)

// A backlog holds the records of sessions for as long as their answers wait in the
// server's buffer. So no session is locked while they are masked and encoded, and a
// burst of requests costs one write of the journal and not one each. No byte reaches
// the client before the entries that precede it are written.
type backlog struct {
	client io.Writer

	mu   sync.Mutex
	held []heldRecord

	draining sync.Mutex
	drained  []heldRecord
	lines    []byte
	owner    *heldJournal // of lines
}

type heldRecord struct {
	observe func(approval.Record)
	record  approval.Record
}

// Write writes to the client.
func (b *backlog) Write(answers []byte) (int, error) {
	b.drain(nil)
	return b.client.Write(answers)
}

// delay returns an observer whose records reach observe by way of the backlog.
func (b *backlog) delay(observe func(approval.Record)) func(approval.Record) {
	const most = 512 // not every record has an answer
	return func(r approval.Record) {
		b.mu.Lock()
		b.held = append(b.held, heldRecord{observe, r})
		full := len(b.held) >= most
		b.mu.Unlock()
		if full {
			b.drain(nil)
		}
	}
}

// drain journals the records, and then what last writes, if it is not nil.
func (b *backlog) drain(last func()) {
	b.draining.Lock()
	defer b.draining.Unlock()
	b.mu.Lock()
	b.drained, b.held = b.held, b.drained[:0]
	b.mu.Unlock()
	for i := range b.drained {
		b.drained[i].observe(b.drained[i].record)
	}
	if clear(b.drained); last != nil {
		last()
	}
	b.flush()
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

// hold returns a writer whose lines go to to together. It is for use within a drain.
// Its first failure goes to warn.
func (b *backlog) hold(to io.Writer, warn func(error)) io.Writer {
	return &heldJournal{backlog: b, to: to, warn: warn}
}

type heldJournal struct {
	backlog *backlog
	to      io.Writer
	warn    func(error)
	failed  bool
}

func (j *heldJournal) Write(line []byte) (int, error) {
	const most = 128 << 10 // far less than the smallest file of a journal
	b := j.backlog
	if b.owner != j || len(b.lines)+len(line) > most {
		b.flush()
	}
	b.owner, b.lines = j, append(b.lines, line...)
	return len(line), nil
}
