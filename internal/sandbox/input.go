package sandbox

import (
	"bytes"
	"io"
	"os"
	"sync"
)

// maxReplayBytes is how much piped input is kept for a second attempt.
const maxReplayBytes = 64 << 20

// An Input is a standard input that two attempts can each read from its start.
// Without it, a retry would get only what the first attempt had left.
type Input struct {
	file  *os.File
	start int64 // where a file that can seek stood

	chunks chan []byte // nil unless file is a pipe
	kept   [][]byte
	size   int
}

// NewInput returns the input that reads f. If f is a pipe, it is read ahead.
func NewInput(f *os.File) *Input {
	in := &Input{file: f}
	if info, err := f.Stat(); err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 {
		in.chunks = make(chan []byte)
		go in.read()
	} else {
		in.start, _ = f.Seek(0, io.SeekCurrent)
	}
	return in
}

func (in *Input) read() {
	defer close(in.chunks)
	buffer := make([]byte, 64<<10)
	for {
		n, err := in.file.Read(buffer)
		if n > 0 {
			in.chunks <- bytes.Clone(buffer[:n])
		}
		if err != nil {
			return
		}
	}
}

// Open returns the input of one attempt, and what to call once that has ended.
func (in *Input) Open() (f *os.File, done func(), err error) {
	if in.chunks == nil {
		_, _ = in.file.Seek(in.start, io.SeekStart) // a terminal has no start to go back to
		return in.file, func() {}, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	stop := make(chan struct{})
	var feeding sync.WaitGroup
	feeding.Go(func() { in.feed(w, stop) })
	return r, func() {
		close(stop)
		r.Close()
		w.Close()
		feeding.Wait()
	}, nil
}

// Repeatable reports whether another attempt would get all that the last did.
func (in *Input) Repeatable() bool { return in.size <= maxReplayBytes }

func (in *Input) feed(w *os.File, stop <-chan struct{}) {
	defer w.Close()
	for _, chunk := range in.kept {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
	for {
		select {
		case <-stop:
			return
		case chunk, more := <-in.chunks:
			if in.size += len(chunk); in.Repeatable() {
				in.kept = append(in.kept, chunk)
			}
			if _, err := w.Write(chunk); err != nil || !more {
				return
			}
		}
	}
}
