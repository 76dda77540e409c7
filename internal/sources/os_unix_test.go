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

func TestLargeSourceIsReadOnlyIfItChanged(t *testing.T) {
	t.Chdir(t.TempDir())
	l := Loader{Cache: "cache"}
	save := func(tool string) {
		write(t, "x.rules", "prefix_rule(['"+tool+"'])\n"+strings.Repeat("#", minStamped))
		if err := os.Chtimes("x.rules", time.Time{}, time.Unix(1, 0)); err != nil {
			t.Fatal(err)
		}
	}
	save("ls")
	first := must(l.Load(t.Context(), "x.rules")).Digest
	time.Sleep(2 * settling)
	must(l.Load(t.Context(), "x.rules"))
	s := must(Read("x.rules"))
	if must(l.Bundle(t.Context(), s)).Digest != first || s.entries[0].file.Text != nil {
		t.Error("the file was read again")
	}

	// It changes, but for its size and time, after its stamp is taken and its bundle is gone.
	if err := os.Remove(filepath.Join(l.Cache, slotOf(l, "x.rules").name)); err != nil {
		t.Fatal(err)
	}
	save("rm")
	must(l.Bundle(t.Context(), s))
	for _, tool := range []string{"ls", "rm"} {
		save(tool)
		for _, wait := range []time.Duration{0, 2 * settling, 0} {
			time.Sleep(wait)
			if same := must(l.Load(t.Context(), "x.rules")).Digest == first; same != (tool == "ls") {
				t.Errorf("%s, after %v: got the other bundle", tool, wait)
			}
		}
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
