package sources

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
)

// The ways in which a rules file can be too much of a program.
var (
	errRunning = errors.New("the rules ran for too long")
	errTime    = errors.New("compiling took too long")
	errMemory  = errors.New("compiling took too much memory")
	errDepth   = errors.New("an expression or a value is nested too deeply")
)

const outOfMemory = "out of memory" // as the Go runtime says it

// limits bound a child.
type limits struct {
	// Running is the processor time in which the sources must have run. Unlike
	// Time, which is by the clock and for everything, a busy machine uses none of it.
	Running, Time time.Duration
	Memory        int64
}

// maxMemory keeps a child and its parent together within 1 GB.
const maxMemory = 800 << 20

// watchEvery is the time in which a process can touch some tens of megabytes.
const watchEvery = 10 * time.Millisecond

// limits leaves ample room for any honest program of the size of s.
func (s *Set) limits() limits {
	mib := time.Duration(s.size >> 20)
	return limits{Running: 3*time.Second + runningFor(s.size), Time: 20*time.Second + mib*2*time.Second, Memory: maxMemory}
}

// runningFor returns the processor time that so many bytes of sources add.
func runningFor(size int64) time.Duration {
	return time.Duration(min(size, abi.MaxSourceBytes)>>20) * time.Second / 4
}

// progress is how far a child has come.
type progress struct {
	loaded atomic.Int64 // bytes of the files that the sources have asked for
	ran    atomic.Bool  // the sources have run
}

// A countedRoot adds the size of each file that is asked for to loaded.
type countedRoot struct {
	fs.FS
	loaded *atomic.Int64
}

func (r countedRoot) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(r.FS, name)
	if err == nil {
		r.loaded.Add(info.Size())
	}
	return info, err
}

func (l limits) tooMuchMemory() error {
	return fmt.Errorf("%w: the limit is %d MiB, unless the system's is lower", errMemory, l.Memory>>20)
}

// impose binds this process to l. The caller keeps the result up to date.
func (l limits) impose() *progress {
	room := l.Memory
	if limit := addressLimit(); limit > 0 { // collect before "ulimit -v" is reached
		taken, _ := memoryOf(os.Getpid())
		room = min(room, max(limit-taken, 0))
	}
	debug.SetMemoryLimit(room / 8 * 7)
	debug.SetMaxStack(int(l.Memory / 8))
	p := new(progress)
	go l.watchSelf(p)
	return p
}

// watchSelf ends the process once it is past a limit. The parent watches too, but
// it may be killed itself, and then its child must not run for ever.
func (l limits) watchSelf(p *progress) {
	start := time.Now()
	for range time.Tick(watchEvery) {
		switch running := l.Running + runningFor(p.loaded.Load()); {
		case ownMemory() > l.Memory:
			die(outOfMemory)
		case !p.ran.Load() && processorTime(start) > running:
			die(fmt.Errorf("%w: the limit is %v of processor time", errRunning, running))
		case time.Since(start) > l.Time+time.Second:
			die(errTime)
		}
	}
}

// watchChild calls stop once a child holds too much memory, where the system says
// how much that is. The child's own watch stands still while one huge value is
// copied. RLIMIT_DATA is no help, since Linux checks it only at the next mapping.
func (l limits) watchChild(ctx context.Context, pid int, stop context.CancelCauseFunc) {
	for tick := time.Tick(watchEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if _, resident := memoryOf(pid); resident > l.Memory {
			stop(l.tooMuchMemory())
		}
	}
}

// ownMemory asks the system first, since the runtime stops the program to answer.
func ownMemory() int64 {
	if _, resident := memoryOf(os.Getpid()); resident > 0 {
		return resident
	}
	var m runtime.MemStats // importing runtime/metrics would slow every start of the program
	runtime.ReadMemStats(&m)
	return int64(m.Sys - m.HeapReleased)
}

// memoryOf returns the bytes of addresses and of memory that a process has, or zeros.
func memoryOf(pid int) (addresses, resident int64) {
	pages, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(pages), &addresses, &resident)
	return addresses * int64(os.Getpagesize()), resident * int64(os.Getpagesize())
}
