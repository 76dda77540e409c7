// Package oneshot tunes the Go runtime for a process that will exit within a few
// milliseconds.
package oneshot

import (
	"runtime"
	"runtime/debug"

	_ "github.com/wasmapprove/wasmapprove/internal/oneshot/headstart" // for its init
)

// firstCollection is the heap at which the collector first runs, in MiB.
const firstCollection = 64

// Tune puts off the first garbage collection, which only a huge input reaches.
// From then on the collector works as usual.
func Tune() {
	const leastHeap = 4 // MiB, which the runtime scales by the percentage
	usual := debug.SetGCPercent(100 * firstCollection / leastHeap)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
