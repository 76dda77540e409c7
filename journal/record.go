package journal

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/policy"
)

// Options adjust a [Recorder]. The zero value will do.
type Options struct {
	// Source and LogOnly go into each entry.
	Source  string
	LogOnly bool

	// Stream must differ from that of every other recorder that writes to the same
	// journal. If it is empty, it is random.
	Stream string

	// Warn is told of the first write that fails. No decision depends on a write.
	Warn func(error)
}

// A Recorder writes the entries of one session. Give its Observe method to that
// session's [approval.Config], and close it after the session.
type Recorder struct {
	w       io.Writer
	policy  *policy.Policy
	options Options
	layers  []Layer
	masker  masker
	line    []byte
	memory  int
	err     error

	// shadow sees what a replay will: the steps as they are written. It is asked
	// only about those that masking may have changed, and all once it remembers one.
	shadow  *approval.Session
	tainted bool
}

// NewRecorder returns a recorder for a session whose policy is p. It gives each
// entry to w in one Write, so recorders may share a writer that is safe for
// concurrent use.
func NewRecorder(w io.Writer, p *policy.Policy, options Options) *Recorder {
	if options.Stream == "" {
		options.Stream = strconv.FormatUint(rand.Uint64(), 36)
	}
	return &Recorder{w: w, policy: p, options: options, layers: layersOf(p)}
}

// Observe writes the entry of a step.
func (r *Recorder) Observe(record approval.Record) {
	if record.Kind == approval.TurnBegan || record.Kind == approval.TurnEnded {
		return // what they change is in the records that follow
	}
	if at := record.Attempted; at != nil && !at.Denied {
		record.Action, record.Context = abi.Action{}, approval.Context{}
	}
	e := r.entry(record)
	e.conclude(&record.Outcome)
	r.masker.inputs(&e.Record)
	e.Masked = r.masker.Changed()
	if e.Masked || r.tainted || e.remembers() {
		r.rehearse(&e)
	}
	r.masker.results(&e)
	e.Masked = r.masker.Flush()
	if e.remembers() {
		r.memory++
	}
	r.write(&e)
}

// rehearse replays e. If that comes out the same, e gets the replay's results,
// which can quote nothing that was masked. If not, e says so.
func (r *Recorder) rehearse(e *Entry) {
	if r.shadow == nil {
		r.shadow = approval.NewSession(approval.Config{Policy: r.policy})
	}
	r.tainted = r.tainted || e.Masked && e.remembers()
	record, again := r.shadow.Replay(&e.Record), *e
	again.conclude(&record.Outcome)
	var d differences
	d.conduct(e, &again)
	d.grounds(e, &again, true)
	if d != nil {
		e.Inexact = true
		e.unquote()
		return
	}
	*e = again
	e.Hooks = r.masker.hooks(record.Hooks)
}

// Refuse writes that a call was refused before any session saw it, and why.
func (r *Recorder) Refuse(at time.Time, sessionID string, cause error) {
	const messageBytes = 4 << 10
	e := r.entry(approval.Record{Kind: Refusal, Time: at, SessionID: r.masker.Text(sessionID)})
	e.conclude(&approval.Outcome{Message: term.Shorten(r.masker.Text(cause.Error()), messageBytes)})
	e.Masked = r.masker.Flush()
	r.write(&e)
}

// Close ends the stream, and returns the error of the first write that failed.
func (r *Recorder) Close() error {
	if r.memory > 0 {
		r.write(&Entry{Format: Format, Stream: r.options.Stream, Record: approval.Record{Kind: StreamEnded}})
		r.memory = 0
	}
	if r.shadow != nil {
		_ = r.shadow.Close() // it only frees memory
	}
	return r.err
}

func (r *Recorder) entry(record approval.Record) Entry {
	o := &r.options
	return Entry{
		Format: Format, Analyser: analyser, Source: o.Source, LogOnly: o.LogOnly,
		Stream: o.Stream, Memory: r.memory, Policy: r.layers, Record: record,
	}
}

func (r *Recorder) write(e *Entry) {
	const usual = 2 << 10
	if r.line == nil || cap(r.line) > 32*usual {
		r.line = make([]byte, 0, usual)
	}
	if r.line = e.AppendJSON(r.line[:0]); len(r.line) > maxLineBytes {
		r.line = r.outline(e).AppendJSON(r.line[:0])
	}
	if _, err := r.w.Write(append(r.line, '\n')); err != nil && r.err == nil {
		if r.err = fmt.Errorf("journal: %w", err); r.options.Warn != nil {
			r.options.Warn(r.err)
		}
	}
}

// outline returns what is kept of an entry that is too long.
func (r *Recorder) outline(e *Entry) *Entry {
	const idBytes = 256
	e.unquote()
	short, o := r.entry(approval.Record{Kind: approval.DecisionRecord, Seq: e.Seq, Time: e.Time}), &e.Outcome
	short.SessionID, short.CallID = term.Shorten(e.SessionID, idBytes), term.Shorten(e.CallID, idBytes)
	short.Action = abi.Action{Kind: e.Action.Kind, Reason: r.masker.Body(string(r.line))}
	short.Context.Mode, short.Context.Sandbox = e.Context.Mode, e.Context.Sandbox
	short.Outcome = approval.Outcome{Status: o.Status, By: o.By, Hook: o.Hook, Message: term.Shorten(o.Message, idBytes), Requirement: o.Requirement}
	short.Decision, short.Matches, short.Label = e.Decision, e.Matches[:min(len(e.Matches), 100)], e.Label
	short.Masked, short.Inexact = r.masker.Flush(), true
	return &short
}
