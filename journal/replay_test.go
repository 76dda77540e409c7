package journal_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/workload"
	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/policy"
)

func load(t testing.TB, rules string) *policy.Policy {
	t.Helper()
	p, err := workload.Policy(rules)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return p
}

// mixed is a journal of concurrent sessions, each with concurrent callers.
var mixed = sync.OnceValues(func() ([]byte, error) {
	p, err := workload.Policy(workload.Rules)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = workload.Plan{Sessions: 8, AtOnce: 4, Callers: 3, Actions: 200, Amend: true}.Record(&out, p)
	return out.Bytes(), errors.Join(err, p.Close())
})

func mixedJournal(t testing.TB) []byte {
	t.Helper()
	data, err := mixed()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func input(data []byte) journal.Input { return journal.Input{Name: "j", Reader: bytes.NewReader(data)} }

func replay(t testing.TB, r journal.Replayer, data []byte) *journal.Report {
	t.Helper()
	r.Examples = 3
	report, err := r.Replay(t.Context(), input(data))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestConcurrentSessionsReplay(t *testing.T) {
	seen := map[string]bool{}
	r := replay(t, journal.Replayer{Policy: load(t, workload.Rules), Visit: func(s *journal.Step) {
		e := &s.Was
		for _, name := range []string{string(e.Kind), string(e.Action.Kind), e.Label, e.Outcome.By.String()} {
			seen[name] = true
		}
		seen["masked"], seen["links"] = seen["masked"] || e.Masked, seen["links"] || len(e.Links) > 0
	}}, mixedJournal(t))
	if r.Entries < 4800 || r.Same != r.Entries || r.Torn+r.Malformed+r.OtherPolicy+r.OtherAnalyser > 0 {
		t.Errorf("got %+v", r)
	}
	for name := range strings.FieldsSeq(`decision attempt elicitation masked links policy hook guardian user cache first_approval
		exec_command execve apply_patch read_file mcp_tool_call network_access request_permissions
		skipped forbidden approved denied abort timed_out unanswered approved_for_session approved_with_amendment`) {
		if !seen[name] {
			t.Errorf("the journal has no case of %s", name)
		}
	}
}

func TestOneChangedRule(t *testing.T) {
	runs := func(prefix string) func(*journal.Entry) bool {
		return func(e *journal.Entry) bool { return strings.HasPrefix(e.Subject(), prefix) }
	}
	tests := []struct {
		name, old, new string
		change         journal.Change
		rule           string
		affects        func(*journal.Entry) bool
	}{
		{
			"added", "", `rule(id = "no-make", when = command("make"), decision = "forbidden")` + "\n", journal.NewlyForbidden, "no-make",
			func(e *journal.Entry) bool {
				return runs("make")(e) && e.Effect() != journal.Forbidden && e.Effect() != journal.NoEffect
			},
		},
		{
			"dropped", `rule(id = "keys", when = reads("~/.ssh/**"), decision = "forbidden")`, "", journal.NewlyAllowed, "keys",
			func(e *journal.Entry) bool {
				return e.Rule() == "keys" && e.Context.Mode != approval.Untrusted && e.Action.SandboxPermissions == ""
			},
		},
		{
			"loosened", `"--force"]), decision = "forbidden"`, `"--force"]), decision = "prompt"`, journal.NewlyAsked, "force-push",
			func(e *journal.Entry) bool { return runs("git push -f")(e) && e.Context.Mode != approval.Never },
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			want := 0
			p := load(t, strings.Replace(workload.Rules, tt.old, tt.new, 1))
			r := replay(t, journal.Replayer{Policy: p, Visit: func(s *journal.Step) {
				affected := tt.affects(&s.Was)
				if affected {
					want++
				}
				if affected != (s.Change == tt.change) || s.Change != journal.NoChange && s.Rule != tt.rule {
					t.Errorf("%s: %q is %q by %q: %v", s.Was.Place, s.Was.Subject(), s.Change, s.Rule, s.Differences)
				}
			}}, mixedJournal(t))
			i := slices.IndexFunc(r.Groups, func(g journal.Group) bool { return g.Change == tt.change })
			if i < 0 || r.Groups[i].Count != want || len(r.Groups[i].Examples) != 3 {
				t.Errorf("want %d entries in %+v", want, r.Groups)
			}
		})
	}
}

func TestMovedRulesChangeNothing(t *testing.T) {
	r := replay(t, journal.Replayer{Policy: load(t, "# A comment.\n\n"+workload.Rules)}, mixedJournal(t))
	if r.Different > 0 || r.OtherPolicy != r.Entries {
		t.Errorf("got %+v", r)
	}
}

func TestRecordedBundlesComeFirst(t *testing.T) {
	recorded := load(t, workload.Rules).Layers()[0].Bundle
	r := journal.Replayer{Policy: load(t, ""), Bundle: func(string) (*bundle.Bundle, error) { return recorded, nil }}
	if got := replay(t, r, mixedJournal(t)); got.Same != got.Entries {
		t.Errorf("with the bundle: %+v", got)
	}
	recorded = nil
	if got := replay(t, r, mixedJournal(t)); got.Different == 0 || got.OtherPolicy != got.Entries {
		t.Errorf("without the bundle: %+v", got)
	}
	r.Policy = nil
	if _, err := r.Replay(t.Context(), input(mixedJournal(t))); err == nil || !strings.Contains(err.Error(), "j:1: a bundle") {
		t.Errorf("with neither: %v", err)
	}
}

func TestMissingStartIsCountedApart(t *testing.T) {
	data := mixedJournal(t)
	data = data[len(data)/4:]
	r := replay(t, journal.Replayer{Policy: load(t, workload.Rules)}, data[bytes.IndexByte(data, '\n')+1:])
	if r.Different > 0 || r.Incomplete == 0 {
		t.Errorf("got %+v", r)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	r := journal.Replayer{Policy: load(t, workload.Rules)}
	clean := mixedJournal(t)
	saved := "\ufeff" + strings.TrimSpace(strings.ReplaceAll(string(clean), "\n", "\r\n\r\n"))
	if got, want := replay(t, r, []byte(saved)), replay(t, r, clean); got.Same != want.Same || got.Torn+got.Malformed > 0 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBadLinesCostOnlyThemselves(t *testing.T) {
	p := load(t, workload.Rules)
	good := string(record(t, approval.Config{Policy: p}, script("git status")))
	tests := map[string]string{
		good[:len(good)/2]:                       "cut short",
		"\x00\x00\x00":                           "cut short",
		"hello":                                  "not JSON",
		`{"action":{}}`:                          `no "format"`,
		`{"format":2}`:                           "has format 2",
		`{"format":1,"kind":"x"}`:                `unknown kind of entry "x"`,
		`{"format":1,"kind":"attempt"}`:          `needs "attempted"`,
		`{"format":1,"outcome":{"status":"ok"}}`: `outcome: status: unknown status "ok"`,
		strings.Repeat("x", 9<<20):               "limit of 8 MiB",
	}
	for bad, want := range tests {
		r := replay(t, journal.Replayer{Policy: p}, []byte(good+"\n"+bad+"\n"+good))
		if r.Same != 2 || len(r.Problems) != 1 || !strings.HasPrefix(r.Problems[0], "j:3: ") ||
			!strings.Contains(r.Problems[0], want) || (r.Torn == 1) != (want == "cut short") {
			t.Errorf("%.40q: got %+v, want %q", bad, r, want)
		}
	}
}

func TestTamperingShows(t *testing.T) {
	p := load(t, workload.Rules)
	line := string(record(t, approval.Config{Policy: p}, script("git push")))
	for field, edit := range map[string][2]string{
		"status": {`"status":"unanswered"`, `"status":"approved"`}, "label": {`"label":"unanswered"`, `"label":"skipped"`},
		"matches": {`"rule":"policy.rules:2"`, `"rule":"policy.rules:3"`}, "reason": {`Publishes."}`, `Harmless."}`},
	} {
		r := replay(t, journal.Replayer{Policy: p}, []byte(strings.Replace(line, edit[0], edit[1], 1)))
		if r.Different != 1 || r.Differences[0].Differences[0].Field != field {
			t.Errorf("%s: got %+v", field, r)
		}
	}
}

func TestInvalidActionReplaysAsItsFailure(t *testing.T) {
	p := load(t, workload.Rules)
	data := record(t, approval.Config{Policy: p}, abi.Action{Kind: abi.ExecCommand}, abi.Action{Kind: "dance"}, abi.Action{})
	if r := replay(t, journal.Replayer{Policy: p}, data); r.Same != 3 {
		t.Errorf("got %+v", r)
	}
}

func TestReplayStops(t *testing.T) {
	r := journal.Replayer{Policy: load(t, workload.Rules)}
	broken := io.MultiReader(bytes.NewReader(mixedJournal(t)), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := r.Replay(t.Context(), journal.Input{Name: "j", Reader: broken}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("after a failed read: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	r.Visit = func(*journal.Step) { cancel() }
	if _, err := r.Replay(ctx, input(mixedJournal(t))); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancellation: %v", err)
	}
}

// checkRoundTrip fails t unless e is written as JSON that reads back as it.
func checkRoundTrip(t *testing.T, e *journal.Entry) {
	t.Helper()
	line := e.AppendJSON(nil)
	if year := e.Time.UTC().Year(); year < 0 || year > 9999 { // RFC 3339 ends there
		return
	}
	for again, err := range journal.Entries(input(line)) {
		if err != nil || !json.Valid(line) || !bytes.Equal(again.AppendJSON(nil), line) {
			t.Errorf("%s does not come back: %v", line, err)
		}
	}
}

func FuzzReplay(f *testing.F) {
	kinds := map[string]bool{}
	for e, err := range journal.Entries(input(mixedJournal(f))) {
		if err != nil {
			f.Fatal(err)
		}
		if kind := string(e.Kind) + string(e.Action.Kind) + e.Label; !kinds[kind] {
			kinds[kind] = true
			f.Add(e.AppendJSON(nil))
		}
	}
	r := journal.Replayer{Policy: load(f, workload.Rules)}
	f.Fuzz(func(t *testing.T, data []byte) {
		data = append([]byte("\n"), data...) // a file that starts as UTF-16 is refused whole
		steps := 0
		for e, err := range journal.Entries(input(data)) {
			if err == nil && e.Kind != journal.StreamEnded {
				steps++
				checkRoundTrip(t, e)
			}
		}
		if got := replay(t, r, data); got.Entries != steps || got.Same+got.Different+got.Masked+got.Incomplete != steps {
			t.Errorf("%d entries gave %+v", steps, got)
		}
	})
}

func BenchmarkReplay(b *testing.B) {
	data, r := mixedJournal(b), journal.Replayer{Policy: load(b, workload.Rules)}
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	entries := 0
	for b.Loop() {
		entries += replay(b, r, data).Entries
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(entries), "ns/entry")
}
