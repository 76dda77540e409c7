package journal

import (
	"context"
	"errors"
	"io"
	goruntime "runtime"
	"sync"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/runtime"
)

// A Replayer decides the entries of a journal again. It needs Policy or Bundle.
type Replayer struct {
	// Policy is what entries are replayed under, unless Bundle has their own.
	Policy *policy.Policy

	// Bundle, if set, returns the bundle that has a digest, or nil if there is none.
	// Engine runs those bundles, as in [policy.Options].
	Bundle func(digest string) (*bundle.Bundle, error)
	Engine runtime.Engine

	// Examples is how many entries a report shows for each group, and of the
	// differences.
	Examples int

	// Visit, if set, is given each step in order. It must not keep it.
	Visit func(*Step)
}

// A Step is one entry, replayed.
type Step struct {
	// Now is Was with the policy and the results of the replay.
	Was, Now Entry

	// Differences is nil if there are none, or if Was is inexact.
	Differences []Difference

	// Change says how the action fares otherwise, and Rule because of what.
	Change Change
	Rule   string

	// Incomplete says that an entry which this one may depend on is missing.
	Incomplete bool

	err     error // the line is no entry
	session *approval.Session
	spent   []io.Closer // what no later step needs
	done    bool
}

// Replay reads the inputs to their end, on all cores, and reports what differs.
// Its memory depends on the sessions that are open at once, not on the entries.
// After an error, a read of an input may still be pending.
func (r *Replayer) Replay(ctx context.Context, inputs ...Input) (_ *Report, err error) {
	ctx, cancel := context.WithCancel(ctx)
	workers := goruntime.GOMAXPROCS(0)
	p := &pipeline{
		streams: newStreams(r),
		work:    make(chan *batch, workers),
		ordered: make(chan *batch, 2*workers),
		spare:   make(chan *batch, 2*workers+2),
	}
	var busy sync.WaitGroup
	defer func() {
		cancel()
		busy.Wait()
		err = errors.Join(err, p.streams.close())
	}()
	go p.read(ctx, inputs)
	for range workers {
		busy.Go(func() { p.serve(ctx) })
	}
	return p.collect(ctx, r)
}

// replay takes the step in its session, unless that has been done.
func (s *Step) replay() {
	if s.done {
		return
	}
	s.done = true
	now := s.session.Replay(&s.Was.Record)
	if s.Was.Inexact {
		return
	}
	s.Now.conclude(&now.Outcome)
	if s.Differences = compare(&s.Was, &s.Now); s.Differences == nil {
		return
	}
	if s.Change = changeOf(&s.Was, &s.Now); s.Change != NoChange {
		s.Rule = culprit(&s.Was, &s.Now)
	}
}
