package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// A placeholder is an empty directory that stands at a protected path while
// commands run, so that they cannot create it. Removing it would undo the mount
// of every sandbox that uses it, so each holds a shared lock, and the last
// removes it. The sticky bit tells it from a directory of the user's, also to
// the run that cleans up after a killed one.

// holdPlaceholder returns the locked placeholder at path, or nil if something
// real is there.
func holdPlaceholder(path string) (*os.File, error) {
	for {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := os.Mkdir(path, workspace.PlaceholderMode); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if info, err := os.Lstat(path); err == nil && !workspace.IsPlaceholder(info) {
			return nil, nil
		}
		if f, err := lockShared(path); !errors.Is(err, fs.ErrNotExist) {
			return f, err
		}
	}
}

// lockShared fails with [fs.ErrNotExist] if the last holder has just removed path.
func lockShared(path string) (*os.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(f.Fd()), syscall.LOCK_SH); err == nil && !inPlace(f) {
		err = fs.ErrNotExist
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func inPlace(f *os.File) bool {
	held, _ := f.Stat()
	named, _ := os.Lstat(f.Name())
	return os.SameFile(held, named)
}

func releasePlaceholder(f *os.File) {
	if syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil && inPlace(f) {
		_ = syscall.Rmdir(f.Name()) // it stays if the user has put something in it
	}
	f.Close()
}

// ownsParent reports whether this user could make the directory of path writable.
func ownsParent(path string) bool {
	var stat syscall.Stat_t
	return syscall.Stat(filepath.Dir(path), &stat) != nil || int(stat.Uid) == os.Getuid()
}
