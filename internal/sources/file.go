package sources

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

// A file is an open file, and what it was when it was opened.
type file struct {
	*os.File
	info fs.FileInfo
}

var errIrregular = errors.New("not a regular file")

// openRegular refuses a pipe or a device, without waiting for it.
func openRegular(path string) (*file, error) {
	f, err := described(os.OpenFile(path, os.O_RDONLY|noWait, 0))
	if err == nil && !f.info.Mode().IsRegular() {
		f.Close()
		return nil, errIrregular
	}
	return f, err
}

// openAny also opens a pipe, such as a shell's <(...), or a device.
func openAny(path string) (*file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return patiently(info, func() (*file, error) { return described(os.Open(path)) })
}

func described(f *os.File, err error) (*file, error) {
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		f.Close()
		return nil, err
	}
	return &file{f, info}, nil
}

// patience is how long a pipe or a device may take to open, and then to end.
const patience = 3 * time.Second

// patiently calls op on a file. If that is not a regular one, it may give up, and
// leave op waiting: there is no portable way to interrupt it.
func patiently[T any](info fs.FileInfo, op func() (T, error)) (none T, _ error) {
	if info.Mode().IsRegular() {
		return op()
	}
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = op()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-time.After(patience):
		return none, fmt.Errorf("a pipe or a device that did not end within %v", patience)
	}
}

// read returns all of f, which must be at most limit bytes.
func (f *file) read(limit int64) ([]byte, error) {
	if f.info.Size() > limit {
		return nil, overLimit(limit)
	}
	return patiently(f.info, func() ([]byte, error) {
		buf := bytes.NewBuffer(make([]byte, 0, f.info.Size()+bytes.MinRead))
		n, err := buf.ReadFrom(io.LimitReader(f, limit+1))
		if n > limit {
			return nil, overLimit(limit)
		}
		return buf.Bytes(), err
	})
}

func overLimit(limit int64) error { return fmt.Errorf("over the limit of %d MiB", limit>>20) }

// minMapped is the size from which mapping a file costs less than reading it.
const minMapped = 64 << 10

// contents opens a file and reads it, or maps it into memory.
func (l Loader) contents(path string, open func(string) (*file, error), limit int64) ([]byte, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if size := f.info.Size(); l.OneShot && size >= minMapped && size <= limit {
		if data := f.mapped(); data != nil {
			return data, nil
		}
	}
	return f.read(limit)
}
