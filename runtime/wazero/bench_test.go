package wazero_test

import (
	"fmt"
	"testing"

	plain "github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/guest/guesttest"
	"github.com/wasmapprove/wasmapprove/internal/conformance"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

type loader = func(runtime.Engine, []byte) (*runtime.Module, error)

// fresh returns a benchmark of all that a new process does for one call.
func fresh(load loader, e runtime.Engine, binary, input []byte) func(*testing.B) {
	return func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			m, err := load(e, binary)
			if err != nil {
				b.Fatal(err)
			}
			if _, err := m.Call(nil, input); err != nil {
				b.Fatal(err)
			}
			m.Close()
		}
	}
}

func warm(load loader, e runtime.Engine, binary, input []byte) func(*testing.B) {
	return func(b *testing.B) {
		m := conformance.Engines{"": e}.Load(b, load, binary)[""]
		buf, fuel, err := m.Measure(nil, input)
		b.ReportAllocs()
		for b.Loop() && err == nil {
			buf, err = m.Call(buf[:0], input)
		}
		if b.ReportMetric(float64(fuel), "fuel/op"); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRules(b *testing.B) {
	input := guesttest.Script(b, "tool7 run now").Facts.AppendJSON(nil)
	for _, n := range []int{10, 1000, 10_000} {
		text := fmt.Appendf(nil, "for i in range(%d): prefix_rule(['tool%%d' %% i, 'run', 'now'], justification = 'Because of %%d.' %% i)", n)
		binary := conformance.RuleModule(b, compile.Source{Name: "bench.rules", Text: text})
		b.Run(fmt.Sprintf("%d/start", n), fresh(runtime.Load, wazero.New(), binary, input))
		b.Run(fmt.Sprintf("%d/compile", n), fresh(runtime.Load, wazero.Compiler(), binary, input))
		b.Run(fmt.Sprintf("%d/interpreted", n), warm(runtime.Load, wazero.Interpreter(), binary, input))
		b.Run(fmt.Sprintf("%d/compiled", n), warm(runtime.Load, wazero.Compiler(), binary, input))
	}
}

func BenchmarkGoHook(b *testing.B) {
	dir, binary := b.TempDir(), conformance.BuildHook(b, "examples/hooks/tickets")
	if err := wazero.Precompile(dir, binary); err != nil {
		b.Fatal(err)
	}
	input := guesttest.Script(b, `git commit -m "Fix rounding"`).AppendJSON(nil)
	b.Run("start/uncached", fresh(runtime.LoadHook, wazero.New(), binary, input))
	b.Run("start/cached", fresh(runtime.LoadHook, wazero.NewCached(dir), binary, input))
	b.Run("warm", warm(runtime.LoadHook, wazero.NewCached(dir), binary, input))
	b.Run("fresh instance", freshInstance(binary, input))
}

// freshInstance returns a benchmark of the usual way to isolate calls: wazero and
// its WASI as they come, compiled once, and a new instance for each call.
func freshInstance(binary, input []byte) func(*testing.B) {
	return func(b *testing.B) {
		must := func(err error) {
			if err != nil {
				b.Fatal(err)
			}
		}
		ctx := b.Context()
		r := plain.NewRuntime(ctx)
		defer r.Close(ctx)
		wasi_snapshot_preview1.MustInstantiate(ctx, r)
		code, err := r.CompileModule(ctx, binary)
		must(err)
		for b.Loop() {
			m, err := r.InstantiateModule(ctx, code, plain.NewModuleConfig().WithStartFunctions("_initialize"))
			must(err)
			at, err := m.ExportedFunction(abi.ExportAlloc).Call(ctx, uint64(len(input)))
			must(err)
			m.Memory().Write(uint32(at[0]), input)
			_, err = m.ExportedFunction(abi.ExportEvaluate).Call(ctx, at[0], uint64(len(input)))
			must(err)
			must(m.Close(ctx))
		}
	}
}
