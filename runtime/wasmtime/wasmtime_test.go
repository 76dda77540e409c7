package wasmtime_test

import (
	"os"
	"strings"
	"testing"

	binding "github.com/bytecodealliance/wasmtime-go"

	"github.com/wasmapprove/wasmapprove/guest/guesttest"
	"github.com/wasmapprove/wasmapprove/internal/conformance"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wasmtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

var engines = conformance.Engines{
	"wasmtime":           wasmtime.New(),
	"wazero compiler":    wazero.Compiler(),
	"wazero interpreter": wazero.Interpreter(),
}

func TestSandbox(t *testing.T) { conformance.Sandbox(t, engines) }

func TestRules(t *testing.T) { conformance.Rules(t, engines) }

func TestProbe(t *testing.T) {
	conformance.Probe(t, engines, conformance.BuildHook(t, conformance.ProbeDir))
}

func TestGoExample(t *testing.T) {
	expect(t, conformance.BuildHook(t, "examples/hooks/tickets"), map[string]string{
		`git commit -m "PAY-7: Fix rounding"`: `{}`,
		`make && git commit -am Fix`:          `{"decision":"deny","message":"Name the ticket in the subject, as in \"PAY-123: Fix\"."}`,

		strings.Repeat("git commit -m PAY-7\n", 500): `{}`,
	})
}

func TestWATExample(t *testing.T) {
	text, err := os.ReadFile("../../examples/hooks/size.wat")
	if err != nil {
		t.Fatal(err)
	}
	binary, err := binding.Wat2Wasm(string(text))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, binary, map[string]string{
		"ls": `{}`,

		"echo " + strings.Repeat("x", 100_000): `{"decision":"deny","message":"Too long to review. Split it up."}`,
	})
}

func expect(t *testing.T, hook []byte, answers map[string]string) {
	t.Helper()
	g := engines.Load(t, runtime.LoadHook, hook)
	for script, want := range answers {
		if got := g.Call(t, string(guesttest.Script(t, script).AppendJSON(nil))); got.Answer != want {
			t.Errorf("%.60s: got %+v, want %s", script, got, want)
		}
	}
}
