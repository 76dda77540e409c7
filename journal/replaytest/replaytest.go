// Package replaytest replays a journal in a Go test, so that a change of policy
// shows what it does to calls that really happened:
//
//	func TestPolicy(t *testing.T) {
//		replaytest.Run(t, "testdata/journal.jsonl", "policy.wasm")
//	}
//
// If the differences are wanted, "go test -replay.update" writes them to the
// journal. So does -update, if the test's package defines that flag.
package replaytest

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/atomicfile"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/policy"
)

// The name has a prefix, since a second flag called "update" would panic.
var update = flag.Bool("replay.update", false, "rewrite journals with what their replay decides")

func updating() bool {
	own := flag.Lookup("update")
	return *update || own != nil && own.Value.String() == "true"
}

// Run fails t if the journal in one file comes out otherwise under the bundle in
// another.
func Run(t testing.TB, journalPath, bundlePath string) {
	t.Helper()
	data, err := os.ReadFile(bundlePath)
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.Load(data)
	if err != nil {
		t.Fatalf("%s: %v", bundlePath, err)
	}
	defer p.Close()
	RunPolicy(t, journalPath, p)
}

// RunPolicy is [Run] for a policy that is loaded already.
func RunPolicy(t testing.TB, journalPath string, p *policy.Policy) {
	t.Helper()
	const shown = 20
	f, err := os.Open(journalPath)
	if err != nil {
		t.Fatal(err)
	}
	r, changed := journal.Replayer{Policy: p, Examples: shown}, map[int][]byte{}
	if updating() {
		r.Visit = func(s *journal.Step) {
			if s.Differences != nil && !s.Incomplete {
				changed[s.Was.Place.Line] = append(s.Now.AppendJSON(nil), '\n')
			}
		}
	}
	report, err := r.Replay(t.Context(), journal.Input{Name: journalPath, Reader: f})
	if err = errors.Join(err, f.Close()); err != nil {
		t.Fatal(err)
	}
	if apart := report.Masked + report.Incomplete + report.Torn; apart > 0 {
		t.Logf("%s: not compared: %d masked, %d incomplete, %d torn", journalPath, report.Masked, report.Incomplete, report.Torn)
	}
	switch {
	case report.Malformed > 0:
		t.Errorf("malformed lines:\n%s", term.EscapeLines(strings.Join(report.Problems, "\n")))
	case report.Entries == 0:
		t.Errorf("%s has no entries", journalPath)
	case report.Different == 0:
	case !updating():
		t.Error(describe(report))
	default:
		if err := rewrite(journalPath, changed); err != nil {
			t.Fatal(err)
		}
		t.Logf("%s: updated %d of %d entries", journalPath, report.Different, report.Entries)
	}
}

// rewrite replaces lines of a file, by their numbers.
func rewrite(path string, changed map[int][]byte) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	lines := slices.Collect(bytes.Lines(data))
	for i := range lines {
		if line, ok := changed[i+1]; ok {
			lines[i] = line
		}
	}
	return atomicfile.Write(path, bytes.Join(lines, nil), 0o600)
}

func describe(r *journal.Report) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d of %d entries differ; to accept that, run go test -replay.update", r.Different, r.Entries)
	for _, g := range r.Groups {
		fmt.Fprintf(&b, "\n%s: %d", strings.ReplaceAll(string(g.Change), "_", " "), g.Count)
		if g.Rule != "" {
			fmt.Fprintf(&b, " (%s)", term.Escape(g.Rule))
		}
	}
	for _, e := range r.Differences {
		fmt.Fprintf(&b, "\n%s: %s", e.Place, term.Escape(e.Subject))
		for _, d := range e.Differences {
			fmt.Fprintf(&b, "\n    %s: was %q, now %q", d.Field, d.Was, d.Now)
		}
	}
	return b.String()
}
