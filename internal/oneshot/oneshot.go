// Package oneshot tunes the Go runtime for a process that will exit within a few
// milliseconds.
package oneshot

import "runtime/debug"

// memoryLimit turns the collector on again for the rare huge input.
const memoryLimit = 256 << 20

// Tune turns the garbage collector off, and makes fresh memory cheaper. It
// changes nothing but speed. Call it once, before the work starts.
func Tune() {
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(memoryLimit)
	useHugePage()
}
