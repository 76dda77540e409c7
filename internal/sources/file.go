package sources

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// readFile reads a file, or a pipe, of at most limit bytes.
func readFile(path string, limit int64) ([]byte, error) {
	return Loader{}.contents(path, limit)
}

// contents is like readFile, but may map the file into memory.
func (l Loader) contents(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return l.readAll(f, info, limit)
}

// minMapped is the size from which mapping a file costs less than reading it.
const minMapped = 64 << 10

func (l Loader) readAll(f *os.File, info fs.FileInfo, limit int64) ([]byte, error) {
	size := info.Size()
	if size > limit {
		return nil, overLimit(limit)
	}
	if l.OneShot && size >= minMapped {
		if data := mapFile(f, int(size)); data != nil {
			return data, nil
		}
	}
	buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	n, err := buf.ReadFrom(io.LimitReader(f, limit+1))
	if n > limit {
		return nil, overLimit(limit)
	}
	return buf.Bytes(), err
}

func overLimit(limit int64) error { return fmt.Errorf("over the limit of %d MiB", limit>>20) }
