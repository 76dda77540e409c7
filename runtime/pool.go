package runtime

import (
	goruntime "runtime"
	"sync"
	"sync/atomic"
)

// A pool holds the instances of one piece of code, each in a slot.
//
// The pool owns its slots, so that it can bound and close them. A sync.Pool only
// remembers which slot each processor used last: a warm call then touches no
// memory that another core writes, and a garbage collection costs no instance.
type pool struct {
	code        Code
	provisional Provisional  // code, if it is that
	credit      atomic.Int64 // the fuel left to spend on provisional code
	retire      sync.Once

	slots  []slot
	recent sync.Pool
	queue  atomic.Uint32 // spreads out the callers that have to wait
	closed atomic.Bool
}

type slot struct {
	sync.Mutex
	instance *instance // nil until it is needed
	_        [112]byte // keeps slots in cache lines of their own
}

func newPool(code Code) *pool {
	// A caller may be descheduled while it holds a slot, hence the spares.
	p := &pool{code: code, slots: make([]slot, 2*goruntime.GOMAXPROCS(0))}
	if c, ok := code.(Provisional); ok {
		p.provisional = c
		p.credit.Store(c.BreakEven())
	}
	return p
}

// acquire returns a locked slot, or nil if p is closed.
func (p *pool) acquire() *slot {
	s, ok := p.recent.Get().(*slot)
	if !ok || !s.TryLock() {
		s = p.search()
	}
	if p.closed.Load() {
		s.Unlock()
		return nil
	}
	return s
}

func (p *pool) search() *slot {
	for i := range p.slots {
		if s := &p.slots[i]; s.TryLock() {
			return s
		}
	}
	s := &p.slots[p.queue.Add(1)%uint32(len(p.slots))]
	s.Lock()
	return s
}

func (p *pool) release(s *slot) {
	s.Unlock()
	p.recent.Put(s)
}

// drain closes p, and each instance as soon as it is idle.
func (p *pool) drain() {
	p.closed.Store(true)
	for i := range p.slots {
		s := &p.slots[i]
		s.Lock()
		s.discard()
		s.Unlock()
	}
}

func (s *slot) discard() {
	if s.instance != nil {
		s.instance.Close()
		s.instance = nil
	}
}
