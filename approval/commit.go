package approval

import (
	"context"

	"github.com/wasmapprove/wasmapprove/abi"
)

// commit makes the call take effect, and returns its error. Most calls change
// nothing and are not observed, and those take no lock.
func (c *call) commit(ctx context.Context) error {
	s, o := c.session, &c.Outcome
	if s.config.Observe != nil {
		c.identify()
	}
	ordered := s.config.Observe != nil || c.Review != nil || c.Action.Kind == abi.RequestPermissions ||
		o.By != ByPolicy && c.network() != nil
	if ordered {
		s.mu.Lock()
		defer s.mu.Unlock()
	}
	if c.past == nil {
		c.Seq = s.seq.Load() + 1
	}
	if c.interrupted(ctx) {
		*o = Outcome{Status: c.Interruption.Status, Message: c.Interruption.Message, Verdict: o.Verdict, Requirement: o.Requirement}
	} else if ordered {
		c.apply()
	}
	if ordered && c.past == nil {
		s.publish(&c.Record)
		if o.Status == StatusAborted {
			c.turn.end()
		}
	}
	return o.err(c.cause)
}

// interrupted reports whether the call's turn has ended or its caller has left,
// and records which.
func (c *call) interrupted(ctx context.Context) bool {
	switch {
	case c.Interruption != nil, c.past != nil, c.Outcome.Status == StatusFinished:
	case c.turn.ctx.Err() != nil:
		c.Interruption = &Interruption{StatusAborted, ErrAborted.Error()}
	case c.Review != nil && !c.Review.Decision.approves():
		// An explicit refusal says more than that the caller has left.
	case ctx.Err() != nil:
		c.cause = context.Cause(ctx)
		c.Interruption = &Interruption{StatusCanceled, c.cause.Error()}
	}
	return c.Interruption != nil
}

// apply adds to the session what the decision calls for. session.mu is held.
func (c *call) apply() {
	s, o := c.session, &c.Outcome
	if n := c.network(); n != nil && o.Status == StatusApproved && o.By != ByPolicy && s.memory.denies(n.Host, c.Seq) {
		c.conclude(o.By, ReviewDecision{Rejection: "`" + n.Host + "` was denied while this request was open"})
		return
	}
	if c.amendment != nil {
		c.amend()
	}
	for _, k := range c.remember {
		s.memory.store(k, c.Seq, o.CoversRetry || o.Attempt.Unsandboxed)
	}
	if c.past == nil && c.Action.Kind == abi.RequestPermissions && o.Status == StatusApproved {
		c.turn.grant(&o.Grant) // a replay finds it in the contexts of later records
	}
}
