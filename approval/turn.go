package approval

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A Turn is the agent's work on one message of the user's. It ends with
// [Turn.End], or when a reviewer answers [Abort].
type Turn struct {
	session *Session
	id      string
	context atomic.Pointer[Context] // with what was granted for the turn
	ctx     context.Context         // done once the turn has ended
	cancel  context.CancelCauseFunc
	ended   bool // guarded by session.mu

	mu      sync.Mutex
	running []*execution
	pending map[pendingKey]*prompt
}

// Begin starts a turn, which the caller must end. An empty id is filled in.
func (s *Session) Begin(id string, c Context) *Turn {
	if id == "" {
		id = s.newID()
	}
	t := &Turn{session: s, id: id}
	t.context.Store(&c)
	t.ctx, t.cancel = context.WithCancelCause(s.ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	t.mark(TurnBegan)
	return t
}

// End ends the turn, if it has not ended yet. Every call that still waits for a
// reviewer or an attempt is released with [ErrAborted], as is every later one.
func (t *Turn) End() {
	t.session.mu.Lock()
	defer t.session.mu.Unlock()
	t.end()
}

// Done returns a channel that is closed once the turn has ended.
func (t *Turn) Done() <-chan struct{} { return t.ctx.Done() }

func (t *Turn) end() {
	if !t.ended {
		t.ended = true
		t.cancel(ErrAborted)
		t.mark(TurnEnded)
	}
}

func (t *Turn) mark(kind RecordKind) {
	s := t.session
	s.publish(&Record{Kind: kind, Seq: s.seq.Load() + 1, SessionID: s.config.ID, TurnID: t.id})
}

// Approve decides whether a may go ahead, and waits for whoever must be asked.
// It may if, and only if, the error is nil; [Outcome.Attempt] then says how.
func (t *Turn) Approve(ctx context.Context, a abi.Action) (Outcome, error) {
	var c call
	t.prepare(&c, DecisionRecord, &a)
	err := c.run(ctx)
	return c.Outcome, err
}

// prepare sets c up for one step about a.
func (t *Turn) prepare(c *call, kind RecordKind, a *abi.Action) {
	s := t.session
	c.session, c.turn = s, t
	c.Kind, c.Seen = kind, s.seq.Load()
	c.SessionID, c.TurnID, c.CallID = s.config.ID, t.id, a.ID
	c.Action, c.Context = *a, *t.context.Load()
	c.Action.Cwd = cmp.Or(a.Cwd, c.Context.Workspace)
	c.Context.Permissions = union(c.Context.Permissions, s.granted.Load())
	if a.Kind == abi.Execve && a.ID != "" {
		if parent := t.attribute(a.ID); parent != nil { // a child has what its command was given
			c.Context.Permissions = union(c.Context.Permissions, parent.attempt.Permissions)
		}
	}
}

// within returns a context that is also done once the turn has ended.
func (t *Turn) within(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(t.ctx, func() { cancel(ErrAborted) })
	return ctx, func(cause error) {
		stop()
		cancel(cause)
	}
}
