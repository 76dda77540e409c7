package runtime_test

import (
	"errors"
	"fmt"
	"math"
	goruntime "runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/internal/wasm/wasmtest"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// echo answers with its input, after one turn of a loop for each byte.
var echo = module{
	Alloc: "local.get 0 i32.const 16 i32.shr_u memory.grow drop i32.const 0",
	Evaluate: `local.get 1 local.tee 2 if loop local.get 2 i32.const 1 i32.sub local.tee 2 br_if 0 end end
		local.get 1 i64.extend_i32_u`,
}.Bytes()

func load(t testing.TB, load func(runtime.Engine, []byte) (*runtime.Module, error), e runtime.Engine, binary []byte) *runtime.Module {
	t.Helper()
	m, err := load(e, binary)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

func expect(t testing.TB, m *runtime.Module, input, want string) {
	t.Helper()
	if got, err := m.Call([]byte(">"), []byte(input)); err != nil || string(got) != ">"+want {
		t.Errorf("Call(%.20q) = %.20q, %v; want %.20q", input, got, err, ">"+want)
	}
}

// A spy is an engine that counts what happens. Its code is provisional at first.
type spy struct {
	breakEven                   int64
	broken                      bool // it cannot optimize
	optimized, made, open, code atomic.Int32
}

func (s *spy) Compile(p *runtime.Program) (runtime.Code, error) {
	c, err := s.wrap(wazero.Interpreter().Compile(p))
	return spyProvisional{c, p}, err
}

func (s *spy) wrap(c runtime.Code, err error) (spyCode, error) {
	s.code.Add(1)
	return spyCode{c, s}, err
}

type spyCode struct {
	runtime.Code
	*spy
}

func (c spyCode) Instantiate(h runtime.Host) (runtime.Instance, error) {
	c.made.Add(1)
	c.open.Add(1)
	in, err := c.Code.Instantiate(h)
	return spyInstance{in, c.spy}, err
}

func (c spyCode) Close() error {
	c.code.Add(-1)
	return c.Code.Close()
}

type spyProvisional struct {
	spyCode
	program *runtime.Program
}

func (c spyProvisional) BreakEven() int64 { return c.breakEven }

func (c spyProvisional) Optimize() (runtime.Code, error) {
	if c.optimized.Add(1); c.broken {
		return nil, errors.New("no executable memory")
	}
	return c.wrap(wazero.Compiler().Compile(c.program))
}

type spyInstance struct {
	runtime.Instance
	*spy
}

func (in spyInstance) Close() error {
	in.open.Add(-1)
	return in.Instance.Close()
}

func TestOptimizesOnceItPays(t *testing.T) {
	for _, broken := range []bool{false, true} {
		s := &spy{breakEven: 1000, broken: broken}
		m := load(t, runtime.Load, s, echo)
		input := strings.Repeat("x", 100)
		for i := range 20 {
			answer, fuel, err := m.Measure(nil, []byte(input))
			if string(answer) != input || fuel != 100 || err != nil {
				t.Errorf("call %d: %q, %d, %v", i, answer, fuel, err)
			}
			if got := s.optimized.Load(); i < 5 && got != 0 || i > 10 && got != 1 {
				t.Errorf("call %d: optimized %d times", i, got)
			}
		}
	}
}

func TestLargeInputIsNotInterpreted(t *testing.T) {
	s := &spy{breakEven: 1000}
	input := strings.Repeat("x", 1000)
	expect(t, load(t, runtime.Load, s, echo), input, input)
	if s.optimized.Load() != 1 || s.made.Load() != 1 {
		t.Errorf("optimized %d times, with %d instances", s.optimized.Load(), s.made.Load())
	}
}

func TestLongCallStartsOverOnBetterCode(t *testing.T) {
	s := &spy{breakEven: 1000}
	binary := module{Data: "ok", Evaluate: "i32.const 5000 local.set 2 loop local.get 2 i32.const 1 i32.sub local.tee 2 br_if 0 end i64.const 2"}.Bytes()
	answer, fuel, err := load(t, runtime.Load, s, binary).Measure(nil, nil)
	if string(answer) != "ok" || fuel != 5000 || err != nil || s.optimized.Load() != 1 {
		t.Errorf("got %q, %d, %v, optimized %d times", answer, fuel, err, s.optimized.Load())
	}
}

// largeModule has 64 MiB of memory, and grows by a quarter in a call.
func largeModule() []byte {
	var b wasm.Builder
	b.ExportMemory(abi.ExportMemory)
	b.Export(abi.ExportVersion, wasm.Void, func(*wasm.Func) {})
	b.Export(abi.ExportAlloc, wasm.I32, func(f *wasm.Func, _ wasm.Var) { f.Return(wasm.MemoryGrow(wasm.MemorySize().Div(4))) })
	b.Export(abi.ExportEvaluate, wasm.I64, func(f *wasm.Func, _, n wasm.Var) { f.Return(n.Extend()) })
	return b.Encode(nil, 64<<20)
}

func TestWhichInstancesAreKept(t *testing.T) {
	grow := func(pages int) []byte {
		return module{Evaluate: fmt.Sprintf("i32.const %d memory.grow drop i64.const 0", pages)}.Bytes()
	}
	for _, c := range []struct {
		name   string
		load   func(runtime.Engine, []byte) (*runtime.Module, error)
		binary []byte
		kept   int32
	}{
		{"rules that grew a little", runtime.Load, grow(10), 1},
		{"rules that grew large", runtime.Load, grow(200), 0},
		{"large rules that grew in proportion", runtime.Load, largeModule(), 1},
		{"rules that trapped", runtime.Load, module{Evaluate: "unreachable"}.Bytes(), 0},
		{"a hook", runtime.LoadHook, grow(0), 1},
		{"a hook that grew", runtime.LoadHook, grow(1), 0},
		{"a hook that failed to start", runtime.LoadHook, module{Init: "unreachable"}.Bytes(), 0},
	} {
		s := &spy{breakEven: math.MaxInt64}
		_, err := load(t, c.load, s, c.binary).Call(nil, nil)
		if got := s.open.Load(); got != c.kept {
			t.Errorf("%s: %d instances are kept (call: %v), want %d", c.name, got, err, c.kept)
		}
	}
}

func TestConcurrentCallsThroughOptimizeAndClose(t *testing.T) {
	s := &spy{breakEven: 2000}
	m := load(t, runtime.Load, s, echo)
	var running, busy sync.WaitGroup
	for g := range 32 {
		busy.Add(1)
		running.Go(func() {
			for i := 0; ; i++ {
				if i == 200 {
					busy.Done()
				}
				input := fmt.Sprint(g, " ", i)
				answer, err := m.Call(nil, []byte(input))
				if i >= 200 && errors.Is(err, runtime.ErrClosed) {
					return
				}
				if err != nil || string(answer) != input {
					t.Errorf("Call(%q) = %q, %v", input, answer, err)
				}
				goruntime.Gosched()
			}
		})
	}
	busy.Wait()
	if err := m.Close(); err != nil {
		t.Error(err)
	}
	running.Wait()
	if s.optimized.Load() != 1 || s.open.Load() != 0 || s.code.Load() != 0 {
		t.Errorf("optimized %d times; %d instances and %d codes are open", s.optimized.Load(), s.open.Load(), s.code.Load())
	}
}

func TestClosedBeforeOptimizing(t *testing.T) {
	s := new(spy)
	m := load(t, runtime.Load, s, echo)
	m.Close()
	if _, err := m.Call(nil, nil); !errors.Is(err, runtime.ErrClosed) || s.code.Load() != 0 {
		t.Errorf("got %v, with %d codes open", err, s.code.Load())
	}
}

func TestStderrIsCappedAndQuoted(t *testing.T) {
	m := load(t, runtime.LoadHook, wazero.New(), module{
		Imports:  []string{"fd_write i32 i32 i32 i32"},
		Data:     "\x08\x00\x00\x00\x00\xf0\x00\x00\x1b[2J", // one buffer, of 60 KiB at 8
		Evaluate: strings.Repeat("i32.const 2 i32.const 0 i32.const 1 i32.const 65000 call 0 drop ", 2) + "unreachable",
	}.Bytes())
	_, err := m.Call(nil, nil)
	f, ok := errors.AsType[*runtime.Failure](err)
	if !ok || len(f.Stderr) != 1024 || !strings.HasPrefix(err.Error(), `trapped (unreachable); stderr: "\x1b[2J`) {
		t.Errorf("got %.100v", err)
	}
}

func TestCallAllocatesNothing(t *testing.T) {
	m := load(t, runtime.Load, wazero.New(), echo)
	input, buf := make([]byte, 100), make([]byte, 100)
	call := func() {
		if _, err := m.Call(buf[:0], input); err != nil {
			t.Fatal(err)
		}
	}
	for range 1000 {
		call()
	}
	if n := testing.AllocsPerRun(100, call); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// BenchmarkCall measures all that a call costs besides the module's own work.
func BenchmarkCall(b *testing.B) {
	m := load(b, runtime.Load, wazero.Compiler(), wasmtest.Answering(`{"hits":[[0,1,3]]}`))
	input := make([]byte, 200)
	b.ReportAllocs()
	b.RunParallel(func(pb *testing.PB) {
		buf := make([]byte, 0, 256)
		for pb.Next() {
			if _, err := m.Call(buf, input); err != nil {
				b.Error(err)
			}
		}
	})
}
