// Wasmapprove decides what a coding agent may do, by rules that it compiles to
// WebAssembly. Run "wasmapprove help", or see docs/cli.md.
//
// This package only wires and prints. Each command has a file, and a line in
// root.go; those that decide share the flags in flags.go.
package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/internal/oneshot"
	"github.com/wasmapprove/wasmapprove/internal/shell"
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

// A usageError is a fault in the command line, found by the command itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// A failure is any other error of a command. Errors that are not marked so come
// from cobra, and are about usage too.
type failure struct{ error }

// markFailures wraps the errors of cmd and the commands below it.
func markFailures(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			err := run(cmd, args)
			_, usage := errors.AsType[usageError](err)
			if _, silent := errors.AsType[exitCode](err); err == nil || usage || silent {
				return err
			}
			return failure{err}
		}
	} else if cmd.HasSubCommands() {
		cmd.RunE = needSubcommand // cobra would print help, and succeed
	}
	for _, sub := range cmd.Commands() {
		markFailures(sub)
	}
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usagef("unknown command %q for %q", args[0], cmd.CommandPath())
	}
	return usagef("%q needs a command", cmd.CommandPath())
}

// report prints err and returns the status to exit with.
func report(cmd *cobra.Command, err error) exitCode {
	if code, silent := errors.AsType[exitCode](err); silent || err == nil {
		return code
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "wasmapprove: %s\n", term.EscapeLines(err.Error()))
	if _, ok := errors.AsType[failure](err); ok {
		return exitFailure
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitUsage
}

// oneShot is the first step of a command that will read one script, and exit in a few
// milliseconds.
func oneShot() {
	oneshot.Tune()
	go shell.Prepare() // while the policy loads
}
