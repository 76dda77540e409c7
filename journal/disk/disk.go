// Package disk keeps a journal in a directory, which any number of processes may
// write to at once.
//
//	journal.jsonl                 the newest entries
//	journal-TIME.jsonl            older ones, by the time at which the file was full
//	journal.bundles/DIGEST.wasm   the bundles that entries name
//	journal.lock
//
// Only their owner can read the files.
package disk

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The retention of a [Dir] that states none.
const (
	DefaultFileBytes = 32 << 20
	DefaultFiles     = 8
)

const (
	currentName = "journal.jsonl"
	olderPrefix = "journal-"
	lockName    = "journal.lock"
	stampLayout = "20060102T150405.000000000Z"
	fileMode    = 0o600
	dirMode     = 0o700
)

// A Dir is a directory with a journal.
type Dir struct {
	Path string

	// FileBytes is the size that no file grows beyond, unless one entry alone does.
	// Files is how many are kept, the newest included.
	FileBytes int64
	Files     int
}

// rotate retires the newest file, and removes the oldest ones with the bundles
// that only they name.
func (d Dir) rotate() error {
	older, err := d.older()
	if err != nil {
		return err
	}
	now := time.Now().UTC()
	if len(older) > 0 { // names must rise even if the clock was set back
		stamp := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(older[len(older)-1]), olderPrefix), ".jsonl")
		if last, err := time.Parse(stampLayout, stamp); err == nil && !now.After(last) {
			now = last.Add(1)
		}
	}
	retired := filepath.Join(d.Path, olderPrefix+now.Format(stampLayout)+".jsonl")
	if err := os.Rename(filepath.Join(d.Path, currentName), retired); err != nil {
		return err
	}
	older = append(older, retired)
	for _, path := range older[:max(0, len(older)+1-cmp.Or(d.Files, DefaultFiles))] {
		info, err := os.Stat(path)
		if err == nil {
			err = errors.Join(os.Remove(path), d.prune(info.ModTime()))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// older returns the retired files, the oldest first.
func (d Dir) older() (paths []string, err error) {
	entries, err := os.ReadDir(d.Path)
	for _, e := range entries {
		if rest, ok := strings.CutPrefix(e.Name(), olderPrefix); ok && isStamp(rest) {
			paths = append(paths, filepath.Join(d.Path, e.Name()))
		}
	}
	return paths, err
}

// isStamp keeps rotation away from a copy that somebody saved beside the journal.
func isStamp(s string) bool {
	stamp, ok := strings.CutSuffix(s, ".jsonl")
	_, err := time.Parse(stampLayout, stamp)
	return ok && err == nil
}

// Paths returns the files of the journal, the oldest first. There may be none.
func (d Dir) Paths() ([]string, error) {
	paths, err := d.older()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	current := filepath.Join(d.Path, currentName)
	if _, err := os.Lstat(current); err == nil {
		paths = append(paths, current)
	}
	return paths, err
}
