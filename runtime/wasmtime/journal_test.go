package wasmtime_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/wasmapprove/wasmapprove/internal/workload"
	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/runtime/wasmtime"
)

// What concurrent sessions decided on wazero comes out the same on Wasmtime,
// under another home directory and time zone.
func TestJournal(t *testing.T) {
	recorded, err := workload.Policy(workload.Rules)
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.New(policy.Options{Engine: wasmtime.New()}, recorded.Layers()...)
	if err != nil {
		t.Fatal(err)
	}
	r := new(bytes.Buffer)
	if err := (workload.Plan{Sessions: 20, AtOnce: 10, Callers: 4, Actions: 1250, Amend: true}).Record(r, recorded); err != nil {
		t.Fatal(err)
	}

	t.Setenv("HOME", t.TempDir())
	defer func(zone *time.Location) { time.Local = zone }(time.Local)
	time.Local = time.FixedZone("elsewhere", 13*60*60+45*60)
	report, err := (&journal.Replayer{Policy: p, Examples: 3}).Replay(t.Context(), journal.Input{Name: "journal", Reader: r})
	if err != nil || report.Entries < 100_000 || report.Same != report.Entries {
		t.Fatalf("got %+v, %v", report, err)
	}
	t.Logf("%d entries", report.Entries)
}
