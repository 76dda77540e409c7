// Package oneshot tunes the Go runtime for a process that will soon exit, and sets the
// soft limit on memory that longer ones share.
package oneshot

import (
	"math"
	"os"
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
func Tune() { CollectFrom(firstCollection) }

// CollectFrom is [Tune] for a process whose everyday heap is up to so many MiB.
func CollectFrom(mib int) {
	const leastHeap = 4 // MiB, which the runtime scales by the percentage
	usual := debug.SetGCPercent(100 * mib / leastHeap)
	runtime.AddCleanup(new(*byte), resume, usual)
}

func resume(percent int) {
	LimitMemory(ceiling)
	debug.SetGCPercent(percent)
}

// LimitMemory has the collector keep the process within so many MiB if it can,
// unless there is a limit already, such as the user's GOMEMLIMIT.
func LimitMemory(mib int64) {
	if os.Getenv("GOMEMLIMIT") == "" && debug.SetMemoryLimit(-1) == math.MaxInt64 {
		debug.SetMemoryLimit(mib << 20)
	}
}
