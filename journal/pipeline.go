package journal

import (
	"context"

	"github.com/wasmapprove/wasmapprove/internal/jsonl"
)

// A pipeline sends each batch both to the workers and, in order, to the tally.
//
// Only an entry with an answer to remember changes its session, and a session
// hides from each step what came after that step began. So those few entries
// are replayed in order, and all others at once, even within one session.
type pipeline struct {
	streams              *streams
	work, ordered, spare chan *batch
}

// A batch is a run of lines that one worker replays.
type batch struct {
	text  []byte
	lines []line
	steps []Step
	err   error // what ends the replay after these lines

	// A batch has the streams to itself from when turn is closed until it closes
	// next. It closes done after its last step.
	turn, next, done chan struct{}
}

// batchBytes is enough input to make handing it to another core worth while.
const batchBytes = 96 << 10

func (p *pipeline) read(ctx context.Context, inputs []Input) {
	defer close(p.ordered)
	first := make(chan struct{})
	close(first)
	b := p.newBatch(first)
	for l, err := range lines(inputs) {
		if b.err = err; err != nil {
			break
		}
		if l.text != nil {
			b.text = append(b.text, l.text...)
			l.text = b.text[len(b.text)-len(l.text):]
		}
		if b.lines = append(b.lines, l); len(b.text)+64*len(b.lines) >= batchBytes {
			next := b.next
			if !p.send(ctx, b) {
				return
			}
			b = p.newBatch(next)
		}
	}
	p.send(ctx, b)
}

func (p *pipeline) newBatch(turn chan struct{}) (b *batch) {
	select {
	case b = <-p.spare:
	default:
		b = new(batch)
	}
	*b = batch{
		text: b.text[:0], lines: b.lines[:0], steps: b.steps[:0],
		turn: turn, next: make(chan struct{}), done: make(chan struct{}),
	}
	return b
}

// send hands b on, and waits for it if it is large.
func (p *pipeline) send(ctx context.Context, b *batch) bool {
	for _, queue := range [...]chan *batch{p.work, p.ordered} {
		select {
		case queue <- b:
		case <-ctx.Done():
			return false
		}
	}
	if len(b.text) >= jsonl.LargeBytes {
		select {
		case <-b.done:
		case <-ctx.Done():
		}
	}
	return true
}

func (p *pipeline) serve(ctx context.Context) {
	var d decoder
	for {
		select {
		case b := <-p.work:
			p.replay(b, &d)
		case <-ctx.Done():
			return
		}
	}
}

func (p *pipeline) replay(b *batch, d *decoder) {
	defer close(b.done)
	for i, l := range b.lines {
		b.steps = append(b.steps, Step{})
		s := &b.steps[i]
		s.Was.Place = l.place
		if err := d.decode(&s.Was, l.text); err != nil {
			s.err, s.done = &LineError{l.place, err}, true
		}
		s.Now = s.Was
	}
	<-b.turn
	for i := range b.steps {
		if err := p.streams.join(&b.steps[i]); err != nil {
			b.steps, b.err = b.steps[:i], err
			break
		}
	}
	close(b.next)
	for i := range b.steps {
		b.steps[i].replay()
	}
}

func (p *pipeline) collect(ctx context.Context, r *Replayer) (*Report, error) {
	t := newTally(r.Examples)
	for {
		b, err := p.finished(ctx)
		if err != nil {
			return nil, err
		}
		if b == nil {
			return t.finish(), nil
		}
		for i := range b.steps {
			t.take(&b.steps[i], r.Visit)
		}
		if b.err != nil {
			return nil, b.err
		}
		select {
		case p.spare <- b:
		default:
		}
	}
}

// finished waits for the next batch, and returns nil after the last.
func (p *pipeline) finished(ctx context.Context) (*batch, error) {
	select {
	case b, ok := <-p.ordered:
		if !ok {
			return nil, ctx.Err()
		}
		select {
		case <-b.done:
			return b, ctx.Err()
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	return nil, ctx.Err()
}

func (t *tally) take(s *Step, visit func(*Step)) {
	switch {
	case s.err != nil:
		t.problem(s.err)
	case s.Was.Kind != StreamEnded:
		if t.add(s); visit != nil {
			visit(s)
		}
	}
	for _, c := range s.spent {
		_ = c.Close() // it only frees memory, and all steps so far are done
	}
}
