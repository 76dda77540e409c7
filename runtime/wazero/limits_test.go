//go:build limits

package wazero_test

import (
	"errors"
	"fmt"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/guest/guesttest"
	"github.com/wasmapprove/wasmapprove/internal/conformance"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/internal/wasm/wasmtest"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

func TestLimitOfHookMemory(t *testing.T) {
	const spare = abi.MaxHookMemory/wasm.PageSize - 1
	for pages, want := range map[int]error{spare: nil, spare + 1: runtime.ErrMemory} {
		grow := fmt.Sprintf("i32.const %d memory.grow drop i32.const %d i32.const 1 i32.store ", pages, abi.MaxHookMemory-4)
		for _, m := range []wasmtest.Module{{Init: grow}, {Evaluate: grow + "i64.const 0"}} {
			if got := engines.Load(t, runtime.LoadHook, m.Bytes()).Call(t, ""); !errors.Is(got.Err, want) {
				t.Errorf("%d more pages: got %v, want %v", pages, got.Err, want)
			}
		}
	}
}

// Whatever the shape of its code, the largest module leaves the interpreter room.
func TestLimitOfCode(t *testing.T) {
	for _, c := range []struct {
		unit         string
		times, funcs int
	}{
		{"local.get 0 i32.eqz local.set 0 ", 200_000, 11},
		{"local.get 0 if end ", 95_000, 11},
		{"loop end ", 40_000, 12},
		{"call 0 ", 40_000, 12},
		{"call 0 ", 1, 99_990},
	} {
		m := wasmtest.Module{Funcs: slices.Repeat([]string{strings.Repeat(c.unit, c.times)}, c.funcs), Data: "{}"}
		m.Funcs[0] = ""
		hook, err := runtime.LoadHook(wazero.New(), m.Bytes())
		if err != nil {
			t.Fatalf("%q: %v", c.unit, err)
		}
		var heap goruntime.MemStats
		goruntime.GC()
		goruntime.ReadMemStats(&heap)
		if answer, err := hook.Call(nil, nil); string(answer) != "{}" || heap.HeapAlloc > 500<<20 {
			t.Errorf("%q: got %q, %v, in %d MiB", c.unit, answer, err, heap.HeapAlloc>>20)
		}
		hook.Close()
	}
}

func TestLimitOfFuelIsAmpleForAGoHook(t *testing.T) {
	const most = 2_000_000_000
	hook := conformance.Engines{"": wazero.Compiler()}.Load(t, runtime.LoadHook, conformance.BuildHook(t, conformance.ProbeDir))[""]
	action := func(start, unit, end string) *abi.HookInput {
		return &abi.HookInput{ToolInput: []byte(start + strings.Repeat(unit, abi.MaxActionBytes/len(unit)-8) + end)}
	}
	script := func(start, unit string) *abi.HookInput {
		return guesttest.Script(t, start+strings.Repeat(unit, abi.MaxScriptBytes/len(unit)-8))
	}
	for name, in := range map[string]*abi.HookInput{
		"text":     action(`{"s":"`, "x", `"}`),
		"escapes":  action(`{"s":"`, `\n`, `"}`),
		"objects":  action(`{"s":[`, "{},", `1]}`),
		"unparsed": script("cat <<E\n", "some text\n"),
		"commands": script("", "git commit -m 'Fix the rounding' a.go\n"),
		"words":    script("git add", " src/a.go"),
	} {
		in.ToolName = "log"
		if answer, fuel, err := hook.Measure(nil, in.AppendJSON(nil)); string(answer) != "{}" || fuel > most/5 {
			t.Errorf("%s: got %q, %v, for %d of fuel", name, answer, err, fuel)
		}
	}
	in := action(`{"s":"`, "x", `"}`)
	in.ToolName = "loop"
	if _, fuel, err := hook.Measure(nil, in.AppendJSON(nil)); !errors.Is(err, runtime.ErrFuel) || fuel != most {
		t.Errorf("a loop gave %v after %d of fuel", err, fuel)
	}
}
