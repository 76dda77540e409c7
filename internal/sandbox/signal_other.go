//go:build !unix

package sandbox

import (
	"os"
	"syscall"
)

func userSignals() []os.Signal { return nil }

// fromKeyboard is always true: a console sends its events to all its processes.
func fromKeyboard(syscall.Signal) bool { return true }
