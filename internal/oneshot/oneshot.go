// Package oneshot tunes the Go runtime for a process that will exit within a few
// milliseconds.
package oneshot

import "runtime/debug"

// memoryLimit turns the collector on again for the rare huge input.
const memoryLimit = 256 << 20

// Tune turns the garbage collector off, and makes fresh memory cheaper. It
// changes nothing but speed. Call it once, on the goroutine that will do the work.
func Tune() {
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(memoryLimit)
	useHugePage()
	growStack(0)
}

// growStack makes the stack large while it is nearly empty. Otherwise it doubles
// again and again, and each time the runtime looks up every frame on it.
//
//go:noinline
func growStack(i int) byte {
	var frame [40 << 10]byte
	return frame[i]
}
