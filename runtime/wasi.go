package runtime

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

const wasiModule = "wasi_snapshot_preview1"

// Fuel does not pay for the host's work, so each call has these limits instead.
const (
	maxSystemCalls = 50_000
	maxRandom      = 1 << 20
	maxStderr      = 1 << 10 // what is kept; the rest is dropped
	maxVector      = 16      // buffers in one write, or events in one poll

	// maxSleep lets a language's runtime pause on its way to a panic, as Go's
	// does. A pause only moves the clock.
	maxSleep = 5 * time.Millisecond
)

// epoch is what every clock says at the start: 2000-01-01T00:00:00Z.
const epoch = 946_684_800 * time.Second

// An errno is the result of a WASI function.
type errno = uint32

const (
	errnoOK    errno = 0
	errnoBadF  errno = 8
	errnoFault errno = 21
	errnoInval errno = 28
	errnoNoSys errno = 52
)

// A world is what a hook can observe of its host.
type world struct {
	elapsed time.Duration
	random  rand.PCG
}

// A system is the host's side of one call of a hook.
type system struct {
	world
	calls, drawn int
	slept        time.Duration
	stderr       []byte
	stopped      error // why the host ended the call
}

type wasiFunc func(in *instance, args []uint64) errno

// linkWASI returns the function behind an import. Every WASI name links, and
// those that would reach outside answer with an error.
func linkWASI(imp wasm.Import) (wasiFunc, error) {
	if imp.Module != wasiModule {
		return nil, fmt.Errorf("it imports %q from %q, and a hook may import only from %s", imp.Name, imp.Module, wasiModule)
	}
	f, params := wasiFunction(imp.Name)
	result := wasm.I32
	if imp.Name == "proc_exit" {
		result = wasm.Void
	}
	if len(imp.Params) < params || imp.Result != result || slices.Contains(imp.Params, wasm.F32) || slices.Contains(imp.Params, wasm.F64) {
		return nil, fmt.Errorf("it imports %q with the wrong type, %v", imp.Name, imp.Signature)
	}
	return f, nil
}

// wasiFunction returns a function, and how many parameters it reads.
func wasiFunction(name string) (f wasiFunc, params int) {
	switch name {
	case "args_sizes_get", "environ_sizes_get":
		return (*instance).noStrings, 2
	case "args_get", "environ_get", "sched_yield":
		return always(errnoOK), 0
	case "clock_res_get":
		return (*instance).clockResolution, 2
	case "clock_time_get":
		return (*instance).clockTime, 3
	case "random_get":
		return (*instance).random, 2
	case "poll_oneoff":
		return (*instance).poll, 4
	case "fd_write":
		return (*instance).write, 4
	case "proc_exit":
		return (*instance).exit, 1
	}
	if strings.HasPrefix(name, "fd_") || strings.HasPrefix(name, "path_") || strings.HasPrefix(name, "sock_") {
		return always(errnoBadF), 0
	}
	return always(errnoNoSys), 0
}

func always(e errno) wasiFunc { return func(*instance, []uint64) errno { return e } }

// serve is the [Host] of an instance.
func (in *instance) serve(index int, args []uint64) (uint32, error) {
	if in.system.calls++; in.system.calls > maxSystemCalls {
		in.stop(fmt.Errorf("%w: more than %d calls to WASI", ErrFuel, maxSystemCalls))
	}
	for i, t := range in.image.Imports[index].Params {
		if t == wasm.I32 {
			args[i] = uint64(uint32(args[i]))
		}
	}
	result := in.image.imports[index](in, args)
	return result, in.system.stopped
}

func (in *instance) stop(cause error) errno {
	in.system.stopped = cause
	return errnoInval
}

// load returns a copy of some memory, or nil if it is out of range.
func (in *instance) load(at, size uint64) []byte {
	if !in.holds(at, size) {
		return nil
	}
	b := make([]byte, size)
	in.Read(b, int(at))
	return b
}

func (in *instance) store(at uint64, b []byte) errno {
	if !in.holds(at, uint64(len(b))) {
		return errnoFault
	}
	in.Write(int(at), b)
	return errnoOK
}

func (in *instance) store32(at uint64, n uint32) errno {
	return in.store(at, binary.LittleEndian.AppendUint32(nil, n))
}

func (in *instance) store64(at, n uint64) errno {
	return in.store(at, binary.LittleEndian.AppendUint64(nil, n))
}

// noStrings takes (count *u32, size *u32).
func (in *instance) noStrings(args []uint64) errno {
	return max(in.store32(args[0], 0), in.store32(args[1], 0))
}

// clockResolution takes (clock, result *u64).
func (in *instance) clockResolution(args []uint64) errno { return in.store64(args[1], 1) }

// clockTime takes (clock, precision, result *u64).
func (in *instance) clockTime(args []uint64) errno { return in.store64(args[2], in.now()) }

func (in *instance) now() uint64 { return uint64(epoch + in.system.elapsed) }

// random takes (buffer, size).
func (in *instance) random(args []uint64) errno {
	size := args[1]
	if size > uint64(maxRandom-in.system.drawn) {
		return in.stop(fmt.Errorf("%w: more than %d random bytes", ErrFuel, maxRandom))
	}
	in.system.drawn += int(size)
	var b []byte
	for uint64(len(b)) < size {
		b = binary.LittleEndian.AppendUint64(b, in.system.random.Uint64())
	}
	return in.store(args[0], b[:size])
}

// exit takes (status).
func (in *instance) exit(args []uint64) errno {
	return in.stop(fmt.Errorf("%w with status %d", ErrExit, args[0]))
}

// write takes (descriptor, buffers *{pointer, size u32}, count, written *u32).
//
// Other kinds of hook print their decision. One that does so here has failed,
// rather than have its denial go unheard.
func (in *instance) write(args []uint64) errno {
	const stdout, stderr = 1, 2
	if args[0] == stdout {
		return in.stop(fmt.Errorf("%w (a hook returns its answer, and logs to standard error)", ErrStdout))
	}
	if args[0] != stderr {
		return errnoBadF
	}
	buffers := in.load(args[1], 8*min(args[2], maxVector))
	if buffers == nil {
		return errnoFault
	}
	var written uint64
	for b := range slices.Chunk(buffers, 8) {
		at, size := uint64(binary.LittleEndian.Uint32(b)), uint64(binary.LittleEndian.Uint32(b[4:]))
		if !in.holds(at, size) {
			return errnoFault
		}
		room := uint64(maxStderr - len(in.system.stderr))
		in.system.stderr = append(in.system.stderr, in.load(at, min(size, room))...)
		written += size
	}
	return in.store32(args[3], uint32(written))
}

// poll takes (subscriptions, events, count, fired *u32). There is nothing to wait
// for but the clock, so it sleeps until the first timeout.
func (in *instance) poll(args []uint64) errno {
	const subscriptionSize, eventSize = 48, 32
	if args[2] > maxVector {
		return errnoInval
	}
	var first []byte
	for s := range slices.Chunk(in.load(args[0], args[2]*subscriptionSize), subscriptionSize) {
		if isClock := s[8] == 0; isClock && (first == nil || in.timeout(s) < in.timeout(first)) {
			first = s
		}
	}
	if first == nil {
		return errnoInval
	}
	wait := in.timeout(first)
	if wait > uint64(maxSleep-in.system.slept) {
		return in.stop(ErrSleep)
	}
	in.system.slept += time.Duration(wait)
	in.system.elapsed += time.Duration(wait)
	event := make([]byte, eventSize)
	copy(event, first[:8]) // the caller's tag
	return max(in.store(args[1], event), in.store32(args[3], 1))
}

// timeout returns the nanoseconds until a subscription to a clock fires.
func (in *instance) timeout(subscription []byte) uint64 {
	t := binary.LittleEndian.Uint64(subscription[24:])
	if absolute := subscription[40]&1 != 0; absolute {
		return t - min(t, in.now())
	}
	return t
}
