// Package expiring writes to a directory whose files are of use only for a time,
// and clears away those that no longer are.
package expiring

import (
	"os"
	"path/filepath"
	"time"

	"github.com/wasmapprove/wasmapprove/internal/atomicfile"
)

// A sweep looks at every file, so few writes make one. The stamp's time is that
// of the last.
const (
	sweepInterval = 10 * time.Minute
	stampName     = ".swept"
)

// Write writes a file that is for this user alone. Now and then, it removes the
// files beside it that are older than lifetime says for their names.
func Write(path string, data []byte, lifetime func(name string) time.Duration) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	stamp := filepath.Join(dir, stampName)
	if info, err := os.Stat(stamp); err != nil || time.Since(info.ModTime()).Abs() > sweepInterval {
		sweep(dir, lifetime)
		_ = os.WriteFile(stamp, nil, 0o600) // without it, the next write sweeps too
	}
	return atomicfile.Write(path, data, 0o600)
}

func sweep(dir string, lifetime func(name string) time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > lifetime(e.Name()) {
			os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}
