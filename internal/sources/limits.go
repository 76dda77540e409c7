package sources

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// The ways in which a rules file can be too much of a program.
var (
	errRunning = errors.New("the rules ran for too long")
	errTime    = errors.New("compiling took too long")
	errMemory  = errors.New("compiling took too much memory")
	errDepth   = errors.New("an expression or a value is nested too deeply")
)

const outOfMemory = "out of memory" // as the Go runtime says it

func tooLong(limit time.Duration) error { return fmt.Errorf("%w: the limit is %v", errTime, limit) }

// limits bound a child.
type limits struct {
	// Running is the processor time in which the sources must have run. Unlike
	// Time, which is by the clock and for everything, a busy machine uses none of it.
	Running, Time time.Duration
	Memory        int64
}

// maxMemory keeps a child and its parent together within 1 GB.
const maxMemory = 850 << 20

// limits leaves ample room for any honest program of the size of s.
func (s *Set) limits() limits {
	mib := time.Duration(s.size >> 20)
	return limits{Running: 3*time.Second + mib*time.Second/4, Time: 20*time.Second + mib*2*time.Second, Memory: maxMemory}
}

// impose binds this process to l. Call afterRun once the sources have run.
func (l limits) impose() (afterRun func()) {
	debug.SetMemoryLimit(l.Memory / 8 * 7)
	debug.SetMaxStack(int(l.Memory / 8))
	lift := limitData(l.Memory + 96<<20) // the runtime maps more than it uses
	var ran atomic.Bool
	go l.watch(&ran)
	return func() {
		ran.Store(true)
		lift() // it also counts what has been given back, and watch is quick enough from here
	}
}

// watch ends the process once it is past a limit. The parent keeps the time too,
// but it may be killed itself, and then its child must not run for ever.
func (l limits) watch(ran *atomic.Bool) {
	// Most compiles then end before the first collection. Pages that are never
	// touched cost nothing.
	ballast := make([]byte, l.Memory/32)
	defer runtime.KeepAlive(ballast)
	start := time.Now()
	var m runtime.MemStats // importing runtime/metrics would slow every start of the program
	for range time.Tick(20 * time.Millisecond) {
		runtime.ReadMemStats(&m)
		switch {
		case m.Sys-m.HeapReleased > uint64(l.Memory):
			die(outOfMemory)
		case !ran.Load() && processorTime(start) > l.Running:
			die(errRunning)
		case time.Since(start) > l.Time+time.Second:
			die(errTime)
		}
	}
}
