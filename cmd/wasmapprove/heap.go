package main

import (
	"os"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory. It only counts as live.
var ballast []byte //nolint:unused // the collector reads it

// longRun is the first step of a command that takes any number of lines. Little
// outlives a line, so the collector would run after every few hundred. A higher GOGC
// would also space its runs out, but would multiply the memory that a huge line takes.
func longRun() {
	const softLimit = 704 << 20 // the largest actions then stay under a gigabyte
	ballast = make([]byte, 48<<20)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softLimit)
	}
}
