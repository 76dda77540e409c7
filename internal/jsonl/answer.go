package jsonl

import (
	"errors"
	"io"
	"runtime"
	"sync"
)

// An AnswerFunc appends the answer to one line, with no line feed. The line is
// nil if it was too long. Several goroutines call it at once.
type AnswerFunc func(dst, line []byte) []byte

// batchBytes is enough input to make handing it to another core worth while.
const batchBytes = 16 << 10

// A batch is a run of lines that one goroutine answers.
type batch struct {
	text     []byte
	lines    [][]byte // parts of text
	answers  []byte
	answered sync.WaitGroup
	err      error // what ended the input after these lines
}

// Answer writes one line to w for each line of r, in order. It never holds an
// answer back to wait for more input, so the two may be pipes to one program.
//
// If w fails, Answer returns at once, while a read of r may still be pending.
func (r *Reader) Answer(w io.Writer, answer AnswerFunc) error {
	const ahead = 8 // batches for each worker, since reader and writer run only when one rests
	workers := runtime.GOMAXPROCS(0)
	p := pipeline{
		work:    make(chan *batch, ahead*workers),
		ordered: make(chan *batch, ahead*workers),
		stop:    make(chan struct{}),
		spare:   sync.Pool{New: func() any { return new(batch) }},
	}
	defer close(p.stop)
	go p.read(r)
	for range workers {
		go p.answer(answer)
	}
	return p.write(w)
}

// A pipeline sends each batch both to the workers and, in order, to the writer.
type pipeline struct {
	work, ordered chan *batch
	stop          chan struct{}
	spare         sync.Pool
}

func (p *pipeline) read(r *Reader) {
	defer close(p.work)
	for more := true; more; {
		b := p.spare.Get().(*batch)
		b.fill(r)
		more = b.err == nil
		b.answered.Add(1)
		p.work <- b
		select {
		case p.ordered <- b:
		case <-p.stop:
			return
		}
		if len(b.text) >= LargeBytes {
			b.answered.Wait()
		}
	}
}

// fill waits for one line, and takes as many more as are there.
func (b *batch) fill(r *Reader) {
	b.text, b.lines, b.answers = b.text[:0], b.lines[:0], b.answers[:0]
	for len(b.lines) == 0 || len(b.text) < batchBytes && r.ready() {
		switch line, err := r.line(); {
		case errors.Is(err, ErrTooLong):
			b.lines = append(b.lines, nil)
		case err != nil:
			b.err = err
			return
		case len(line) > 0:
			b.text = append(b.text, line...)
			b.lines = append(b.lines, b.text[len(b.text)-len(line):])
		}
	}
}

func (p *pipeline) answer(answer AnswerFunc) {
	for b := range p.work {
		for _, line := range b.lines {
			b.answers = append(answer(b.answers, line), '\n')
		}
		b.answered.Done()
	}
}

func (p *pipeline) write(w io.Writer) error {
	for {
		b := <-p.ordered
		b.answered.Wait()
		if len(b.answers) > 0 {
			if _, err := w.Write(b.answers); err != nil {
				return err
			}
		}
		if errors.Is(b.err, io.EOF) {
			return nil
		}
		if b.err != nil {
			return b.err
		}
		p.spare.Put(b)
	}
}
