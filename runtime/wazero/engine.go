// Package wazero runs modules on wazero, which is pure Go.
//
// Use [New], or [NewCached] in a program that runs hooks, or exits soon.
// Every engine here gives the same answers for the same fuel.
package wazero

import (
	"math"

	"github.com/wasmapprove/wasmapprove/runtime"
)

const (
	// fuelPerByte is the fuel that the interpreter spends in the time that the
	// compiler needs for a byte of code.
	fuelPerByte = 2

	// maxTangle bounds the functions that the compiler is given, since its time
	// and memory grow faster than their size: a function this tangled may take
	// seconds. The interpreter is linear, and runs the rest.
	maxTangle = 1 << 20
)

// New returns the default engine. It interprets a module at first, which costs
// next to nothing to set up, and compiles it once the work done, or the size of
// an input, would have paid for that. Rule modules that differ only in their data
// share their native code, which lasts as long as the engine.
func New() runtime.Engine { return new(tiered) }

// Interpreter returns an engine that never compiles.
func Interpreter() runtime.Engine { return interpreter{} }

// Compiler returns an engine that compiles each module as it is loaded. It still
// interprets on a platform that wazero has no compiler for, and a module that
// would take the compiler too long.
func Compiler() runtime.Engine { return compiler{} }

type interpreter struct{}

func (interpreter) Compile(p *runtime.Program) (runtime.Code, error) { return interpret(p) }

type compiler struct{}

func (compiler) Compile(p *runtime.Program) (runtime.Code, error) { return compile(p, nil) }

type tiered struct{ evaluators }

func (t *tiered) Compile(p *runtime.Program) (runtime.Code, error) {
	e := t.find(p)
	if e == nil {
		return interpretUntil(p, compiler{}, 1)
	}
	loads := e.loads.Add(1)
	if loads > maxInterpreted || e.compiled.Load() {
		return e.Compile(p)
	}
	return interpretUntil(p, e, loads)
}

// interpretUntil interprets p until it is worth giving to a better engine, whose
// work so many modules would share.
func interpretUntil(p *runtime.Program, better runtime.Engine, sharers int64) (runtime.Code, error) {
	c, err := interpret(p)
	if err != nil {
		return nil, err
	}
	return &provisional{c, p, better, sharers}, nil
}

type provisional struct {
	runtime.Code
	program *runtime.Program
	better  runtime.Engine
	sharers int64
}

func (c *provisional) BreakEven() int64 {
	if c.program.Tangle > maxTangle {
		return math.MaxInt64
	}
	return fuelPerByte * (int64(len(c.program.Binary)) + c.program.Tangle) / c.sharers
}

func (c *provisional) Optimize() (runtime.Code, error) { return c.better.Compile(c.program) }
