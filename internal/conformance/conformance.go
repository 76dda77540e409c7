// Package conformance is the suite that engines must pass together: each gives
// the expected answer or failure, and all spend exactly the same fuel on it.
package conformance

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/wasmapprove/wasmapprove/runtime"
)

// Engines are the engines under test, by name.
type Engines map[string]runtime.Engine

// A Group is one module, loaded on every engine.
type Group map[string]*runtime.Module

// An Outcome is how a call ended.
type Outcome struct {
	Answer string
	Fuel   int64
	Err    error
}

// Load loads a module on every engine, until the test ends.
func (engines Engines) Load(t testing.TB, load func(runtime.Engine, []byte) (*runtime.Module, error), binary []byte) Group {
	t.Helper()
	g := Group{}
	for name, e := range engines {
		m, err := load(e, binary)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		t.Cleanup(func() { m.Close() })
		g[name] = m
	}
	return g
}

// Call makes the same call on every engine, and fails unless they agree.
func (g Group) Call(t testing.TB, input string) (agreed Outcome) {
	t.Helper()
	var first string
	for name, m := range g {
		answer, fuel, err := m.Measure(nil, []byte(input))
		got := Outcome{string(answer), fuel, err}
		if first == "" {
			first, agreed = name, got
		} else if got.Answer != agreed.Answer || got.Fuel != agreed.Fuel || !sameFailure(got.Err, agreed.Err) {
			t.Fatalf("engines disagree on %.300q:\n%s: %+v\n%s: %+v", input, first, agreed, name, got)
		}
	}
	return agreed
}

// sameFailure lets engines describe a trap in their own words.
func sameFailure(a, b error) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return a.Error() == b.Error() || errors.Is(a, runtime.ErrTrap) && errors.Is(b, runtime.ErrTrap)
}

// expect checks the outcome of a call.
func (g Group) expect(t testing.TB, input, answer string, cause error) Outcome {
	t.Helper()
	got := g.Call(t, input)
	if got.Answer != answer || !errors.Is(got.Err, cause) {
		t.Errorf("%.100q: got %q, %v; want %q, %v", input, got.Answer, got.Err, answer, cause)
	}
	return got
}

// Root returns the top directory of the repository.
func Root(t testing.TB) string {
	t.Helper()
	for dir := "."; len(dir) < 100; dir = filepath.Join(dir, "..") {
		if _, err := os.Stat(filepath.Join(dir, "abi", "abi.go")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside the repository")
	return ""
}

// BuildHook builds the Go hook in a directory of the repository, with the command
// that users are told to use.
func BuildHook(t testing.TB, dir string) []byte {
	t.Helper()
	file := filepath.Join(t.TempDir(), "hook.wasm")
	cmd := exec.Command("go", "build", "-buildmode=c-shared", "-trimpath", "-ldflags=-s", "-buildvcs=false", "-o", file, "./"+dir)
	cmd.Dir, cmd.Env = Root(t), append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	binary, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return binary
}
