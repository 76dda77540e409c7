package sources

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/wasmapprove/wasmapprove/internal/wasm/wasmtest"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

func writeHook(t *testing.T, answer string) {
	write(t, "x.rules", `hook("h", module = "h.wasm")`, "h.wasm", string(wasmtest.Answering(answer)))
}

func TestHooksArePrecompiled(t *testing.T) {
	t.Chdir(t.TempDir())
	l := Loader{Cache: "cache", Native: "native"}
	writeHook(t, "{}")
	must(l.Load(t.Context(), "x.rules"))
	if entries := must(filepath.Glob("native/*/checksum")); len(entries) != 1 {
		t.Errorf("the native code is in %q", entries)
	}
	native := func() bool { return reflect.TypeOf(l.Engine()) == reflect.TypeOf(wazero.NewCached("")) }
	if !native() {
		t.Error("the user's hook does not use the native code")
	}
	if runtime.GOOS != "windows" && (os.Chmod("native", 0o777) != nil || native()) {
		t.Error("a hook runs code that anyone can write")
	}
}

func TestCacheFollowsHookModules(t *testing.T) {
	t.Chdir(t.TempDir())
	l := Loader{Cache: "cache"}
	writeHook(t, "first")
	must(l.Load(t.Context(), "x.rules"))
	if !hits(t, l, "x.rules") {
		t.Error("an unchanged module is a miss")
	}
	if writeHook(t, "other"); hits(t, l, "x.rules") {
		t.Error("a changed module is a hit")
	}
	writeHook(t, "first")
	s := l.slot(must(Read("x.rules")))
	if write(t, filepath.Join(s.Cache, s.name), string(bytes.Replace(s.read(), []byte("first"), []byte("worst"), 1))); hits(t, l, "x.rules") {
		t.Error("a module that is damaged in the cache is a hit")
	}
}

func TestNativeCodeOfUnusedHooksIsDropped(t *testing.T) {
	t.Chdir(t.TempDir())
	l := Loader{Cache: "cache", Native: "native"}
	writeHook(t, "{}")
	b := must(l.Load(t.Context(), "x.rules"))
	entries := must(filepath.Glob("native/*"))
	for i := range maxNative {
		entries = append(entries, fmt.Sprintf("native/%064d", i))
	}
	for i, entry := range entries { // the real one is the oldest, until it is used
		if err := errors.Join(os.MkdirAll(entry+"/code", 0o700), os.Chtimes(entry, time.Time{}, time.Unix(int64(i+1), 0))); err != nil {
			t.Fatal(err)
		}
	}
	l.Precompile(t.Context(), b)
	if left := must(filepath.Glob("native/*")); len(left) != maxNative || !slices.Contains(left, entries[0]) || slices.Contains(left, entries[1]) {
		t.Errorf("%q is left", left)
	}
}
