package disk

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/wasmapprove/wasmapprove/policy"
)

// A Writer appends entries, whole ones in each Write. It is safe for concurrent use.
type Writer struct {
	dir    Dir
	path   string // of the newest file
	layers []policy.Layer

	mu         sync.Mutex
	lock, file *os.File
	opened     fs.FileInfo // of file
	end        int64       // its size after the last write, or 0
	kept       time.Time   // when the bundles last were
}

// Writer returns a writer for the entries of sessions under p, which may be nil.
// It keeps a copy of p's bundles. It opens nothing before its first write.
func (d Dir) Writer(p *policy.Policy) *Writer {
	w := &Writer{dir: d, path: filepath.Join(d.Path, currentName)}
	if p != nil {
		w.layers = p.Layers()
	}
	return w
}

// Write appends lines to one file. They have reached the system when it returns.
func (w *Writer) Write(lines []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.write(lines)
	if errors.Is(err, fs.ErrNotExist) { // the directory is not there yet, or was removed
		if err = errors.Join(w.close(), os.MkdirAll(w.dir.Path, dirMode)); err == nil {
			err = w.write(lines)
		}
	}
	if err != nil {
		return 0, err
	}
	if now := time.Now(); now.Sub(w.kept) >= keepEvery {
		w.kept, err = now, w.dir.keep(w.layers, now)
	}
	return len(lines), err
}

// Close closes the files. A later write would open them again.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.close()
}

func (w *Writer) close() error { return errors.Join(closeFile(&w.file), closeFile(&w.lock)) }

func closeFile(f **os.File) (err error) {
	if *f != nil {
		err, *f = (*f).Close(), nil
	}
	return err
}

func (w *Writer) write(lines []byte) (err error) {
	if w.lock == nil {
		if w.lock, err = os.OpenFile(filepath.Join(w.dir.Path, lockName), os.O_RDWR|os.O_CREATE, fileMode); err != nil {
			return err
		}
		w.kept = time.Time{}
	}
	locked := acquire(w.lock)
	if locked {
		defer unlock(w.lock)
	}
	if runtime.GOOS == "windows" {
		defer func() { err = errors.Join(err, closeFile(&w.file)) }() // or nobody could rename it
	}
	size, err := w.open()
	if err == nil && locked && size > 0 && size+int64(len(lines)) > cmp.Or(w.dir.FileBytes, DefaultFileBytes) {
		// A file that cannot be retired now grows on, and the entry is not lost.
		failure := errors.Join(closeFile(&w.file), w.dir.rotate())
		defer func() { err = errors.Join(err, failure) }()
		size, err = w.open()
	}
	if err != nil {
		return err
	}
	return w.append(lines, size, locked)
}

// acquire gives up on a lock that is kept, as by a process that was stopped, or
// that the file system does not have. A decision must not wait for that, and one
// write at the end of a file is whole even without it.
func acquire(lock *os.File) bool {
	const patience, longestPause = 2 * time.Second, 2 * time.Millisecond
	for waited, pause := time.Duration(0), 20*time.Microsecond; waited < patience; pause = min(2*pause, longestPause) {
		if got, busy := tryLock(lock); !busy {
			return got
		}
		time.Sleep(pause)
		waited += pause
	}
	return false
}

// open makes w.file the newest file, and returns its size.
func (w *Writer) open() (size int64, err error) {
	if w.file != nil {
		if info, err := os.Stat(w.path); err == nil && os.SameFile(info, w.opened) {
			return info.Size(), nil
		}
		_ = closeFile(&w.file) // another writer has retired it
	}
	f, err := os.OpenFile(w.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, fileMode)
	if err != nil {
		return 0, err
	}
	info, err := f.Stat()
	if err == nil && info.Mode().IsRegular() && info.Mode().Perm() != fileMode {
		err = f.Chmod(fileMode)
	}
	if err != nil {
		return 0, errors.Join(err, f.Close())
	}
	w.file, w.opened, w.end = f, info, 0
	return info.Size(), nil
}

func (w *Writer) append(lines []byte, size int64, locked bool) error {
	if size > 0 && size != w.end {
		var last [1]byte
		if n, _ := w.file.ReadAt(last[:], size-1); n == 1 && last[0] != '\n' {
			lines = append([]byte{'\n'}, lines...) // the last writer was killed
		}
	}
	_, err := w.file.Write(lines)
	if w.end = size + int64(len(lines)); err != nil && locked {
		_ = w.file.Truncate(size) // or else the next writer ends the torn line
	}
	return err
}
