// Package wasmtime runs modules on Wasmtime, to prove that a second engine gives
// the same answers for the same fuel.
//
// It is a module of its own because it needs cgo. The Wasmtime that it links is
// old and lacks later security fixes: use it for modules that you built yourself.
package wasmtime

import (
	"errors"
	"strings"

	"github.com/bytecodealliance/wasmtime-go"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/runtime"
)

// New returns an engine that compiles each module as it is loaded.
func New() runtime.Engine { return engine{wasmtime.NewEngine()} }

type engine struct{ *wasmtime.Engine }

func (e engine) Compile(p *runtime.Program) (runtime.Code, error) {
	module, err := wasmtime.NewModule(e.Engine, p.Binary)
	if err != nil {
		return nil, err
	}
	return &code{e.Engine, module, p.Imports}, nil
}

type code struct {
	engine  *wasmtime.Engine
	module  *wasmtime.Module
	imports []runtime.Signature
}

func (c *code) Instantiate(host runtime.Host) (runtime.Instance, error) {
	in := &instance{store: wasmtime.NewStore(c.engine)}
	imports := make([]wasmtime.AsExtern, len(c.imports))
	for i, s := range c.imports {
		imports[i] = hostFunc(in.store, host, i, s)
	}
	exports, err := wasmtime.NewInstance(in.store, c.module, imports)
	if err != nil {
		return nil, err
	}
	in.memory = exports.GetExport(in.store, runtime.MemoryExport).Memory()
	for e := range runtime.Entries {
		in.entries[e] = exports.GetFunc(in.store, e.String())
	}
	return in, nil
}

// Close leaves the work to the binding's finalizers.
func (*code) Close() error { return nil }

func hostFunc(store *wasmtime.Store, host runtime.Host, index int, s runtime.Signature) *wasmtime.Func {
	call := func(_ *wasmtime.Caller, values []wasmtime.Val) ([]wasmtime.Val, *wasmtime.Trap) {
		args := make([]uint64, len(values))
		for i, v := range values {
			if s.Params[i] == wasm.I32 {
				args[i] = uint64(v.I32())
			} else {
				args[i] = uint64(v.I64())
			}
		}
		result, err := host(index, args)
		switch {
		case err != nil:
			return nil, wasmtime.NewTrap(err.Error())
		case s.Result == wasm.Void:
			return nil, nil
		}
		return []wasmtime.Val{wasmtime.ValI32(int32(result))}, nil
	}
	return wasmtime.NewFunc(store, wasmtime.NewFuncType(valueTypes(s.Params...), valueTypes(s.Result)), call)
}

func valueTypes(types ...wasm.Type) (list []*wasmtime.ValType) {
	for _, t := range types {
		switch t {
		case wasm.I32:
			list = append(list, wasmtime.NewValType(wasmtime.KindI32))
		case wasm.I64:
			list = append(list, wasmtime.NewValType(wasmtime.KindI64))
		}
	}
	return list
}

type instance struct {
	store   *wasmtime.Store
	memory  *wasmtime.Memory
	entries [runtime.Entries]*wasmtime.Func
}

func (in *instance) Call(e runtime.Entry, a, b uint64) (uint64, error) {
	result, err := in.entries[e].Call(in.store, int64(a), int64(b))
	if err != nil {
		line, _, _ := strings.Cut(err.Error(), "\n")
		return 0, errors.New(strings.TrimPrefix(line, "wasm trap: "))
	}
	return uint64(result.(int64)), nil
}

func (in *instance) bytes() []byte                { return in.memory.UnsafeData(in.store) }
func (in *instance) Size() int                    { return len(in.bytes()) }
func (in *instance) Read(dst []byte, offset int)  { copy(dst, in.bytes()[offset:]) }
func (in *instance) Write(offset int, src []byte) { copy(in.bytes()[offset:], src) }

// Close lets go of the store. The binding keeps a store's host functions alive,
// and so this instance, which would keep the store from being finalized.
func (in *instance) Close() error {
	*in = instance{}
	return nil
}
