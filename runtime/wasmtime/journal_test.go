package wasmtime_test

import (
	"io"
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/workload"
	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/runtime/wasmtime"
)

// What concurrent sessions decided on wazero comes out the same on Wasmtime.
func TestJournal(t *testing.T) {
	recorded, err := workload.Policy(workload.Rules)
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.New(policy.Options{Engine: wasmtime.New()}, recorded.Layers()...)
	if err != nil {
		t.Fatal(err)
	}
	r, w := io.Pipe()
	go func() {
		w.CloseWithError(workload.Plan{Sessions: 20, AtOnce: 10, Callers: 4, Actions: 1250, Amend: true}.Record(w, recorded))
	}()
	report, err := (&journal.Replayer{Policy: p, Examples: 3}).Replay(t.Context(), journal.Input{Name: "journal", Reader: r})
	if err != nil || report.Entries < 100_000 || report.Same != report.Entries {
		t.Fatalf("got %+v, %v", report, err)
	}
	t.Logf("%d entries", report.Entries)
}
