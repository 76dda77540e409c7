package approval

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
)

// concurrently runs test in a bubble, with a user who waits until r.user.wait is closed.
func concurrently(t *testing.T, test func(t *testing.T, r *rig), changes ...func(*Config)) {
	p := load(t, testRules)
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, in(OnRequest), append(changes, func(c *Config) { c.Policy, c.Now = p, time.Now })...)
		r.user.wait = make(chan struct{})
		test(t, r)
		r.session.Close()
		synctest.Wait()
	})
}

// background starts f, lets it run until it blocks, and returns its error to come.
func background(f func() (Outcome, error)) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := f()
		done <- err
	}()
	synctest.Wait()
	return done
}

// start runs a command until it is stopped, and then until linger is closed.
func (r *rig) start(id string, linger <-chan struct{}) <-chan error {
	return background(func() (Outcome, error) {
		return r.Run(r.t.Context(), with(bash("curl h"), func(a *abi.Action) { a.ID = id }), func(ctx context.Context, _ Attempt) (Result, error) {
			if <-ctx.Done(); linger != nil {
				<-linger
			}
			return Result{ExitCode: 137}, nil
		})
	})
}

func (r *rig) dial(ctx context.Context, id string, a abi.Action) <-chan error {
	a.ID = id
	return background(func() (Outcome, error) { return r.Connect(ctx, a) })
}

func TestPendingApprovalsAreDedupedWithinOneExecution(t *testing.T) {
	concurrently(t, func(t *testing.T, r *rig) {
		r.start("a", nil)
		r.start("b", nil)
		h := connect("h", 443)
		r.dial(t.Context(), "a", h)
		r.dial(t.Context(), "a", connect("H.", 443))
		equal(t, "prompts", len(r.user.asked), 1)
		equal(t, "trigger", r.user.last().Trigger.ID, "a")

		r.dial(t.Context(), "b", h)
		r.dial(t.Context(), "a", connect("h", 8443))
		r.dial(t.Context(), "a", with(h, func(a *abi.Action) { a.Protocol = "http" }))
		r.dial(t.Context(), "a", with(h, func(a *abi.Action) { a.EnvironmentID = "remote" }))
		r.Turn = r.session.Begin("", in(OnRequest))
		r.start("a", nil)
		r.dial(t.Context(), "a", h)
		equal(t, "prompts", len(r.user.asked), 6)
	})
}

func TestPendingWaitersReceiveOwnerDecision(t *testing.T) {
	for _, answer := range []ReviewDecision{approved, {Rejection: "not that host"}} {
		concurrently(t, func(t *testing.T, r *rig) {
			run := r.start("a", nil)
			owner, waiter := r.dial(t.Context(), "", connect("h", 1)), r.dial(t.Context(), "", connect("h", 1))
			r.user.answer = answer
			close(r.user.wait)
			if answer.Kind == Approved {
				equal(t, "owner and waiter", errors.Join(<-owner, <-waiter), nil)
				equal(t, "later", <-r.dial(t.Context(), "", connect("h", 1)), nil)
				equal(t, "prompts, with a later request", len(r.user.asked), 2)
				return
			}
			for _, done := range []<-chan error{owner, waiter, run} {
				equal(t, "error", (<-done).Error(), answer.Rejection)
			}
		})
	}
}

func TestDisconnectFallbackCancelsExecutionAndYieldsToExplicitDenial(t *testing.T) {
	concurrently(t, func(t *testing.T, r *rig) {
		run := r.start("a", nil)
		ctx, disconnect := context.WithCancel(t.Context())
		owner, waiter := r.dial(ctx, "a", connect("h", 1)), r.dial(t.Context(), "a", connect("h", 1))
		time.Sleep(40 * time.Millisecond)
		disconnect()
		equal(t, "owner", errors.Is(<-owner, context.Canceled), true)
		equal(t, "waiter", errors.Is(<-waiter, ErrDenied), true)
		equal(t, "command", (<-run).Error(), "Network request disconnected after 40 ms, before approval could complete")
	})

	// The answer about another host is on its way as the first connection closes.
	var answer chan struct{} // made in the bubble
	concurrently(t, func(t *testing.T, r *rig) {
		linger := make(chan struct{})
		answer = make(chan struct{})
		run := r.start("a", linger)
		ctx, disconnect := context.WithCancel(t.Context())
		first, second := r.dial(ctx, "a", connect("h", 1)), r.dial(t.Context(), "a", connect("late", 1))
		disconnect()
		equal(t, "first", errors.Is(<-first, context.Canceled), true)
		close(answer)
		equal(t, "second", errors.Is(<-second, ErrDenied), true)
		close(linger)
		equal(t, "command", (<-run).Error(), "not that host")
	}, func(c *Config) {
		c.User = ReviewerFunc(func(ctx context.Context, r Request) (ReviewDecision, error) {
			if <-ctx.Done(); r.Network.Host != "late" {
				return denied, ctx.Err()
			}
			<-answer
			return ReviewDecision{Rejection: "not that host"}, nil
		})
	})
}

func TestConnectionsNeedOneExecution(t *testing.T) {
	concurrently(t, func(t *testing.T, r *rig) {
		refused := func(id string) {
			t.Helper()
			err := <-r.dial(t.Context(), id, connect("good.example", 1))
			equal(t, "forbidden", errors.Is(err, ErrForbidden), true)
		}
		refused("")
		run := r.start("a", nil)
		refused("unknown")
		r.start("b", nil)
		refused("")
		equal(t, "attributed", <-r.dial(t.Context(), "a", connect("good.example", 1)), nil)
		r.dial(t.Context(), "a", connect("bad.example", 1))
		equal(t, "a banned host stops the command", errors.Is(<-run, ErrForbidden), true)
	})
}

func TestApprovalAfterADenialForTheSession(t *testing.T) {
	concurrently(t, func(t *testing.T, r *rig) {
		late := background(func() (Outcome, error) { return r.Approve(t.Context(), connect("h", 1)) })
		wait := r.user.wait
		r.user.wait, r.user.answer = nil, amendHost("h", DenyHost)
		r.expect(connect("h", 2), "user denied")
		r.user.answer = amendHost("h", AllowHost)
		close(wait)
		equal(t, "denied", errors.Is(<-late, ErrDenied), true)
		equal(t, "saved", len(r.store.saved), 1)
	})
}

func TestNetworkMemory(t *testing.T) {
	r := newRig(t, in(OnRequest))
	r.user.answer = forSession
	r.expect(connect("a", 443), "user approved")
	r.expect(connect("a", 0), "cache approved")
	r.user.answer = amendHost("A", AllowHost)
	r.expect(connect("a", 8443), "user approved")
	r.expect(connect("a", 9), "policy approved")

	if o := r.expect(connect("b", 443), "user denied"); !strings.HasPrefix(o.Warning, "Failed to apply network policy amendment: ") {
		t.Errorf("warning %q", o.Warning)
	}
	r.user.answer = amendHost("ask.example", AllowHost) // it could not outweigh the rule
	r.expect(connect("ask.example", 443), "user denied")
	r.user.answer = amendHost("*.example", AllowHost)
	r.expect(connect("*.example", 443), "user denied")

	r.store.err = errors.New("disk full")
	r.user.answer = amendHost("c", AllowHost)
	equal(t, "fails closed", r.expect(connect("c", 443), "user denied").Message, "Failed to apply network policy amendment: cannot save it: disk full")
	r.user.answer = amendHost("c", DenyHost)
	r.expect(connect("c", 443), "user denied")
	r.expect(connect("c", 80), "policy forbidden")
	equal(t, "saved", toJSON(t, r.store.saved), `[{"host":"a","protocol":"https"}]`)
}
