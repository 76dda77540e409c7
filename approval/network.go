package approval

import (
	"context"
	"fmt"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
)

// Connect decides on a connection that the host's proxy holds back for a command
// under [Turn.Run]. a is network access, and its ID is that command's; it may be
// empty while only one runs. ctx is to be done when the connection closes.
//
// Requests of one command for one host and port share one prompt. A refusal
// stops the command, and is what its Run returns. For network access that
// belongs to no running command, use [Turn.Approve].
func (t *Turn) Connect(ctx context.Context, a abi.Action) (Outcome, error) {
	if a.Kind != abi.NetworkAccess {
		return Outcome{}, fmt.Errorf("cannot connect for an action of kind %q", a.Kind)
	}
	var c call
	t.prepare(&c, DecisionRecord, &a)
	var err error
	if e := t.attribute(a.ID); e != nil {
		err = c.runFor(ctx, e)
	} else {
		c.Interruption = &Interruption{StatusForbidden, blockedReason(&a)}
		err = c.run(ctx)
	}
	return c.Outcome, err
}

// runFor is run for a connection of e, which a refusal stops.
func (c *call) runFor(ctx context.Context, e *execution) error {
	t := c.turn
	c.execution, c.Trigger, c.CallID = e, e.action, e.id

	// The prompt is withdrawn if the command ends first.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.ctx, cancel)()

	// A refusal is noted before waiters wake, and stops the command after that.
	var failure error
	defer func() {
		if c.release(); failure != nil {
			e.cancel(failure)
		}
	}()
	start := t.session.now()
	c.decide(ctx)
	err := c.commit(ctx)
	if failure = err; c.Outcome.Status == StatusCanceled {
		if e.ctx.Err() != nil {
			return err
		}
		waited := t.session.now().Sub(start).Milliseconds()
		failure = &refusal{fmt.Sprintf("Network request disconnected after %d ms, before approval could complete", waited), ErrDenied}
	}
	t.fail(e, failure, c.Outcome.By != ByPolicy)
	return err
}

// An execution is an attempt that is under way.
type execution struct {
	id      string
	action  *abi.Action
	attempt Attempt
	ctx     context.Context
	cancel  context.CancelCauseFunc

	// Guarded by the turn's mu.
	failure  error
	explicit bool // the failure is somebody's answer
}

// execute makes one attempt, to which connections can be attributed meanwhile.
func (t *Turn) execute(ctx context.Context, e *execution, try func(context.Context, Attempt) (Result, error)) (result Result, err error) {
	e.ctx, e.cancel = t.within(ctx)
	t.mu.Lock()
	t.running = append(t.running, e)
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.running = slices.DeleteFunc(t.running, func(other *execution) bool { return other == e })
		switch {
		case t.ctx.Err() != nil:
			err = ErrAborted
		case e.failure != nil:
			err = e.failure
		}
		e.cancel(nil)
	}()
	return try(e.ctx, e.attempt)
}

// attribute returns the one execution that id can mean, or nil.
func (t *Turn) attribute(id string) (found *execution) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.running {
		if id == "" || id == e.id {
			if found != nil {
				return nil
			}
			found = e
		}
	}
	return found
}

// fail notes why an execution is stopped, if err is not nil. The first reason
// stands, unless somebody's answer follows one that was nobody's.
func (t *Turn) fail(e *execution, err error, explicit bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil && (e.failure == nil || explicit && !e.explicit) {
		e.failure, e.explicit = err, explicit
	}
}

// A pendingKey names the requests of a turn that can share one prompt.
type pendingKey struct {
	target    string
	execution *execution
}

// A prompt is a request for network access that is being answered.
type prompt struct {
	key    pendingKey
	done   chan struct{}
	answer *Review // set before done is closed
}

// decideNetwork is the rest of decide, for network access that is not forbidden.
func (c *call) decideNetwork(ctx context.Context) {
	o := &c.Outcome
	switch {
	case c.session.memory.denies(hostOf(&c.Action), c.Seen):
		o.Status, o.Message = StatusForbidden, blockedReason(&c.Action)
	case o.Requirement.Type == Skip:
		c.approve(ByPolicy, ReviewDecision{})
	case c.Interruption != nil, c.recall(), c.join(ctx):
	default:
		c.review(ctx)
	}
}

// join waits for the answer to an equal request, and reports whether there is
// such a request. If not, the call becomes the one that others wait for.
func (c *call) join(ctx context.Context) bool {
	if c.past != nil {
		if c.past.Review == nil || !c.past.Review.Shared {
			return false
		}
		c.share(c.past.Review)
		return true
	}
	t, key := c.turn, pendingKey{string(c.keys()[0]), c.execution}
	t.mu.Lock()
	p, waiting := t.pending[key]
	if !waiting {
		if t.pending == nil {
			t.pending = map[pendingKey]*prompt{}
		}
		c.owned = &prompt{key: key, done: make(chan struct{})}
		t.pending[key] = c.owned
	}
	t.mu.Unlock()
	if waiting {
		if answer := p.wait(ctx, t); answer != nil {
			c.share(answer)
		}
	}
	return waiting
}

// wait returns the answer to p, or nil if the caller or the turn ends before it.
func (p *prompt) wait(ctx context.Context, t *Turn) *Review {
	select {
	case <-p.done:
	case <-t.Done():
	case <-ctx.Done():
	}
	select {
	case <-p.done:
		return p.answer
	default:
		return nil
	}
}

func (c *call) share(answer *Review) {
	c.Review = answer
	c.conclude(answer.By, answer.decision())
}

// release wakes those who wait on the call's prompt. Unless the call got an
// answer, they are denied. The prompt is removed first, so that whoever wakes
// and asks again does not join it.
func (c *call) release() {
	p, o := c.owned, &c.Outcome
	if p == nil {
		return
	}
	p.answer = newReview(o.By, o.Decision)
	if o.By == ByPolicy || o.Status == StatusUnanswered {
		p.answer = newReview(ByPolicy, ReviewDecision{Rejection: "the request for " + targetOf(&c.Action) + " ended without an answer"})
	}
	p.answer.Shared = true
	c.turn.mu.Lock()
	delete(c.turn.pending, p.key)
	c.turn.mu.Unlock()
	close(p.done)
}

// network returns the host that the call is about, if it is about one.
func (c *call) network() *NetworkContext {
	switch {
	case c.retrying():
		return c.Attempted.Network
	case c.Action.Kind == abi.NetworkAccess:
		return &NetworkContext{Host: hostOf(&c.Action), Protocol: protocolOf(&c.Action)}
	}
	return nil
}

// refusesHost reports whether the host that stopped an attempt is out of the
// question, so that no retry without the sandbox may get around that. So it is if
// a rule asks about it, and the retry's prompt cannot stand in for that rule's.
func (c *call) refusesHost(n *NetworkContext) bool {
	a := abi.Action{Kind: abi.NetworkAccess, Host: n.Host, Protocol: n.Protocol, Cwd: c.Action.Cwd}
	v, err := c.session.rules.evaluate(c.Seen, &a, c.Context.World(&a, nil))
	return err != nil || v.Decision == abi.Forbidden || c.session.memory.denies(n.Host, c.Seen) ||
		v.Decision == abi.Prompt && (v.ManagedPrompt() || !c.Context.Mode.Allows(AskRules))
}

// networkAmendments returns those that would work. An allow would not where a
// rule asks, since the strictest rule wins.
func (c *call) networkAmendments(n *NetworkContext) []NetworkAmendment {
	proposed := []NetworkAmendment{{n.Host, AllowHost}, {n.Host, DenyHost}}
	if !c.retrying() && c.Outcome.Verdict.Decision.Restricts() {
		return proposed[1:]
	}
	return proposed
}
