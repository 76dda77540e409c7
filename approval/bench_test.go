package approval

import (
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

const (
	skipScript   = "git status --short && go test ./... 2>&1 | tail -5"
	cachedScript = "git status --short && echo ask me 2>&1 | tail -5"
)

// warmTurn returns a turn in which the scripts that ask have been approved for the session.
func warmTurn(tb testing.TB) (*policy.Policy, *Turn) {
	p := load(tb, testRules)
	s := NewSession(Config{Policy: p, User: &desk{answer: forSession}})
	tb.Cleanup(func() { s.Close() })
	turn := s.Begin("", in(OnRequest))
	for _, script := range []string{cachedScript, "echo ask"} {
		if _, err := turn.Approve(tb.Context(), bash(script)); err != nil {
			tb.Fatal(err)
		}
	}
	return p, turn
}

var benchWorld = abi.World{Home: "/home/user", Workspace: "/repo"}

// BenchmarkSession puts Policy.Evaluate beside all that a session adds to it.
// Run "parallel" with -cpu 1,2 to see how it scales.
func BenchmarkSession(b *testing.B) {
	p, turn := warmTurn(b)
	ctx := b.Context()
	for _, tt := range []struct{ name, script string }{
		{"skip", skipScript}, {"cached", cachedScript}, {"short-skip", "ls"}, {"short-cached", "echo ask"},
	} {
		a := bash(tt.script)
		b.Run(tt.name+"/evaluate", func(b *testing.B) {
			for b.Loop() {
				if _, err := p.Evaluate(a, benchWorld); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(tt.name+"/approve", func(b *testing.B) {
			for b.Loop() {
				if _, err := turn.Approve(ctx, a); err != nil {
					b.Error(err)
				}
			}
		})
		b.Run(tt.name+"/parallel", func(b *testing.B) {
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if _, err := turn.Approve(ctx, a); err != nil {
						b.Error(err)
					}
				}
			})
		})
	}
}

func BenchmarkCheckLine(b *testing.B) {
	p, line := load(b, teamRules), []byte(pushLine)
	var out []byte
	for b.Loop() {
		out = checkLine(out[:0], p, line)
	}
}

func TestASkipAllocatesLittleMoreThanEvaluate(t *testing.T) {
	p, turn := warmTurn(t)
	a, ctx := bash("ls"), t.Context()
	evaluate := testing.AllocsPerRun(200, func() { _, _ = p.Evaluate(a, benchWorld) })
	approve := testing.AllocsPerRun(200, func() { _, _ = turn.Approve(ctx, a) })
	if approve > evaluate+evaluate/4 { // pools drop entries at random under -race
		t.Errorf("Approve allocates %v times, Evaluate %v", approve, evaluate)
	}
}
