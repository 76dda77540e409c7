// Package runtime runs one WebAssembly module, bounded and deterministic. It
// knows the calling convention of package abi, and nothing of approvals.
//
// A module is someone else's file. Loading scans it within fixed bounds, then
// rewrites it to count its own fuel and call depth, so that a limit trips at the
// same instruction on every [Engine] and no clock is involved. The same module
// and input always give the same answer, or the same [Failure].
//
// A hook may import from WASI, where it finds a fixed clock, seeded randomness,
// and no arguments, environment, files or network.
package runtime

import (
	"errors"
	"sync/atomic"
)

// A Module is a loaded module. It is safe for concurrent use.
type Module struct {
	*image
	pool     atomic.Pointer[pool]
	snapshot atomic.Pointer[snapshot] // of a hook, once an instance has started
}

// Call gives input to the module and appends its answer to dst. On compiled
// code, and with room in dst, it allocates nothing.
func (m *Module) Call(dst, input []byte) ([]byte, error) {
	return m.call(dst, input, m.fuel(input), nil)
}

// Measure is like Call, and also returns the fuel that the call spent.
func (m *Module) Measure(dst, input []byte) (answer []byte, fuel int64, err error) {
	return m.CallWithin(dst, input, m.maxFuel)
}

// CallWithin is like Measure, but the call may spend no more than budget. It lets
// several calls share one.
func (m *Module) CallWithin(dst, input []byte, budget int64) (answer []byte, fuel int64, err error) {
	answer, err = m.call(dst, input, min(m.fuel(input), budget), &fuel)
	return answer, fuel, err
}

func (m *Module) call(dst, input []byte, fuel int64, spent *int64) (answer []byte, err error) {
	for {
		p := m.pool.Load()
		if p.provisional == nil {
			answer, err = m.run(p, dst, input, fuel, spent)
		} else {
			answer, err = m.runProvisional(p, dst, input, fuel, spent)
		}
		if err == nil || !errors.Is(err, ErrClosed) || m.pool.Load() == p {
			return answer, err
		}
		// Better code has taken the place of p.
	}
}

// runProvisional runs a call on slow code for as long as that is cheaper than
// optimizing. Calls have no effects, so one that takes longer is started over.
func (m *Module) runProvisional(p *pool, dst, input []byte, fuel int64, spent *int64) ([]byte, error) {
	const leastFuelPerByte = 2
	credit := p.credit.Load()
	if credit > leastFuelPerByte*int64(len(input)) {
		if spent == nil {
			spent = new(int64)
		}
		answer, err := m.run(p, dst, input, min(fuel, credit), spent)
		p.credit.Add(-*spent)
		if fuel <= credit || !errors.Is(err, ErrFuel) {
			return answer, err
		}
	}
	m.optimize(p)
	return dst, ErrClosed
}

// optimize closes p and puts a pool of better code in its place, unless p is
// closed already.
func (m *Module) optimize(p *pool) {
	p.retire.Do(func() {
		code, err := p.provisional.Optimize()
		if err != nil {
			m.pool.Store(newPool(final{p.code})) // slow code still gives the right answer
			p.drain()
			return
		}
		m.pool.Store(newPool(code))
		p.drain()
		p.code.Close()
	})
}

// final hides that code is [Provisional].
type final struct{ Code }

// run makes one call on an instance from p.
func (m *Module) run(p *pool, dst, input []byte, fuel int64, spent *int64) (answer []byte, err error) {
	s := p.acquire()
	if s == nil {
		return dst, ErrClosed
	}
	defer p.release(s)
	if s.instance == nil {
		if s.instance, err = m.instantiate(p.code); err != nil {
			return dst, err
		}
	}
	answer, err = s.instance.call(dst, input, fuel)
	if spent != nil {
		*spent = fuel - max(s.instance.fuelLeft(), 0)
	}
	if err != nil || s.instance.outgrown() {
		s.discard()
	}
	return answer, err
}

// Close waits for calls in progress, then frees the module's code and instances.
// Later calls return [ErrClosed].
func (m *Module) Close() (err error) {
	for {
		p := m.pool.Load()
		p.retire.Do(func() {
			p.drain()
			err = p.code.Close()
		})
		if m.pool.Load() == p {
			return err
		}
	}
}
