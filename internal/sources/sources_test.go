package sources

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/compile"
)

func TestMain(m *testing.M) {
	ServeChild()
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// write makes files from pairs of a path and a text.
func write(t *testing.T, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(pair[0]), 0o700), os.WriteFile(pair[0], []byte(pair[1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func slotOf(l Loader, names ...string) *slot { return l.slot(must(Read(names...))) }

func TestSlotIsNamedByContent(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a/x.rules", "#1", "a/y.rules", "#2", "b/x.rules", "#1", "b/y.rules", "#2", "c/x.rules", "#", "c/y.rules", "1#2")
	l := Loader{Cache: "cache"}
	want := slotOf(l, "a").name
	for names, same := range map[string]bool{
		"b":                     true,
		"a/x.rules ./a/y.rules": true,
		"a/y.rules a/x.rules":   false,
		"a/x.rules b/y.rules":   false, // they do not share their helpers
		"c":                     false,
		"a std":                 false,
	} {
		if got := slotOf(l, strings.Fields(names)...).name; (got == want) != same {
			t.Errorf("%s: same name is %v", names, !same)
		}
	}
}

func TestReadRefusesHugeSources(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "huge.rules", "")
	if err := os.Truncate("huge.rules", abi.MaxSourceBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read("huge.rules"); err == nil || err.Error() != "cannot read huge.rules: over the limit of 32 MiB" {
		t.Errorf("got %v", err)
	}
}

func TestChildIsBounded(t *testing.T) {
	t.Chdir(t.TempDir())
	const brief, ample, memory = 100 * time.Millisecond, time.Minute, 128 << 20
	for _, c := range []struct {
		name, text    string
		running, time time.Duration
		want          error
	}{
		{"one endless step", "max(range(1 << 40))", brief, ample, errRunning},
		{"by the clock", "max(range(1 << 40))", ample, brief, errTime},
		{"one huge allocation", "[0] * 1000000000", ample, ample, errMemory},
		{"one that the library allows", "'a' * (1000 << 20)", ample, ample, errMemory},
		{"doubling", "s = 'x'\nfor i in range(40): s += s", ample, ample, errMemory},
		{"deep value", "x = ()\nfor i in range(400000): x = (x,)\ny = {x: 1}", ample, ample, errDepth},
	} {
		write(t, "x.rules", c.text)
		_, err := must(Read("x.rules")).compileInChild(t.Context(), compile.Options{}, limits{c.running, c.time, memory})
		if !errors.Is(err, c.want) || !strings.HasPrefix(err.Error(), "x.rules: ") {
			t.Errorf("%s: got %v, want %v", c.name, err, c.want)
		}
	}
}

func TestLoadedFileAddsToTheTimeToRun(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "x.rules", "load('large.rules')\nmax(range(1 << 40))", "large.rules", strings.Repeat("#", 1<<20))
	_, err := must(Read("x.rules")).compileInChild(t.Context(), compile.Options{}, limits{100 * time.Millisecond, time.Minute, maxMemory})
	if !errors.Is(err, errRunning) || !strings.HasSuffix(err.Error(), "the limit is 350ms of processor time") {
		t.Errorf("got %v", err)
	}
}
