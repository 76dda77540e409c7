package runtime

import (
	"errors"
	"fmt"
)

// Why a module is not loaded, or is not called.
var (
	ErrInvalid = errors.New("invalid module")
	ErrClosed  = errors.New("module is closed")
)

// Why a call fails. Each comes wrapped in a [Failure].
var (
	ErrFuel    = errors.New("ran out of fuel")
	ErrDepth   = errors.New("exceeded the call depth limit")
	ErrMemory  = errors.New("exceeded the memory limit")
	ErrTrap    = errors.New("trapped")
	ErrPointer = errors.New("returned a pointer out of range")
	ErrAnswer  = errors.New("returned too long an answer")
	ErrExit    = errors.New("exited")
	ErrSleep   = errors.New("tried to sleep")
	ErrStdout  = errors.New("printed to standard output")
)

// A Failure is a call that ended without an answer.
type Failure struct {
	Cause error

	// Stderr is the start of what a hook wrote to standard error during the call.
	// It is the hook's own text, and may hold any bytes.
	Stderr string
}

func (f *Failure) Error() string {
	if f.Stderr == "" {
		return f.Cause.Error()
	}
	return fmt.Sprintf("%v; stderr: %q", f.Cause, f.Stderr)
}

func (f *Failure) Unwrap() error { return f.Cause }
