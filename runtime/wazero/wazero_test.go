package wazero_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/conformance"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

var engines = conformance.Engines{"interpreter": wazero.Interpreter(), "compiler": wazero.Compiler(), "default": wazero.New()}

func TestSandbox(t *testing.T) {
	t.Parallel()
	conformance.Sandbox(t, engines)
}

func TestRules(t *testing.T) {
	t.Parallel()
	conformance.Rules(t, engines)
}

const childDir = "WAZERO_TEST_CHILD_DIR"

func TestGoHook(t *testing.T) {
	t.Parallel()
	if dir := os.Getenv(childDir); dir != "" {
		observeFromCache(t, dir)
		return
	}
	dir, probe := t.TempDir(), conformance.BuildHook(t, conformance.ProbeDir)
	if err := wazero.Precompile(dir, probe); err != nil {
		t.Fatal(err)
	}
	observed := conformance.Probe(t, conformance.Engines{"interpreter": wazero.Interpreter(), "cached": wazero.NewCached(dir)}, probe)

	t.Run("1000 times", func(t *testing.T) {
		hook := conformance.Engines{"cached": wazero.NewCached(dir)}.Load(t, runtime.LoadHook, probe)
		for i := range 1000 {
			if got := hook.Call(t, conformance.Ask("observe")); got != observed {
				t.Fatalf("call %d gave %+v, want %+v", i, got, observed)
			}
		}
	})
	t.Run("in a new process", func(t *testing.T) {
		if err := os.WriteFile(filepath.Join(dir, "probe.wasm"), probe, 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command(os.Args[0], "-test.run=^TestGoHook$")
		cmd.Env = append(os.Environ(), childDir+"="+dir, "TZ=Asia/Tokyo")
		out, err := cmd.CombinedOutput()
		if want := fmt.Sprintln(observed); err != nil || !strings.HasPrefix(string(out), want) {
			t.Errorf("got %s, %v; want %s", out, err, want)
		}
	})
}

func observeFromCache(t *testing.T, dir string) {
	probe, err := os.ReadFile(filepath.Join(dir, "probe.wasm"))
	if err != nil {
		t.Fatal(err)
	}
	hook := conformance.Engines{"cached": wazero.NewCached(dir)}.Load(t, runtime.LoadHook, probe)
	fmt.Println(hook.Call(t, conformance.Ask("observe")))
}
