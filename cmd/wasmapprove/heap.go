package main

import "github.com/wasmapprove/wasmapprove/internal/oneshot"

// ballast is never touched, so it takes no memory. It only counts as live.
var ballast []byte //nolint:unused // the collector reads it

// longRun is the first step of a command that takes any number of lines. Little
// outlives a line, so the collector would run after every few hundred. A higher GOGC
// would also space its runs out, but would multiply the memory that a huge line takes.
func longRun() {
	ballast = make([]byte, 48<<20)
	oneshot.LimitMemory(704) // the largest actions then stay under a gigabyte
}
