package approval

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestManyAmendments(t *testing.T) {
	const n = 100
	r := newRig(t, in(Untrusted))
	var seqs []uint64
	for i := range n {
		name := fmt.Sprint("tool", i)
		r.user.answer, r.store.err = allowPrefix(name), errors.New("full")
		r.expect(bash(name), "user approved")
		r.store.err = nil
		r.expect(bash(name), "user approved")
		seqs = append(seqs, r.session.seq.Load())
	}
	// A step that began earlier sees the rules of its time, though they were unloaded.
	for i, seq := range seqs {
		a := bash(fmt.Sprintf("tool0; tool%d; tool%d", i, i+1))
		v, err := r.session.rules.evaluate(seq, &a, benchWorld)
		var lines []int
		for _, m := range v.Matches {
			lines = append(lines, m.Rule.Line)
		}
		if err != nil || !slices.Equal(lines, []int{1, i + 1}) {
			t.Fatalf("after amendment %d, the lines %v match: %v", i+1, lines, err)
		}
		if loaded := len(r.session.rules.loaded); loaded > 20 {
			t.Fatalf("%d policies are loaded", loaded)
		}
	}
}

func TestAmendmentsCompileFewRulesAgain(t *testing.T) {
	const n = 10_000
	compiled := 0
	for count := 1; count <= n; count++ {
		compiled += count - foundation(count)
	}
	if compiled > 50*n {
		t.Errorf("%d amendments compile %d rules", n, compiled)
	}
}
