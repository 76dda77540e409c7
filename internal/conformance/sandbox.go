package conformance

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/wasm/wasmtest"
	"github.com/wasmapprove/wasmapprove/runtime"
)

type module = wasmtest.Module

// In these cases, Evaluate runs only for an input that is not empty, and then
// falls through to answering with the first bytes of memory.
var sandboxCases = []struct {
	name   string
	module module
	answer string
	cause  error
	fuel   int64 // if it is checked
}{
	{name: "loop", module: module{Evaluate: "loop br 0 end"}, cause: runtime.ErrFuel},
	{name: "loop through a table", module: module{Evaluate: "loop i32.const 0 br_table 0 0 end"}, cause: runtime.ErrFuel},
	{name: "recursion", module: module{Funcs: []string{"call 0"}, Evaluate: "call 0"}, cause: runtime.ErrDepth},
	{name: "mutual recursion", module: module{Funcs: []string{"call 1", "call 0"}, Evaluate: "call 1"}, cause: runtime.ErrDepth},
	{name: "indirect recursion", module: module{Funcs: []string{"i32.const 0 call_indirect"}, Evaluate: "call 0"}, cause: runtime.ErrDepth},
	{name: "recursion up to the limit", module: module{Funcs: []string{descend("call 0")}, Evaluate: "i32.const 1022 global.set 0 call 0"}},
	{name: "recursion past the limit", module: module{Funcs: []string{descend("call 0")}, Evaluate: "i32.const 1023 global.set 0 call 0"}, cause: runtime.ErrDepth},
	{name: "double recursion with no loop", module: module{Funcs: []string{descend("call 0 call 0")}, Evaluate: "i32.const 100 global.set 0 call 0"}, cause: runtime.ErrFuel},
	{name: "a tree of calls with no recursion", module: module{Funcs: tree(12), Evaluate: "call 0"}, cause: runtime.ErrFuel},
	{name: "a long chain of calls", module: module{Funcs: chain(1100), Evaluate: "call 0"}, cause: runtime.ErrDepth},
	{name: "every way out restores the depth", module: module{
		Funcs:    []string{"return call 0", "br 0 call 1", "i32.const 1 br_if 0 call 2", "block i32.const 5 br_table 1 0 1 end call 3"},
		Evaluate: times("2000", "call 0 call 1 call 2 call 3"),
	}},

	{name: "a loop pays for each turn", module: module{Evaluate: times("1000", "")}, fuel: 1000},
	{name: "straight code pays by length", module: module{Evaluate: strings.Repeat("nop ", 1000)}, fuel: 10},
	{name: "a branch does not skip the payment", fuel: 10, module: module{
		Evaluate: strings.Repeat("block br 0 "+strings.Repeat("nop ", 200)+"end "+strings.Repeat("nop ", 47), 20),
	}},
	{name: "filling pays by length", module: module{Evaluate: "i32.const 100 i32.const 0 i32.const 64000 memory.fill"}, fuel: 1000},
	{name: "copying without end", module: module{Evaluate: "loop i32.const 9 i32.const 8 i32.const 60000 memory.copy br 0 end"}, cause: runtime.ErrFuel},

	{name: "growing up to the limit", module: module{Evaluate: "i32.const 1023 memory.grow drop"}},
	{name: "growing without end", module: module{Evaluate: "loop i32.const 1 memory.grow drop br 0 end"}, cause: runtime.ErrMemory},
	{name: "growing by too much", module: module{Evaluate: "i32.const -1 memory.grow drop"}, cause: runtime.ErrMemory},
	{name: "unreachable", module: module{Evaluate: "unreachable"}, cause: runtime.ErrTrap},
	{name: "division by zero", module: module{Evaluate: "i32.const 1 i32.const 0 i32.div_u drop"}, cause: runtime.ErrTrap},
	{name: "load out of range", module: module{Evaluate: "i32.const 65534 i32.load drop"}, cause: runtime.ErrTrap},
	{name: "answer out of range", module: module{Evaluate: "i64.const 0xffff00000002 return"}, cause: runtime.ErrPointer},
	{name: "answer that wraps around", module: module{Evaluate: "i64.const -1 return"}, cause: runtime.ErrPointer},
	{name: "answer too long", module: module{Evaluate: "i32.const 1 memory.grow drop i64.const 70000 return"}, cause: runtime.ErrAnswer},
	{name: "input out of range", module: module{Alloc: "i32.const 0 local.get 0 i32.sub"}, cause: runtime.ErrPointer},

	{name: "sum of two NaNs", answer: "\x00\x00\x00\x00\x00\x00\xf8\x7f", module: module{
		Evaluate: "i32.const 0 i64.const 0x7ff4000000000001 f64.reinterpret_i64 i64.const -2 f64.reinterpret_i64 f64.add f64.store",
	}},
	{name: "root of a negative number", answer: "\x00\x00\xc0\x7f....", module: module{
		Evaluate: "i32.const 0 i32.const -1 f32.convert_i32_s f32.sqrt f32.store",
	}},

	{name: "globals and memory are restored", answer: "\x08\x00\x00\x00....", module: module{
		Init:     "i32.const 7 global.set 0",
		Evaluate: "global.get 0 i32.const 1 i32.add global.set 0 i32.const 0 global.get 0 i32.store",
	}},
	{name: "growth is undone", answer: "\x03\x00\x00\x00....", module: module{
		Init:     "i32.const 2 memory.grow drop",
		Evaluate: "i32.const 0 i32.const 1 memory.grow i32.store",
	}},

	{name: "the clock is fixed", answer: "\x00\x00\x43\x52\xcf\x4c\x23\x0d", module: module{
		Imports: []string{"clock_time_get i32 i64 i32"}, Evaluate: "i32.const 0 i64.const 0 i32.const 0 call 0 drop",
	}},
	{name: "there are no files", answer: "\x08\x00\x00\x00....", module: module{
		Imports: []string{"fd_close i32"}, Evaluate: "i32.const 0 i32.const 3 call 0 i32.store",
	}},
	{name: "any WASI name links", answer: "\x34\x00\x00\x00....", module: module{
		Imports: []string{"proc_raise i32"}, Evaluate: "i32.const 0 i32.const 3 call 0 i32.store",
	}},
	{name: "WASI checks pointers", answer: "\x15\x00\x00\x00....", module: module{
		Imports: []string{"random_get i32 i32"}, Evaluate: "i32.const 0 i32.const -4 i32.const 8 call 0 i32.store",
	}},
	{name: "exit", cause: runtime.ErrExit, module: module{Imports: []string{"proc_exit i32"}, Evaluate: "i32.const 0 call 0"}},
	{name: "WASI calls without end", cause: runtime.ErrFuel, module: module{Imports: []string{"sched_yield"}, Evaluate: "loop call 0 drop br 0 end"}},
	{name: "randomness without end", cause: runtime.ErrFuel, module: module{
		Imports: []string{"random_get i32 i32"}, Evaluate: "loop i32.const 0 i32.const 65536 call 0 drop br 0 end",
	}},
}

// descend returns code that runs body, unless it is as deep as global 0 says.
func descend(body string) string {
	return "global.get 0 if global.get 0 i32.const 1 i32.sub global.set 0 " + body +
		" global.get 0 i32.const 1 i32.add global.set 0 end"
}

// chain returns n functions, each of which calls the next.
func chain(n int) []string {
	funcs := make([]string, n)
	for i := range n - 1 {
		funcs[i] = fmt.Sprintf("call %d ", i+1)
	}
	return funcs
}

// tree is like chain, but each function calls the next ten times.
func tree(n int) []string {
	funcs := chain(n)
	for i := range funcs {
		funcs[i] = strings.Repeat(funcs[i], 10)
	}
	return funcs
}

func times(n, body string) string {
	return "i32.const " + n + " local.set 2 loop " + body + " local.get 2 i32.const 1 i32.sub local.tee 2 br_if 0 end"
}

// Sandbox runs small hooks that each meet one limit or guarantee.
func Sandbox(t *testing.T, engines Engines) {
	const untouched = "........"
	for _, c := range sandboxCases {
		t.Run(c.name, func(t *testing.T) {
			m := c.module
			m.Data = untouched
			m.Evaluate = "local.get 1 if " + m.Evaluate + " end" + m.ReturnData()
			g := engines.Load(t, runtime.LoadHook, m.Bytes())
			if c.cause != nil {
				g.expect(t, "go", "", c.cause)
			}
			for i := 0; c.cause == nil && i < 3; i++ {
				if got := g.expect(t, "go", cmp.Or(c.answer, untouched), nil); c.fuel != 0 && got.Fuel != c.fuel {
					t.Errorf("spent %d fuel, want %d", got.Fuel, c.fuel)
				}
			}
			g.expect(t, "", untouched, nil)
		})
	}
	t.Run("loop while starting", func(t *testing.T) {
		engines.Load(t, runtime.LoadHook, module{Init: "loop br 0 end"}.Bytes()).expect(t, "", "", runtime.ErrFuel)
	})
}
