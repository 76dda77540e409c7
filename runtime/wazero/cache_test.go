package wazero

import (
	"errors"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"sync"
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/wasm/wasmtest"
	"github.com/wasmapprove/wasmapprove/runtime"
)

// watched is an engine that notes what another does with a program.
type watched struct {
	runtime.Engine
	program     *runtime.Program
	provisional runtime.Provisional
}

func (w *watched) Compile(p *runtime.Program) (runtime.Code, error) {
	c, err := w.Engine.Compile(p)
	w.program = p
	w.provisional, _ = c.(runtime.Provisional)
	return c, err
}

var hook = wasmtest.Answering("{}")

// call runs a hook that answers {} once.
func call(t *testing.T, e runtime.Engine, hook []byte) *watched {
	t.Helper()
	w := &watched{Engine: e}
	m, err := runtime.LoadHook(w, hook)
	if err != nil {
		t.Error(err)
		return w
	}
	defer m.Close()
	if answer, err := m.Call(nil, nil); string(answer) != "{}" || err != nil {
		t.Errorf("got %q, %v", answer, err)
	}
	return w
}

// precompiled returns a cache with the hook in it, its entry and wazero's file.
func precompiled(t *testing.T) (dir string, e entry, file string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "native")
	if err := Precompile(dir, hook); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*"))
	if len(files) != 1 {
		t.Fatalf("the cache has %q", files)
	}
	return dir, entry(filepath.Dir(filepath.Dir(files[0]))), files[0]
}

func TestPrecompiledCodeIsUsed(t *testing.T) {
	dir, _, file := precompiled(t)
	before, _ := os.Stat(file)
	if call(t, NewCached(dir), hook).provisional != nil {
		t.Error("the hook was interpreted")
	}
	if after, _ := os.Stat(file); !os.SameFile(before, after) {
		t.Error("the entry was built again")
	}
}

func TestDamagedEntryIsRebuilt(t *testing.T) {
	flip := func(at func(size int) int) func([]byte) []byte {
		return func(b []byte) []byte {
			b[at(len(b))] ^= 0x40
			return b
		}
	}
	for name, damage := range map[string]func([]byte) []byte{
		"empty":     func([]byte) []byte { return nil },
		"truncated": func(b []byte) []byte { return b[:len(b)/2] },
		"header":    flip(func(int) int { return 20 }),
		"middle":    flip(func(size int) int { return size / 2 }),
	} {
		for _, ours := range []bool{false, true} {
			dir, e, file := precompiled(t)
			if ours {
				file = filepath.Join(string(e), checksumFile)
			}
			data, _ := os.ReadFile(file)
			if err := os.WriteFile(file, damage(data), 0o600); err != nil || e.intact() {
				t.Fatalf("%s: the damage is not seen: %v", name, err)
			}
			if call(t, NewCached(dir), hook); !e.intact() {
				t.Errorf("%s: the entry is not rebuilt", name)
			}
		}
	}
}

func TestCacheIsOptional(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"", t.TempDir(), filepath.Join(file, "native")} {
		if call(t, NewCached(dir), hook).provisional == nil {
			t.Errorf("%s: a hook that is not cached was compiled at once", dir)
		}
		if err := Precompile(dir, hook); err != nil {
			t.Error(err)
		}
		call(t, NewCached(dir), hook)
	}
}

func TestEntryIsAsReadableAsItsDirectory(t *testing.T) {
	for mode, want := range map[os.FileMode]os.FileMode{0o700: 0o600, 0o750: 0o640, 0o777: 0o644} {
		dir := t.TempDir()
		if err := errors.Join(os.Chmod(dir, mode), Precompile(dir, hook)); err != nil {
			t.Fatal(err)
		}
		files, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*"))
		if info, err := os.Stat(files[0]); err != nil || info.Mode() != want && goruntime.GOOS != "windows" {
			t.Errorf("in a directory of mode %v, the file is %v, %v", mode, info.Mode(), err)
		}
	}
}

func TestRacingBuildsLeaveOneEntry(t *testing.T) {
	dir := t.TempDir()
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { call(t, cached{dir: dir, eager: true, uncached: new(tiered)}, hook) })
	}
	wg.Wait()
	if entries, _ := filepath.Glob(filepath.Join(dir, "*")); len(entries) != 1 || !entry(entries[0]).intact() {
		t.Errorf("the cache has %q", entries)
	}
}

func TestTangledCodeIsNeverCompiled(t *testing.T) {
	for name, code := range map[string]string{
		"loops":  strings.Repeat("loop ", 10_000) + strings.Repeat("end ", 10_000),
		"loads":  "i32.const 0 " + strings.Repeat("i32.load ", 100_000) + "drop",
		"blocks": strings.Repeat("block ", 19_000) + strings.Repeat("end ", 19_000),
	} {
		tangled := wasmtest.Module{Funcs: []string{code}, Data: "{}"}.Bytes()
		dir := t.TempDir()
		w := call(t, cached{dir: dir, eager: true, uncached: new(tiered)}, tangled)
		if entries, _ := os.ReadDir(dir); len(entries) > 0 || w.provisional.BreakEven() < 1<<62 {
			t.Errorf("%s: code with a tangle of %d would be compiled", name, w.program.Tangle)
		}
		call(t, Compiler(), tangled)
	}
}

func TestRuleModuleIsCompiledOnItsSecondLoad(t *testing.T) {
	dir := t.TempDir()
	for load, wantInterpreted := range []bool{true, false, false} {
		w := &watched{Engine: NewCached(dir)}
		m, err := runtime.Load(w, hook)
		if err != nil {
			t.Fatal(err)
		}
		answer, err := m.Call(nil, nil)
		files, _ := filepath.Glob(filepath.Join(dir, "*", checksumFile))
		if string(answer) != "{}" || (w.provisional != nil) != wantInterpreted || len(files) != min(load, 1) {
			t.Errorf("load %d: answer %q, %v; interpreted %v; entries %q", load, answer, err, w.provisional != nil, files)
		}
		m.Close()
	}
}

func TestCachedCodeOutlivesItsFirstModule(t *testing.T) {
	dir := t.TempDir()
	load := func(e runtime.Engine) (interpreted bool) {
		w := &watched{Engine: e}
		m, err := runtime.Load(w, hook)
		if err != nil {
			t.Fatal(err)
		}
		defer m.Close()
		if answer, err := m.Call(nil, nil); string(answer) != "{}" {
			t.Errorf("got %q, %v", answer, err)
		}
		return w.provisional != nil
	}
	load(NewCached(dir))
	engine := NewCached(dir)
	load(engine)
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if load(engine) {
		t.Error("the same code is interpreted again")
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the engine went back to its directory")
	}
}
