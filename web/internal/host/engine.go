//go:build js

package host

import (
	"errors"
	"syscall/js"
	"unsafe"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/runtime"
)

// Engine runs modules on the platform's WebAssembly.
//
// What happens once goes through syscall/js. What happens for each decision is a
// direct import, which passes only numbers and leaves no garbage.
type Engine struct{}

// Compile implements [runtime.Engine].
func (Engine) Compile(p *runtime.Program) (runtime.Code, error) {
	module, err := callEngine("compile", Array(p.Binary))
	if err != nil {
		return nil, err
	}
	return &code{module, p.Imports}, nil
}

// callEngine calls a function that returns its failure as a string.
func callEngine(name string, args ...any) (js.Value, error) {
	result := js.Global().Get("engine").Call(name, args...)
	if result.Type() == js.TypeString {
		return js.Undefined(), errors.New(result.String())
	}
	return result, nil
}

type code struct {
	module  js.Value
	imports []runtime.Signature
}

func (c *code) Instantiate(host runtime.Host) (runtime.Instance, error) {
	entries := make([]any, runtime.Entries)
	for e := range runtime.Entries {
		entries[e] = e.String()
	}
	in := &instance{serve: js.FuncOf(func(_ js.Value, args []js.Value) any { return c.serve(host, args) })}
	handle, err := callEngine("instantiate", c.module, map[string]any{
		"host": runtime.HostModule, "memory": runtime.MemoryExport, "entries": entries, "serve": in.serve,
	})
	if err != nil {
		in.serve.Release()
		return nil, err
	}
	in.handle = uint32(handle.Int())
	return in, nil
}

// serve is given the index of an import, then the low and the high half of each
// argument. It returns null to end the running call.
func (c *code) serve(host runtime.Host, halves []js.Value) any {
	index := halves[0].Int()
	args := make([]uint64, len(c.imports[index].Params))
	for i := range args {
		args[i] = uint64(halves[1+2*i].Int())
		if c.imports[index].Params[i] == wasm.I64 {
			args[i] |= uint64(halves[2+2*i].Int()) << 32
		}
	}
	result, err := host(index, args)
	if err != nil {
		return nil
	}
	return result
}

// Close leaves the work to the platform's collector.
func (*code) Close() error { return nil }

type instance struct {
	handle uint32
	serve  js.Func

	// returned is where a call leaves its result, and whether it trapped. It is not
	// on the stack, which may move while the call is served.
	returned [2]uint64
}

func (in *instance) Call(e runtime.Entry, a, b uint64) (uint64, error) {
	call(in.handle, uint32(e), a, b, unsafe.Pointer(&in.returned))
	if in.returned[1] != 0 {
		_, err := callEngine("trap")
		return 0, err
	}
	return in.returned[0], nil
}

func (in *instance) Size() int { return int(size(in.handle)) }

func (in *instance) Read(dst []byte, offset int) {
	read(in.handle, uint32(offset), unsafe.Pointer(unsafe.SliceData(dst)), uint32(len(dst)))
}

func (in *instance) Write(offset int, src []byte) {
	write(in.handle, uint32(offset), unsafe.Pointer(unsafe.SliceData(src)), uint32(len(src)))
}

func (in *instance) Close() error {
	in.serve.Release()
	_, err := callEngine("close", in.handle)
	return err
}

//go:wasmimport engine call
func call(handle, entry uint32, a, b uint64, returned unsafe.Pointer)

//go:wasmimport engine size
func size(handle uint32) uint32

//go:wasmimport engine read
//go:noescape
func read(handle, offset uint32, dst unsafe.Pointer, n uint32)

//go:wasmimport engine write
//go:noescape
func write(handle, offset uint32, src unsafe.Pointer, n uint32)
