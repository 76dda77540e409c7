package wasm

import (
	"context"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

const (
	testFuel  = 5000
	testPages = 4
)

// seeds returns choices for [generate], the same each time.
func seeds(n int) [][]byte {
	random := rand.NewChaCha8([32]byte{})
	all := make([][]byte, n)
	for i := range all {
		all[i] = make([]byte, 50<<(i%6))
		_, _ = random.Read(all[i])
	}
	return all
}

// meterABI meters a module, or returns nil if it lacks the functions to call.
func meterABI(m *Scanned) (*Metered, error) {
	how := Metering{MaxPages: testPages}
	for i, e := range m.Exports {
		switch {
		case e.Func == nil:
		case e.Name == "alloc" && e.Func.String() == "(i32) -> i32":
			how.Alloc = &m.Exports[i]
		case e.Name == "evaluate" && e.Func.String() == "(i32, i32) -> i64":
			how.Evaluate = &m.Exports[i]
		}
	}
	if how.Alloc == nil || how.Evaluate == nil {
		return nil, nil
	}
	return m.Meter(how)
}

func newRuntime(t *testing.T, config wazero.RuntimeConfig) wazero.Runtime {
	r := wazero.NewRuntimeWithConfig(t.Context(), config)
	t.Cleanup(func() { r.Close(context.Background()) })
	return r
}

func instantiate(t *testing.T, config wazero.RuntimeConfig, binary []byte) api.Module {
	t.Helper()
	m, err := newRuntime(t, config).InstantiateWithConfig(t.Context(), binary, wazero.NewModuleConfig().WithStartFunctions())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func memoryOf(m api.Module) []byte {
	b, _ := m.Memory().Read(0, m.Memory().Size())
	return b
}

// An outcome is all that calling alloc and then evaluate leaves.
type outcome struct {
	results [2]uint64
	trap    string
	memory  uint32 // its checksum
	globals [stepsGlobal + 1]uint64
}

// call calls alloc and evaluate, each with its arguments, until one traps.
func call(t *testing.T, m api.Module, alloc ...uint64) (o outcome) {
	for i, name := range []string{"alloc", "evaluate"} {
		results, err := m.ExportedFunction(name).Call(t.Context(), [][]uint64{alloc, {1, 2}}[i]...)
		if err != nil {
			o.trap, _, _ = strings.Cut(err.Error(), "\n")
			break
		}
		o.results[i] = results[0]
	}
	o.results[0] = uint64(uint32(o.results[0]))
	o.memory = crc32.ChecksumIEEE(memoryOf(m))
	return o
}

// A run is the outcome of a metered module, with its counters.
type run struct {
	outcome
	fuel, depth int64
}

func (r run) hitLimit() bool { return r.fuel < 0 || r.depth < 0 }

// runMetered runs a module on the interpreter and the compiler, which must agree.
func runMetered(t *testing.T, m *Scanned, metered *Metered) run {
	t.Helper()
	var runs []run
	for _, config := range []wazero.RuntimeConfig{wazero.NewRuntimeConfigInterpreter(), wazero.NewRuntimeConfig()} {
		in := instantiate(t, config, metered.Binary)
		for _, s := range m.Data {
			copy(memoryOf(in)[s.Offset:], s.Bytes)
		}
		get := func(register int) uint64 {
			results, err := in.ExportedFunction(EntryGet.String()).Call(t.Context(), uint64(register), 0)
			if err != nil {
				t.Fatal(err)
			}
			return results[0]
		}
		r := run{call(t, in, testFuel, 7), int64(get(RegisterFuel)), int64(get(RegisterDepth))}
		for i := range min(metered.Registers-2, len(r.globals)) {
			r.globals[i] = get(2 + i)
		}
		runs = append(runs, r)
	}
	if runs[0] != runs[1] {
		t.Fatalf("the engines differ:\ninterpreted %+v\ncompiled    %+v", runs[0], runs[1])
	}
	return runs[0]
}

func runUnmetered(t *testing.T, binary []byte) outcome {
	in := instantiate(t, wazero.NewRuntimeConfigInterpreter(), binary)
	o := call(t, in, 7)
	for i, name := range []string{"i32", "i64", "f32", "f64", "steps"} {
		if o.globals[i] = in.ExportedGlobal(name).Get(); strings.HasSuffix(name, "32") {
			o.globals[i] = uint64(uint32(o.globals[i]))
		}
	}
	return o
}

// checkGenerated checks that a valid module is admitted, pays for its work, and
// within the limits does just what it does unmetered.
func checkGenerated(t *testing.T, choices []byte) run {
	m, err := Scan(generate(choices, false))
	if err != nil {
		t.Fatal(err)
	}
	metered, err := meterABI(m)
	if err != nil {
		t.Fatal(err)
	}
	got := runMetered(t, m, metered)
	// A step is at least four instructions. A unit of fuel pays for a stride on the
	// way into a call, one on the way out, and the start of each callee below.
	const stepsPerUnit = (2*stride + unbounded*callCost) / 4
	if steps, spent := int64(got.globals[stepsGlobal]), testFuel-got.fuel; steps > stepsPerUnit*(spent+2) {
		t.Errorf("%d steps ran on %d units of fuel", steps, spent)
	}
	if got.trap == "" && (got.hitLimit() || got.depth != MaxDepth) {
		t.Errorf("the call returned with %d of fuel and %d of depth", got.fuel, got.depth)
	}
	if !got.hitLimit() {
		if want := runUnmetered(t, generate(choices, true)); got.outcome != want {
			t.Errorf("metering changed the outcome:\ngot  %+v\nwant %+v", got.outcome, want)
		}
	}
	return got
}

func TestGeneratedModulesEndInEveryWay(t *testing.T) {
	var runs []run
	for _, choices := range seeds(300) {
		runs = append(runs, checkGenerated(t, choices))
	}
	for name, ends := range map[string]func(run) bool{
		"returns":            func(r run) bool { return r.trap == "" && r.fuel < testFuel },
		"traps":              func(r run) bool { return r.trap != "" && !r.hitLimit() },
		"runs out of fuel":   func(r run) bool { return r.fuel < 0 },
		"runs out of depth":  func(r run) bool { return r.depth == -1 },
		"runs out of memory": func(r run) bool { return r.depth == OutOfMemory },
	} {
		if !slices.ContainsFunc(runs, ends) {
			t.Error("no module", name)
		}
	}
}

func FuzzMeter(f *testing.F) {
	for _, choices := range seeds(12) {
		f.Add(choices)
	}
	f.Fuzz(func(t *testing.T, choices []byte) { checkGenerated(t, choices[:min(len(choices), 2000)]) })
}
