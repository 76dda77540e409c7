package replaytest_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/workload"
	"github.com/wasmapprove/wasmapprove/journal/replaytest"
)

// A spy keeps the errors of a test.
type spy struct {
	testing.TB
	errors string
}

func (s *spy) Error(args ...any)                 { s.errors += fmt.Sprint(args...) }
func (s *spy) Errorf(format string, args ...any) { s.errors += fmt.Sprintf(format, args...) }

func TestDifferencesAndUpdate(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	before, err := workload.Policy(workload.Rules)
	check(err)
	after, err := workload.Policy(workload.Rules + `rule(id = "no-make", when = command("make"), decision = "forbidden")`)
	check(err)
	var out bytes.Buffer
	check(workload.Plan{Sessions: 1, AtOnce: 1, Callers: 1, Actions: 200}.Record(&out, before))
	recorded, path, bundlePath := out.Bytes(), filepath.Join(t.TempDir(), "journal.jsonl"), filepath.Join(t.TempDir(), "policy.wasm")
	write := func(data []byte) { check(os.WriteFile(path, data, 0o600)) }
	run := func() string {
		s := spy{TB: t}
		replaytest.Run(&s, path, bundlePath)
		return s.errors
	}

	write(recorded)
	check(os.WriteFile(bundlePath, before.Layers()[0].Bundle.Unsigned, 0o600))
	if got := run(); got != "" {
		t.Errorf("under the same bundle: %s", got)
	}

	check(os.WriteFile(bundlePath, after.Layers()[0].Bundle.Unsigned, 0o600))
	got := run()
	for _, want := range []string{"-replay.update", "newly forbidden: ", "(no-make)", "journal.jsonl:", ": make ", `now "forbidden"`} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}

	_ = flag.Set("replay.update", "true")
	got = run()
	_ = flag.Set("replay.update", "false")
	if got += run(); got != "" {
		t.Errorf("after an update: %s", got)
	}
	updated, _ := os.ReadFile(path)
	if got, want := strings.Count(string(updated), "\n"), strings.Count(string(recorded), "\n"); got != want {
		t.Errorf("the update left %d lines of %d", got, want)
	}

	for text, want := range map[string]string{"": "has no entries", "hello\n": "not a journal entry"} {
		if write([]byte(text)); !strings.Contains(run(), want) {
			t.Errorf("%q: want an error with %q", text, want)
		}
	}
}
