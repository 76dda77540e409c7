package setup

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/wasmapprove/wasmapprove/internal/agent"
)

// A Report says how things stand with one client.
type Report struct {
	// Present says that the client seems to be in use on this machine.
	Present bool

	Hooks []Hook

	// Problems has what keeps the client from being guarded as it seems to be.
	Problems []string

	// BlindSpots has what no hook of the client can see or do here.
	BlindSpots []string
}

// A Hook is one of ours that is installed.
type Hook struct {
	Place
	Event agent.Event

	// Took is how long it took to block a probe. If it did not, Problems says why.
	Took     time.Duration
	Problems []string
}

// Obstacles returns what in the client's own settings keeps a hook at p from
// running. It starts no program.
func (m *Machine) Obstacles(p Place) (problems []string) {
	doc, err := readSettings(p.Path)
	if err != nil {
		return []string{err.Error()}
	}
	ours, _ := m.split(doc)
	for _, h := range ours {
		problems = append(problems, m.obstacles(p, doc, &h)...)
		if p.Client == agent.Codex {
			problems = append(problems, m.untrusted(p, &h)...)
		}
	}
	slices.Sort(problems)
	return slices.Compact(problems)
}

// Examine finds our hooks in a client's settings, and runs each one.
func (m *Machine) Examine(ctx context.Context, c agent.Client, unattended bool) *Report {
	r := &Report{Present: m.present(c)}
	codex := m.newCodexView(ctx)
	for _, p := range m.Places(c) {
		doc, err := readSettings(p.Path)
		if err != nil {
			r.Problems = append(r.Problems, err.Error())
			continue
		}
		ours, _ := m.split(doc)
		for _, h := range ours {
			hook := Hook{Place: p, Event: agent.Event(h.event), Problems: m.obstacles(p, doc, &h)}
			if c == agent.Codex {
				hook.Problems = append(hook.Problems, codex.problems(p, &h)...)
			}
			if hook.Took, err = m.probe(ctx, p, &h); err != nil {
				hook.Problems = append(hook.Problems, err.Error())
			}
			r.Hooks = append(r.Hooks, hook)
		}
	}
	if len(r.Hooks) > 0 {
		r.count(c, unattended)
		r.BlindSpots = m.blindSpots(ctx, c, r.Hooks, unattended)
	}
	return r
}

// count checks that every call meets a hook, and only one where each would
// want a grant of its own.
func (r *Report) count(c agent.Client, unattended bool) {
	n := 0
	for _, h := range r.Hooks {
		if h.Event == c.BeforeUse() {
			n++
		}
	}
	switch {
	case n == 0:
		r.Problems = append(r.Problems, fmt.Sprintf("there is no hook for %s, so most calls are not seen: run `wasmapprove install %s`", c.BeforeUse(), c))
	case n > 1 && (c == agent.Codex || c == agent.Gemini && unattended):
		r.Problems = append(r.Problems, "every call is decided more than once, so a grant for once is not enough: uninstall all scopes but one")
	}
}

func (m *Machine) present(c agent.Client) bool {
	if _, err := exec.LookPath(string(c)); err == nil {
		return true
	}
	_, err := os.Stat(m.file(c, User, "."))
	return err == nil
}

// Installed reports whether p has a hook of ours.
func (m *Machine) Installed(p Place) bool {
	doc, err := readSettings(p.Path)
	if err != nil {
		return false
	}
	ours, _ := m.split(doc)
	return len(ours) > 0
}
