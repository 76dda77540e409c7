//go:build limits

package journal_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/policytest"
	"github.com/wasmapprove/wasmapprove/internal/workload"
	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/policy"
)

// checkHeap fails t if more than so many MiB are live.
func checkHeap(t *testing.T, most uint64) {
	t.Helper()
	var m runtime.MemStats
	runtime.GC()
	if runtime.ReadMemStats(&m); m.HeapAlloc>>20 > most {
		t.Errorf("%d MiB are live, want at most %d", m.HeapAlloc>>20, most)
	}
}

func TestLimitOfWhatASessionRemembers(t *testing.T) {
	for kind, n := range map[approval.DecisionKind]int{approval.ApprovedWithPrefix: 10_000, approval.ApprovedForSession: 100_000} {
		t.Run(kind.String(), func(t *testing.T) {
			actions, asked := make([]abi.Action, n+1), 0
			for i := range actions {
				actions[i] = script(fmt.Sprint("tool", i%n))
			}
			p := load(t, workload.Rules)
			data := record(t, approval.Config{Policy: p, User: answering(func(r approval.Request) approval.ReviewDecision {
				if asked++; asked == n {
					checkHeap(t, 400)
				}
				return approval.ReviewDecision{Kind: kind, Prefix: r.Prefix}
			})}, actions...)
			if r := replay(t, journal.Replayer{Policy: p}, data); asked != n || r.Same != n+1 {
				t.Errorf("%d prompts, and the report %+v", asked, r)
			}
		})
	}
}

func TestLimitOfRecordedPolicies(t *testing.T) {
	const n = 5000
	layer := policytest.Layer(t, policy.User, workload.Rules)
	one := string(record(t, approval.Config{Policy: policytest.Load(t, workload.Rules)}, script("git status")))
	var data []byte
	for i := range n {
		data = append(data, strings.Replace(one, layer.Bundle.Digest.String(), fmt.Sprint(i), 1)...)
	}
	r := journal.Replayer{Bundle: func(string) (*bundle.Bundle, error) { return layer.Bundle, nil }, Visit: func(s *journal.Step) {
		if s.Was.Place.Line == n {
			checkHeap(t, 200)
		}
	}}
	if report := replay(t, r, data); report.Same != n {
		t.Errorf("got %+v", report)
	}
}

// The largest actions are decided, and leave an entry that can be read.
func TestLimitOfAnAction(t *testing.T) {
	const room = abi.MaxActionBytes - 100
	numbered := func(format string, n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	tool := func(arguments string) abi.Action {
		return abi.Action{Kind: abi.MCPToolCall, Server: "s", Tool: "t", Arguments: []byte(arguments)}
	}
	nested := func(depth int) abi.Action { return tool(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	p := load(t, workload.Rules)
	for _, tt := range []struct {
		name, refusal string
		action        abi.Action
	}{
		{"one string", "", tool(`"` + strings.Repeat("x", room) + `"`)},
		{"a longer one", "16 MiB", tool(`"` + strings.Repeat("x", abi.MaxActionBytes) + `"`)},
		{"items", "", tool("[" + strings.Repeat("1,", room/2) + "1]")},
		{"keys", "", tool("{" + numbered(`"%x":1,`, 1_600_000) + `"":1}`)},
		{"deep", "", nested(abi.MaxJSONDepth - 1)},
		{"deeper", "200 levels", nested(abi.MaxJSONDepth + 1)},
		{"a patch of one file", "", abi.Action{Kind: abi.ApplyPatch, Patch: "*** Add File: a\n" + numbered("+line %d of a file\n", 500_000)}},
		{"a patch of many", "", abi.Action{Kind: abi.ApplyPatch, Patch: numbered("*** Add File: %d\n+"+strings.Repeat("x", 80)+"\n", 100_000)}},
		{"secrets", "", script(numbered("TOKEN=s3cret%05x ls;", 45_000))},
	} {
		for e, err := range journal.Entries(input(record(t, approval.Config{Policy: p}, tt.action))) {
			if err != nil {
				t.Fatalf("%s: %v", tt.name, err)
			}
			if o := &e.Outcome; (o.Status == approval.StatusFailed) != (tt.refusal != "") || !strings.Contains(o.Message, tt.refusal) {
				t.Errorf("%s: %s: %.200s", tt.name, o.Status, o.Message)
			}
		}
	}
}
