package main

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmapprove/wasmapprove/internal/term"
)

// showProgress keeps one line of w up to date, if w is a terminal, until stop.
func (j *journalFiles) showProgress(w io.Writer) (stop func()) {
	if !term.IsTerminal(w) {
		return func() {}
	}
	var read atomic.Int64
	for i := range j.inputs {
		j.inputs[i].Reader = meteredReader{j.inputs[i].Reader, &read}
	}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		tick := time.Tick(100 * time.Millisecond)
		for {
			n := read.Load()
			fmt.Fprintf(w, "\rreplaying: %d MiB", n>>20)
			if j.size > 0 && n <= j.size {
				fmt.Fprintf(w, ", %d%%", 100*n/j.size)
			}
			select {
			case <-tick:
			case <-done:
				fmt.Fprintf(w, "\r%32s\r", "")
				return
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}

type meteredReader struct {
	io.Reader
	read *atomic.Int64
}

func (m meteredReader) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.read.Add(int64(n))
	return n, err
}
