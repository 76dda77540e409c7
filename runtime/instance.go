package runtime

import (
	"fmt"
	"slices"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

const (
	// maxIdleGrowth is how far past twice its first size a rule module's memory may
	// grow and still be kept.
	maxIdleGrowth = 8 << 20

	// maxHookAnswer is ample for a decision and its message.
	maxHookAnswer = 64 << 10

	// initFuel is for a hook's _initialize: Go needs a fiftieth of it to start.
	initFuel = 5_000_000
)

// An instance is an engine's Instance, and what the host keeps for it.
type instance struct {
	Instance
	image    *image
	maxSize  int // of a memory that is worth keeping
	system   system
	snapshot *snapshot // of a hook
	dirty    bool      // it may differ from the snapshot
}

func (m *Module) instantiate(code Code) (_ *instance, err error) {
	in := &instance{image: m.image}
	if in.Instance, err = code.Instantiate(in.serve); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if s := m.snapshot.Load(); s != nil {
		err = in.adopt(s)
	} else if err = in.start(); err == nil && m.Hook {
		m.snapshot.Store(in.snapshot)
	}
	if err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

// start brings a new instance to the state that calls begin in.
func (in *instance) start() error {
	for _, s := range in.image.data {
		in.Write(s.Offset, s.Bytes)
	}
	if !in.image.Hook {
		// A rule module grows in steps that are in proportion to its size, and the
		// larger it is, the more it costs to replace.
		in.maxSize = 2*in.Size() + maxIdleGrowth
		return nil
	}
	if _, err := in.Call(wasm.EntryInit, initFuel, 0); err != nil {
		return in.failure(fmt.Errorf("%w while starting", in.diagnose(err)))
	}
	return in.takeSnapshot()
}

// outgrown reports whether the instance should be dropped, as memory never
// shrinks. A hook could tell that it has grown, so for a hook any growth counts.
func (in *instance) outgrown() bool { return in.Size() > in.maxSize }

func (in *instance) call(dst, input []byte, fuel int64) ([]byte, error) {
	if in.snapshot != nil {
		if err := in.restore(); err != nil {
			return dst, err
		}
	}
	size := uint64(len(input))
	at, err := in.Call(wasm.EntryAlloc, uint64(fuel), size)
	if err != nil {
		return dst, in.failure(in.diagnose(err))
	}
	if !in.holds(at, size) {
		return dst, in.failure(fmt.Errorf("%w from alloc", ErrPointer))
	}
	in.Write(int(at), input)
	place, err := in.Call(wasm.EntryEvaluate, at, size)
	if err != nil {
		return dst, in.failure(in.diagnose(err))
	}
	return in.appendAnswer(dst, place>>32, uint64(uint32(place)))
}

func (in *instance) appendAnswer(dst []byte, at, size uint64) ([]byte, error) {
	switch {
	case !in.holds(at, size):
		return dst, in.failure(fmt.Errorf("%w from evaluate", ErrPointer))
	case in.image.Hook && size > maxHookAnswer:
		return dst, in.failure(fmt.Errorf("%w: %d bytes, and the limit is %d", ErrAnswer, size, maxHookAnswer))
	}
	n := len(dst)
	dst = slices.Grow(dst, int(size))[:n+int(size)]
	in.Read(dst[n:], int(at))
	return dst, nil
}

// holds reports whether memory has size bytes at an offset.
func (in *instance) holds(at, size uint64) bool {
	end := uint64(in.Size())
	return at <= end && size <= end-at
}

func (in *instance) fuelLeft() int64 { return in.counter(wasm.RegisterFuel) }

// counter reads a counter. If the engine cannot, it counts as not run out.
func (in *instance) counter(register uint64) int64 {
	n, _ := in.Call(wasm.EntryGet, register, 0)
	return int64(n)
}

// diagnose finds the cause of a trap.
func (in *instance) diagnose(trap error) error {
	switch depth := in.counter(wasm.RegisterDepth); {
	case in.system.stopped != nil:
		return in.system.stopped
	case in.fuelLeft() < 0:
		return ErrFuel
	case depth == wasm.OutOfMemory:
		return fmt.Errorf("%w (at most %d MiB)", ErrMemory, in.image.maxMemory()>>20)
	case depth < 0:
		return fmt.Errorf("%w of %d", ErrDepth, wasm.MaxDepth)
	}
	return fmt.Errorf("%w (%w)", ErrTrap, trap)
}

func (in *instance) failure(cause error) error {
	return &Failure{Cause: cause, Stderr: string(in.system.stderr)}
}
