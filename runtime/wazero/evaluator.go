package wazero

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/wasmapprove/wasmapprove/runtime"
)

const (
	// maxEvaluators bounds the code that an engine keeps. A policy and its
	// amendments have a handful.
	maxEvaluators = 16

	// maxInterpreted is how often the same code is prepared for the interpreter. By
	// then that has cost what compiling does, and no short-lived process has so many layers.
	maxInterpreted = 8
)

// An evaluator is the code of rule modules. Their rules are data, which is no
// part of a program, so each amendment of a session brings the same code again.
type evaluator struct {
	binary []byte
	loads  atomic.Int64

	once     sync.Once
	compiled atomic.Bool
	native   runtime.Code
	err      error
}

// evaluators has the first few that an engine meets.
type evaluators struct {
	mu    sync.Mutex
	known []*evaluator
}

// find returns the evaluator of p, or nil if p is to have code of its own.
func (all *evaluators) find(p *runtime.Program) *evaluator {
	if p.Hook {
		return nil
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, e := range all.known {
		if bytes.Equal(e.binary, p.Binary) {
			return e
		}
	}
	if len(all.known) == maxEvaluators {
		return nil
	}
	e := &evaluator{binary: p.Binary}
	all.known = append(all.known, e)
	return e
}

// Compile returns the native code, which the first caller makes.
func (e *evaluator) Compile(p *runtime.Program) (runtime.Code, error) {
	e.once.Do(func() {
		e.native, e.err = compile(p, nil)
		e.compiled.Store(true)
	})
	if e.err != nil {
		return interpret(p) // slow code still gives the right answer
	}
	return shared{e.native}, nil
}

// adopt makes code that comes from elsewhere that of e, unless e is nil or has some.
func (e *evaluator) adopt(code runtime.Code) runtime.Code {
	if e != nil {
		e.once.Do(func() {
			e.native, code = code, shared{code}
			e.compiled.Store(true)
		})
		e.loads.Add(1)
	}
	return code
}

// shared is code that outlives its module. The collector frees it with the engine.
type shared struct{ runtime.Code }

func (shared) Close() error { return nil }
