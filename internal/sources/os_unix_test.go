//go:build unix

package sources

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Only the first write through a mapping changes a file's times.
func TestCacheSeesAnEditThatLeavesNoTrace(t *testing.T) {
	t.Chdir(t.TempDir())
	const start = "prefix_rule(['"
	write(t, "x.rules", start+"ls'])\n"+strings.Repeat("#", 1<<20))
	f := must(os.OpenFile("x.rules", os.O_RDWR, 0))
	defer f.Close()
	text := must(syscall.Mmap(int(f.Fd()), 0, 1<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED))
	defer syscall.Munmap(text) //nolint:errcheck // the test is over
	l := Loader{Cache: "cache"}
	copy(text[len(start):], "cp")
	time.Sleep(100 * time.Millisecond) // past any tick of the clock
	before := must(l.Load(t.Context(), "x.rules")).Digest
	copy(text[len(start):], "rm")
	if must(l.Load(t.Context(), "x.rules")).Digest == before {
		t.Error("got the bundle of the old text")
	}
}

func TestOddFilesAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "pipe/a.rules", "", "device/a.rules", "", "loop/a.rules", "")
	if err := errors.Join(syscall.Mkfifo("pipe/x.rules", 0o600), os.Symlink("/dev/zero", "device/x.rules"), os.Symlink("x.rules", "loop/x.rules")); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"pipe":           "cannot read pipe/x.rules: not a regular file",
		"device":         "cannot read device/x.rules: not a regular file",
		"loop":           "cannot read loop/x.rules: too many levels of symbolic links",
		"pipe/x.rules":   "cannot read pipe/x.rules: a pipe or a device that did not end within 3s",
		"device/x.rules": "cannot read device/x.rules: over the limit of 32 MiB",
	} {
		if _, err := Read(name); err == nil || err.Error() != want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestNamedPipeIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.rules")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	go os.WriteFile(path, []byte("#a"), 0) //nolint:errcheck // the text would be missing
	if got := string(must(Read(path)).entries[0].file.Text); got != "#a" {
		t.Errorf("got %q", got)
	}
}
