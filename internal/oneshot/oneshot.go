// Package oneshot tunes the Go runtime for a process that will exit within a few
// milliseconds.
package oneshot

import (
	"runtime"
	"runtime/debug"

	_ "github.com/wasmapprove/wasmapprove/internal/oneshot/headstart" // for its init
)

// Sizes of the heap, in MiB.
const (
	firstCollection = 64
	ceiling         = 768 // near which garbage is no longer left to pile up
)

// Tune puts off the first garbage collection, which only a huge input reaches.
// From then on the collector works as usual.
func Tune() {
	const leastHeap = 4 // MiB, which the runtime scales by the percentage
	usual := debug.SetGCPercent(100 * firstCollection / leastHeap)
	runtime.AddCleanup(new(*byte), resume, usual)
}

func resume(percent int) {
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), ceiling<<20))
	debug.SetGCPercent(percent)
}
