package approval_test

import (
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	. "github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/policy"
)

const (
	skipScript   = "git status --short && go test ./... 2>&1 | tail -5"
	cachedScript = "git status --short && echo ask me 2>&1 | tail -5"
)

// warmTurn returns a turn in which cachedScript has been approved for the session.
func warmTurn(tb testing.TB) (*policy.Policy, *Turn) {
	p := load(tb, testRules)
	s := NewSession(Config{Policy: p, User: &desk{answer: forSession}})
	tb.Cleanup(func() { s.Close() })
	turn := s.Begin("", in(OnRequest))
	if _, err := turn.Approve(tb.Context(), bash(cachedScript)); err != nil {
		tb.Fatal(err)
	}
	return p, turn
}

var benchWorld = abi.World{Home: "/home/user", Workspace: "/repo"}

// BenchmarkSession puts Policy.Evaluate beside all that a session adds to it.
// Run "parallel" with -cpu 1,2 to see how it scales.
func BenchmarkSession(b *testing.B) {
	p, turn := warmTurn(b)
	ctx := b.Context()
	for _, tt := range []struct{ name, script string }{{"skip", skipScript}, {"cached", cachedScript}} {
		a := bash(tt.script)
		b.Run(tt.name+"/evaluate", func(b *testing.B) {
			for b.Loop() {
				p.Evaluate(a, benchWorld)
			}
		})
		b.Run(tt.name+"/approve", func(b *testing.B) {
			for b.Loop() {
				turn.Approve(ctx, a)
			}
		})
		b.Run(tt.name+"/parallel", func(b *testing.B) {
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					turn.Approve(ctx, a)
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
