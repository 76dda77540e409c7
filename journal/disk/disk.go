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
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/wasmapprove/wasmapprove/policy"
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

// Writer returns a writer for the entries of sessions under p, one to a Write. It
// keeps a copy of p's bundles. It is safe for concurrent use, and holds nothing
// open between writes.
func (d Dir) Writer(p *policy.Policy) io.Writer {
	w := &writer{Dir: d}
	if p != nil {
		w.layers = p.Layers()
	}
	return w
}

type writer struct {
	Dir
	layers []policy.Layer
}

func (w *writer) Write(line []byte) (int, error) {
	unlock, err := w.lock()
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(w.Path, dirMode); err == nil {
			unlock, err = w.lock()
		}
	}
	if err != nil {
		return 0, err
	}
	if unlock != nil {
		defer unlock()
	}
	if err := w.append(line, unlock != nil); err != nil {
		return 0, err
	}
	return len(line), w.keep(w.layers)
}

// lock returns nil if another process keeps the lock, as one that was stopped
// would. A decision must not wait for that.
func (d Dir) lock() (unlock func(), err error) {
	const patience = 2 * time.Second
	type result struct {
		unlock func()
		err    error
	}
	got, timeout := make(chan result), make(chan struct{})
	defer time.AfterFunc(patience, func() { close(timeout) }).Stop()
	go func() {
		f, err := lockedfile.OpenFile(filepath.Join(d.Path, lockName), os.O_WRONLY|os.O_CREATE, fileMode)
		r := result{func() { _ = f.Close() }, err}
		select {
		case got <- r:
		case <-timeout:
			if err == nil {
				r.unlock()
			}
		}
	}()
	select {
	case r := <-got:
		return r.unlock, r.err
	case <-timeout:
		return nil, nil
	}
}

// append adds a line to the newest file. Without the lock it does nothing else.
func (d Dir) append(line []byte, locked bool) error {
	f, size, err := d.open()
	if err != nil {
		return err
	}
	if locked && size > 0 && size+int64(len(line)) > cmp.Or(d.FileBytes, DefaultFileBytes) {
		_ = f.Close() // nothing was written
		// A file that cannot be renamed now, as on Windows while it is read, grows on.
		return errors.Join(d.rotate(), d.append(line, false))
	}
	var last [1]byte
	if n, _ := f.ReadAt(last[:], size-1); n == 1 && last[0] != '\n' {
		line = append([]byte{'\n'}, line...) // the last writer was killed
	}
	if _, err = f.Write(line); err != nil && locked {
		_ = f.Truncate(size) // or else the next writer ends the torn line
	}
	return errors.Join(err, f.Close())
}

func (d Dir) open() (f *os.File, size int64, err error) {
	if f, err = os.OpenFile(filepath.Join(d.Path, currentName), os.O_RDWR|os.O_APPEND|os.O_CREATE, fileMode); err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err == nil && info.Mode().IsRegular() && info.Mode().Perm() != fileMode {
		err = f.Chmod(fileMode)
	}
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return f, info.Size(), nil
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
