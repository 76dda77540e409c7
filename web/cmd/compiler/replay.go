//go:build js

package main

import (
	"context"
	"io"
	"syscall/js"

	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/web/internal/host"
)

// replay takes a bundle, a number of examples, and the name and the bytes of each
// file of a journal. It returns the report.
func replay(args []js.Value) (any, error) {
	p, err := host.Policy(args[0])
	if err != nil {
		return nil, err
	}
	var inputs []journal.Input
	for files := args[2:]; len(files) > 0; files = files[2:] {
		inputs = append(inputs, journal.Input{Name: files[0].String(), Reader: &reader{files[1]}})
	}
	r := journal.Replayer{Policy: p, Examples: args[1].Int()}
	report, err := r.Replay(context.Background(), inputs...)
	if err != nil {
		return nil, err
	}
	return host.JSON(report)
}

// A reader reads a Uint8Array in place, since a journal may be larger than our memory.
type reader struct{ rest js.Value }

func (r *reader) Read(p []byte) (int, error) {
	if r.rest.Length() == 0 {
		return 0, io.EOF
	}
	n := js.CopyBytesToGo(p, r.rest)
	r.rest = r.rest.Call("subarray", n)
	return n, nil
}
