package sources

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	mainRules = `load("_tools.rules", "TOOL")` + "\nprefix_rule([TOOL])\n"
	oneTool   = `TOOL = "ls"`
	otherTool = `TOOL = "rm"`
)

// hits reports whether l has a source's bundle without compiling.
func hits(t *testing.T, l Loader, name string) bool {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, err := l.Load(stopped, name)
	return err == nil
}

func TestCacheFollowsContent(t *testing.T) {
	t.Chdir(t.TempDir())
	l := Loader{Cache: "cache"}
	write(t, "a/x.rules", mainRules, "a/_tools.rules", oneTool)
	write(t, "same/x.rules", mainRules, "same/_tools.rules", oneTool)
	write(t, "helper/x.rules", mainRules, "helper/_tools.rules", otherTool)
	write(t, "main/x.rules", mainRules+"#", "main/_tools.rules", oneTool)
	write(t, "alone/x.rules", mainRules)
	first := must(l.Load(t.Context(), "a"))
	for dir, want := range map[string]bool{"a": true, "same": true, "helper": false, "main": false, "alone": false} {
		if hits(t, l, dir) != want {
			t.Errorf("%s: hit is %v", dir, !want)
		}
	}
	if must(l.Load(t.Context(), "helper")).Digest == first.Digest {
		t.Error("a changed helper gave the same bundle")
	}
}

func TestCacheDoesNotBelieveDamage(t *testing.T) {
	t.Chdir(t.TempDir())
	l := Loader{Cache: "cache"}
	write(t, "x.rules", mainRules, "_tools.rules", oneTool, "y.rules", `prefix_rule(["rm"])`)
	want := must(l.Load(t.Context(), "x.rules"))
	must(l.Load(t.Context(), "y.rules"))
	x, y := slotOf(l, "x.rules"), slotOf(l, "y.rules")

	good := x.read()
	damaged := [][]byte{nil, good[:len(good)/2], append(bytes.Clone(good), 0), y.read()}
	for i := 0; i < len(good); i += 1 + i/100 {
		flipped := bytes.Clone(good)
		flipped[i] ^= 1
		damaged = append(damaged, flipped)
	}
	for i, data := range damaged {
		if write(t, filepath.Join(l.Cache, x.name), string(data)); x.get() != nil {
			t.Fatalf("damage %d went unnoticed", i)
		}
	}
	if must(l.Load(t.Context(), "x.rules")).Digest != want.Digest || !hits(t, l, "x.rules") {
		t.Error("the entry was not rebuilt")
	}
}

func TestCacheIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no permission bits")
	}
	t.Chdir(t.TempDir())
	l := Loader{Cache: "cache"}
	write(t, "x.rules", `prefix_rule(["ls"])`)
	must(l.Load(t.Context(), "x.rules"))
	entry := filepath.Join(l.Cache, slotOf(l, "x.rules").name)
	for _, path := range []string{l.Cache, entry} {
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
	if err := os.Chmod(entry, 0o666); err != nil || hits(t, l, "x.rules") {
		t.Errorf("an entry that anyone can write was used (%v)", err)
	}
}

func TestTrimKeepsTheNewest(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "not ours"), "")
	for i := range 5 {
		path := filepath.Join(dir, fmt.Sprintf("%064d", i)+strings.Repeat(".tmp", i%2))
		write(t, path, "0123456789")
		if err := os.Chtimes(path, time.Time{}, time.Unix(int64(1000+i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		entries int
		size    int64
		want    []string
	}{
		{3, 100, []string{"2", "3.tmp", "4", "not ours"}},
		{3, 19, []string{"4", "not ours"}},
	} {
		trim(dir, c.entries, c.size)
		var got []string
		for _, e := range must(os.ReadDir(dir)) {
			got = append(got, strings.TrimLeft(e.Name(), "0"))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
