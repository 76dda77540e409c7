//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"
)

func TestWriteKeepsLinkAndMode(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(Write("file", []byte("old"), 0o640), os.Symlink("file", "link"), Write("link", []byte("new"), 0o666)); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile("file")
	info, _ := os.Stat("file")
	all, _ := os.ReadDir(".")
	if string(data) != "new" || info.Mode() != 0o640 || len(all) != 2 {
		t.Errorf("got %q with mode %v, among %v", data, info.Mode(), all)
	}
}

func TestWriteNamesTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	err := Write("absent/file", nil, 0o600)
	if !errors.Is(err, fs.ErrNotExist) || err.Error() != "write absent/file: no such file or directory" {
		t.Errorf("got %v", err)
	}
}

func TestWriteKeepsTheOwner(t *testing.T) {
	t.Chdir(t.TempDir())
	owner := func() [2]uint32 {
		var stat syscall.Stat_t
		_ = syscall.Stat("file", &stat)
		return [2]uint32{stat.Uid, stat.Gid}
	}
	err := Write("file", nil, 0o600)
	_ = os.Chown("file", 1234, 1234) // only root can
	before := owner()
	if err := errors.Join(err, Write("file", nil, 0o600)); err != nil || owner() != before {
		t.Errorf("got %v, %v; want %v", owner(), err, before)
	}
}
