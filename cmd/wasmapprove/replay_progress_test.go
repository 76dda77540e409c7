//go:build unix

package main

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/wasmapprove/wasmapprove/journal"
)

func TestProgressIsOnlyForATerminal(t *testing.T) {
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	defer terminal.Close()
	j := journalFiles{inputs: []journal.Input{{Reader: strings.NewReader("1234")}}, size: 8}
	var pipe bytes.Buffer
	if j.showProgress(&pipe)(); pipe.Len() > 0 {
		t.Errorf("a pipe got %q", &pipe)
	}
	defer j.showProgress(terminal)()
	_, _ = io.Copy(io.Discard, j.inputs[0])
	for shown, buffer := "", make([]byte, 256); !strings.Contains(shown, "\rreplaying: 0 MiB, 50%"); {
		n, err := screen.Read(buffer)
		if shown += string(buffer[:n]); err != nil || len(shown) > 1024 {
			t.Fatalf("the terminal got %q, %v", shown, err)
		}
	}
}
