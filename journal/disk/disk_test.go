package disk_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/wasmapprove/wasmapprove/internal/workload"
	"github.com/wasmapprove/wasmapprove/journal/disk"
	"github.com/wasmapprove/wasmapprove/policy"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(d disk.Dir, p *policy.Policy, line string) {
	w := d.Writer(p)
	must(io.WriteString(w, line))
	must(0, w.Close())
}

func contents(d disk.Dir) (files []string) {
	for _, path := range must(d.Paths()) {
		files = append(files, string(must(os.ReadFile(path))))
	}
	return files
}

// Each writer opens the files for itself, so goroutines meet as processes do.
func TestConcurrentWritersAcrossRotation(t *testing.T) {
	const writers, lines = 8, 100
	d := disk.Dir{Path: filepath.Join(t.TempDir(), "a", "b"), FileBytes: 200 << 10, Files: 1000}
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			out := d.Writer(nil)
			defer out.Close()
			for i := range lines {
				must(fmt.Fprintf(out, "%d %d %s\n", w, i, strings.Repeat("x", i*100)))
			}
		})
	}
	group.Wait()
	var next [writers]int
	for _, file := range contents(d) {
		if int64(len(file)) > d.FileBytes {
			t.Errorf("a file has %d bytes", len(file))
		}
		for line := range strings.Lines(file) {
			w := int(line[0] - '0')
			if want := fmt.Sprintf("%d %d %s\n", w, next[w], strings.Repeat("x", next[w]*100)); line != want {
				t.Fatalf("got %.20q, want %.20q", line, want)
			}
			next[w]++
		}
	}
	if next != [writers]int{lines, lines, lines, lines, lines, lines, lines, lines} {
		t.Errorf("got so many lines of each: %v", next)
	}
}

func TestRetention(t *testing.T) {
	d := disk.Dir{Path: t.TempDir(), FileBytes: 4, Files: 3}
	saved := filepath.Join(d.Path, "journal-mine.jsonl")
	must(0, os.WriteFile(saved, nil, 0o600))
	old, current := must(workload.Policy("")), must(workload.Policy(workload.Rules))
	oldDigest, digest := old.Layers()[0].Bundle.Digest.String(), current.Layers()[0].Bundle.Digest.String()
	write(d, old, "0\n")
	if must(d.Bundle(oldDigest)) == nil {
		t.Fatal("the bundle was not kept")
	}
	must(0, os.Chtimes(filepath.Join(d.Path, "journal.bundles", oldDigest+".wasm"), time.Time{}, time.Now().Add(-time.Hour)))
	for i := 1; i < 9; i++ {
		write(d, current, fmt.Sprintln(i))
	}
	if got := fmt.Sprintf("%q", contents(d)); got != `["4\n5\n" "6\n7\n" "8\n"]` {
		t.Errorf("got %s", got)
	}
	if must(d.Bundle(oldDigest)) != nil || must(d.Bundle(digest)) == nil || must(d.Bundle("../"+digest)) != nil {
		t.Error("want only the bundle that entries name")
	}
	must(os.Stat(saved))
}

func TestTornLineAndMode(t *testing.T) {
	d := disk.Dir{Path: t.TempDir()}
	path := filepath.Join(d.Path, "journal.jsonl")
	must(0, os.WriteFile(path, []byte("{}\n{\"for"), 0o644))
	write(d, nil, "{}\n")
	if got := contents(d)[0]; got != "{}\n{\"for\n{}\n" {
		t.Errorf("got %q", got)
	}
	if mode := must(os.Stat(path)).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the mode is %v", mode)
	}
}

func TestStoppedWriterHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	d := disk.Dir{Path: t.TempDir()}
	defer must(lockedfile.MutexAt(filepath.Join(d.Path, "journal.lock")).Lock())()
	write(d, nil, "{}\n")
	if got := contents(d)[0]; got != "{}\n" {
		t.Errorf("got %q", got)
	}
}

func TestWriterOutlivesItsDirectory(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be removed")
	}
	d, p := disk.Dir{Path: t.TempDir()}, must(workload.Policy(""))
	w := d.Writer(p)
	defer w.Close()
	must(io.WriteString(w, "1\n"))
	must(0, os.RemoveAll(d.Path))
	must(io.WriteString(w, "2\n"))
	if got := contents(d); len(got) != 1 || got[0] != "2\n" || must(d.Bundle(p.Layers()[0].Bundle.Digest.String())) == nil {
		t.Errorf("got %q", got)
	}
}

func TestBundleWithASecretIsNotCopied(t *testing.T) {
	for words, copied := range map[string]bool{
		`"curl", "-H", "Accept: hunter2"`:               true,
		`"curl", "-H", "Authorization: Bearer hunter2"`: false,
		`"mysql", "-phunter2"`:                          false,
	} {
		d, p := disk.Dir{Path: t.TempDir()}, must(workload.Policy(`prefix_rule(pattern = [`+words+`], decision = "allow")`))
		write(d, p, "a\n")
		digest := p.Layers()[0].Bundle.Digest.String()
		kept := must(os.ReadFile(filepath.Join(d.Path, "journal.bundles", digest+".wasm")))
		if b := must(d.Bundle(digest)); (b != nil) != copied || strings.Contains(string(kept), "hunter2") != copied {
			t.Errorf("%s: %d bytes were kept", words, len(kept))
		}
	}
}
