// Package atomicfile replaces files so that a reader sees the old content or
// the new, and never a part.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write is like [os.WriteFile], but atomic and durable. A file that exists
// keeps its mode and its owner, and a link to one stays a link. A device or a pipe
// cannot be replaced, so it is written to.
func Write(path string, data []byte, perm fs.FileMode) error {
	target := path
	old, err := os.Stat(path)
	if err == nil {
		if !old.Mode().IsRegular() {
			return os.WriteFile(path, data, perm)
		}
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		perm = old.Mode().Perm()
	}
	err = replace(target, data, perm, old)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("write %s: %w", path, e.Err) // e names the temporary file
	}
	return err
}

// replace takes old for the file that is there, or nil.
func replace(path string, data []byte, perm fs.FileMode, old fs.FileInfo) error {
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	if old != nil {
		keepOwner(f, old)
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Chmod(perm), f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		os.Remove(f.Name())
	}
	return err
}
