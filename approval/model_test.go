package approval

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

// TestModel interleaves requests, answers, aborts, timeouts and disconnects.
// Every action in it needs approval, so each one that goes ahead must trace back
// to a consent that the model saw given. The bubble fails the test if a waiter
// or a goroutine is left, and the records must replay.
func TestModel(t *testing.T) {
	p := load(t, `prefix_rule(["ask"], decision = "prompt")`)
	tally := map[string]int{}
	for seed := range uint64(10) {
		synctest.Test(t, func(t *testing.T) {
			for _, rec := range runModel(t, p, seed) {
				tally[rec.Outcome.By.String()]++
				tally[rec.Outcome.Status.String()]++
				if rec.Review != nil && rec.Review.Shared {
					tally["shared"]++
				}
			}
		})
	}
	t.Log(tally)
	for _, what := range strings.Fields("user guardian cache first_approval approved denied forbidden timed_out aborted canceled shared") {
		if tally[what] < 10 {
			t.Errorf("the model reached %q only %d times", what, tally[what])
		}
	}
}

// A model is the reviewers of one session, and knows what they consented to.
type model struct {
	t    *testing.T
	seed uint64

	mu      sync.Mutex
	rand    *rand.Rand
	once    map[string]bool // by call and topic
	lasting map[string]bool // by topic
	retry   map[string]bool // either, if the consent took in leaving the sandbox
}

func runModel(t *testing.T, p *policy.Policy, seed uint64) []Record {
	m := &model{t: t, seed: seed, rand: rand.New(rand.NewPCG(seed, 0)), once: map[string]bool{}, lasting: map[string]bool{}, retry: map[string]bool{}}
	r := newRig(t, Context{}, func(c *Config) { c.Policy, c.User, c.Guardian, c.Store, c.Now = p, m, m, m, time.Now })
	var all sync.WaitGroup
	for turnID := range 20 {
		all.Go(func() {
			m.pause(400)
			c := in(Untrusted)
			if m.roll(4) == 0 {
				c = with(in(allOn), autoReview)
			}
			turn := r.session.Begin("", c)
			defer turn.End()
			for i := range 12 {
				all.Go(func() { m.act(turn, fmt.Sprint(turnID, "/", i), c.Mode == Untrusted) })
			}
			m.pause(200)
		})
	}
	all.Wait()
	return r.records
}

func (m *model) roll(n int) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.rand.IntN(n)
}

func (m *model) pause(ms int) { time.Sleep(time.Duration(m.roll(ms)) * time.Millisecond) }

// impatient returns the context of a caller that sometimes leaves early.
func (m *model) impatient(ctx context.Context) (context.Context, context.CancelFunc) {
	if m.roll(8) == 0 {
		return context.WithTimeout(ctx, time.Duration(m.roll(10))*time.Millisecond)
	}
	return context.WithCancel(ctx)
}

func topic(a *abi.Action) string { return fmt.Sprint(a.Command, a.Files, a.Tool, a.Host) }

func (m *model) act(turn *Turn, id string, untrusted bool) {
	m.pause(40)
	name := fmt.Sprint("n", m.roll(8))
	choices := []abi.Action{bash("ask " + name), patching("/" + name), tool(name, ""), bash(name)}
	if !untrusted {
		choices = choices[:3]
	}
	a := choices[m.roll(len(choices))]
	a.ID = id
	ctx, cancel := m.impatient(m.t.Context())
	defer cancel()
	_, _ = turn.Run(ctx, a, func(ctx context.Context, at Attempt) (Result, error) {
		m.verify(&a, at.Unsandboxed)
		var connections sync.WaitGroup
		host := with(connect(fmt.Sprint("h", m.roll(30)), 443), func(a *abi.Action) { a.ID = id })
		for range m.roll(4) {
			connections.Go(func() {
				ctx, cancel := m.impatient(ctx)
				defer cancel()
				if _, err := turn.Connect(ctx, host); err == nil {
					m.verify(&host, false)
				}
			})
		}
		connections.Wait()
		return []Result{{}, stopped}[m.roll(2)], nil
	})
}

func (m *model) verify(a *abi.Action, unsandboxed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	lasting, once := topic(a), a.ID+topic(a)
	if !m.once[once] && !m.lasting[lasting] || unsandboxed && !m.retry[once] && !m.retry[lasting] {
		m.t.Errorf("seed %d: %s went ahead (unsandboxed: %t) with nobody's consent", m.seed, once, unsandboxed)
	}
}

func (m *model) Review(ctx context.Context, r Request) (ReviewDecision, error) {
	select {
	case <-time.After(time.Duration(m.roll(10)) * time.Millisecond):
	case <-ctx.Done():
		return approved, ctx.Err()
	}
	answers := slices.Repeat([]ReviewDecision{approved}, 8)
	answers = append(answers, forSession, forSession, denied, ReviewDecision{Kind: TimedOut}, allowPrefix("bash"))
	for _, d := range r.Decisions() {
		if d.Kind != Abort || m.roll(4) == 0 {
			answers = append(answers, d)
		}
	}
	if r.Network != nil {
		answers = append(answers, amendHost(r.Network.Host, DenyHost))
	}
	if m.roll(20) == 0 {
		return approved, errors.New("the line is down")
	}
	d := answers[m.roll(len(answers))]

	m.mu.Lock()
	defer m.mu.Unlock()
	if !strings.HasPrefix(d.Label(), "approved") || slices.Equal(d.Prefix, []string{"bash"}) {
		return d, nil
	}
	lasting, once := topic(&r.Action), r.CallID+topic(&r.Action)
	m.once[once] = true
	m.retry[once] = m.retry[once] || r.Unsandboxed || r.CoversRetry
	if d.Kind != Approved && r.Context.Reviewer == ToUser {
		m.lasting[lasting] = true
		m.retry[lasting] = m.retry[lasting] || m.retry[once] || d.Kind == ApprovedWithPrefix
	}
	return d, nil
}

func (m *model) Save(Amendment) error {
	if m.roll(3) == 0 {
		return errors.New("disk full")
	}
	return nil
}
