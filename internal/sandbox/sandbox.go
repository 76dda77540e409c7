// Package sandbox runs one command, confined by bubblewrap or not at all, as if
// nothing stood between it and its caller: streams, signals and exit status pass
// through. It decides nothing.
//
// A confined command can read every file and write only where its [Profile]
// says. If that cannot be arranged, the command does not run.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// ErrUnavailable says that a command needed confining and could not be confined.
// It has not run.
var ErrUnavailable = errors.New("no sandbox")

// A Profile is what a confined command may do. Its paths are absolute.
type Profile struct {
	Writable []string

	// Protected stay read-only within Writable, and cannot be created if missing.
	Protected []string

	// Network opens the network, and with it the machine's Unix sockets.
	Network bool
}

// A Command is a program to run. It may be run again, but not twice at once.
type Command struct {
	Argv []string
	Dir  string
	Env  []string

	Stdin          *os.File
	Stdout, Stderr io.Writer
}

// An Exit is how a command ended.
type Exit struct {
	// Code is the status as a shell gives it: 128+n after signal n.
	Code int

	// Signal is the last that was sent to this process while the command ran, if
	// any, of those that ask a program to stop.
	Signal syscall.Signal
}

// A StartError says that there is no such program, or that it cannot be executed.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string { return fmt.Sprintf("%s: %v", e.Program, e.Err) }

// Code returns the status that a shell gives in this case.
func (e *StartError) Code() int {
	if errors.Is(e.Err, exec.ErrNotFound) || errors.Is(e.Err, os.ErrNotExist) {
		return 127
	}
	return 126
}

// Run runs c within p, or unconfined if p is nil, and waits for it. It kills the
// command when ctx is done.
func (c *Command) Run(ctx context.Context, p *Profile) (Exit, error) {
	program, err := c.find()
	if err != nil {
		return Exit{}, err
	}
	if p != nil {
		return c.confine(ctx, p)
	}
	cmd := c.process(ctx, program, c.Argv)
	signals := listen()
	defer signals.close()
	if err := cmd.Start(); err != nil {
		return Exit{}, c.startError(err)
	}
	return signals.relay(cmd, func(sig syscall.Signal) {
		if !fromKeyboard(sig) { // the terminal sends those to the command too
			_ = cmd.Process.Signal(sig)
		}
	})
}

// find returns the path of the program.
func (c *Command) find() (string, error) {
	if _, err := os.Stat(c.Dir + "/."); err != nil {
		return "", fmt.Errorf("working directory %s: %w", c.Dir, errors.Unwrap(err))
	}
	name := c.Argv[0]
	if strings.Contains(filepath.ToSlash(name), "/") && !filepath.IsAbs(name) {
		name = c.Dir + "/" + name
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", c.startError(err)
	}
	return path, nil
}

func (c *Command) startError(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return &StartError{c.Argv[0], err}
}

// process returns a process that has c's directory, environment and streams.
func (c *Command) process(ctx context.Context, program string, argv []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program)
	cmd.Args, cmd.Dir, cmd.Env = argv, c.Dir, c.Env
	cmd.Stdout, cmd.Stderr = c.Stdout, c.Stderr
	if c.Stdin != nil {
		cmd.Stdin = c.Stdin
	}
	return cmd
}

// exitCode returns the status of a process as a shell gives it.
func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// Raise ends this process by the signal that it was sent, if the command died of
// it too. A shell stops its script only for a program that dies so.
func (e Exit) Raise() {
	if e.Signal == 0 || e.Code != 128+int(e.Signal) || e.Signal == syscall.SIGQUIT { // Go would dump its stacks
		return
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(e.Signal) == nil {
		time.Sleep(time.Second) // another thread takes the signal
	}
}
