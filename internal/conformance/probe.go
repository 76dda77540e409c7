package conformance

import (
	"errors"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/runtime"
)

// ProbeDir has a Go hook that does what its input's tool name says.
const ProbeDir = "internal/conformance/testdata/probe"

// Ask returns the input that makes the probe do something.
func Ask(behaviour string) string { return `{"tool_name":"` + behaviour + `"}` }

// Probe runs the probe, built from [ProbeDir], through all that it does. It
// returns what the probe sees of its world.
func Probe(t *testing.T, engines Engines, binary []byte) Outcome {
	g := engines.Load(t, runtime.LoadHook, binary)
	observed := g.Call(t, Ask("observe"))
	if want := `{"decision":"deny","message":"1 2000-01-01T00:00:00Z[`; !strings.HasPrefix(observed.Answer, want) {
		t.Fatalf("got %+v, want an answer that starts %s", observed, want)
	}
	for _, c := range []struct {
		behaviour, answer string
		cause             error
		stderr            string
	}{
		{behaviour: "reach", answer: `{"decision":"deny","message":"true true 0 0"}`},
		{behaviour: "grow", answer: `{"decision":"deny","message":"1"}`},
		{behaviour: "log", answer: `{}`},
		{behaviour: "loop", cause: runtime.ErrFuel},
		{behaviour: "recurse", cause: runtime.ErrDepth},
		{behaviour: "allocate", cause: runtime.ErrMemory},
		{behaviour: "panic", cause: runtime.ErrTrap, stderr: "panic: out of ideas"},
		{behaviour: "block", cause: runtime.ErrTrap, stderr: "deadlock"},
		{behaviour: "exit", cause: runtime.ErrExit},
		{behaviour: "sleep", cause: runtime.ErrSleep},
		{behaviour: "print", cause: runtime.ErrStdout},
	} {
		t.Run(c.behaviour, func(t *testing.T) {
			got := g.expect(t, Ask(c.behaviour), c.answer, c.cause)
			if f, ok := errors.AsType[*runtime.Failure](got.Err); ok && !strings.Contains(f.Stderr, c.stderr) {
				t.Errorf("stderr is %q, want %q in it", f.Stderr, c.stderr)
			}
			if next := g.Call(t, Ask("observe")); next != observed {
				t.Errorf("the next call gave %+v, want %+v", next, observed)
			}
		})
	}
	return observed
}
