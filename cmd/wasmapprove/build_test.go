package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// threeWordRules returns n prefix rules, each with a justification of its own.
func threeWordRules(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `prefix_rule(["tool%d", "sub%d", "--flag%d"], "prompt", justification = "See item %[3]d of the team's handbook.")`+"\n", i/20, i%20, i)
	}
	return b.String()
}

// buildBundle builds sources in dir, and returns the path of the bundle.
func buildBundle(t *testing.T, dir string, sources ...string) string {
	t.Helper()
	if got := runIn(t, dir, "wasmapprove", append([]string{"build", "-o", "out.wasm"}, sources...)...); got.status != 0 {
		t.Fatalf("build: %+v", got)
	}
	return filepath.Join(dir, "out.wasm")
}

func TestBundleSize(t *testing.T) {
	t.Parallel()
	for rules, most := range map[int]int64{10: 24_000, 10_000: 1_000_000} {
		dir := t.TempDir()
		writeTestFile(t, filepath.Join(dir, "x.rules"), threeWordRules(rules))
		info, err := os.Stat(buildBundle(t, dir, "x.rules"))
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%d rules take %d bytes", rules, info.Size())
		if info.Size() > most {
			t.Errorf("want at most %d", most)
		}
	}
}

func TestProcessesRaceOnAnEmptyCache(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeTestFile(t, filepath.Join(dir, "x.rules"), threeWordRules(50))
	var all sync.WaitGroup
	for i := range 50 {
		all.Go(func() {
			got := runIn(t, dir, "wasmapprove", "check", "--rules", "x.rules", "--json", fmt.Sprintf("tool%d sub%d --flag%d", i/20, i%20, i))
			if got.status != 0 || got.stderr != "" || !strings.Contains(got.stdout, fmt.Sprintf(`"source":"x.rules:%d"`, i+1)) {
				t.Errorf("process %d: %+v", i, got)
			}
		})
	}
	all.Wait()
	if entries, err := os.ReadDir(filepath.Join(dir, "cache/wasmapprove/rules")); len(entries) != 1 {
		t.Errorf("the cache holds %v, %v", entries, err)
	}
}
