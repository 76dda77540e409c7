// Wasmapprove decides what a coding agent may do, by rules that it compiles to
// WebAssembly. Run "wasmapprove help", or see docs/cli.md.
//
// This package only wires and prints. Each command has a file, and a line in
// root.go; those that decide share the flags in flags.go. The tests of the manual
// are here too: see docs_test.go.
package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

func main() {
	sources.ServeChild()
	cmd, err := newRoot(os.Args[1:]).ExecuteC()
	os.Exit(int(report(cmd, err)))
}

// An exitCode is the error of a command that has said all there is to say.
type exitCode int

const (
	exitOK exitCode = iota
	exitFailure
	exitUsage
	exitNeedsApproval
	exitForbidden
)

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

// report prints err and returns the status to exit with.
func report(cmd *cobra.Command, err error) exitCode {
	if code, silent := errors.AsType[exitCode](err); silent || err == nil {
		return code
	}
	text, code := err.Error(), exitFailure
	if _, ok := errors.AsType[failure](err); !ok {
		text, code = describeUsage(cmd, err), exitUsage
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "wasmapprove: %s\n", term.EscapeLines(text))
	return code
}
