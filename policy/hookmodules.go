package policy

import (
	"errors"
	"sync"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/runtime"
)

// hookModules holds the hook modules of a layer that have been needed so far.
//
// One may take hundreds of megabytes, and a short process needs each only once. So
// any but the first is kept only from its second call.
type hookModules struct {
	mu     sync.Mutex
	loads  map[bundle.Digest]func() (*runtime.Module, error) // nil for one that is not kept yet
	closed bool
}

// call gives input to the module of the named hook. Loading may take long, and
// holds up only those who need the same module.
func (h *hookModules) call(e runtime.Engine, b *bundle.Bundle, name string, input []byte) ([]byte, error) {
	load, kept := h.find(b.FindHook(name).Digest, func() (*runtime.Module, error) {
		binary, err := b.Hook(name)
		if err != nil {
			return nil, err
		}
		return runtime.LoadHook(e, binary)
	})
	m, err := load()
	if err != nil {
		return nil, err
	}
	if !kept {
		defer m.Close()
	}
	return m.Call(nil, input)
}

// find returns the way to get a module, and whether that is kept for other calls.
func (h *hookModules) find(d bundle.Digest, load func() (*runtime.Module, error)) (_ func() (*runtime.Module, error), kept bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch loaded, seen := h.loads[d]; {
	case h.closed:
		return func() (*runtime.Module, error) { return nil, runtime.ErrClosed }, false
	case h.loads == nil:
		h.loads = map[bundle.Digest]func() (*runtime.Module, error){d: sync.OnceValues(load)}
	case !seen:
		h.loads[d] = nil
		return load, false
	case loaded == nil:
		h.loads[d] = sync.OnceValues(load)
	}
	return h.loads[d], true
}

func (h *hookModules) close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	var errs []error
	for _, loaded := range h.loads {
		if loaded == nil {
			continue
		}
		if m, err := loaded(); err == nil {
			errs = append(errs, m.Close())
		}
	}
	return errors.Join(errs...)
}
