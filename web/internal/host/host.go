//go:build js

// Package host is what a Go program of the npm package has of JavaScript: a way
// to be called, and the platform's WebAssembly as an engine. src/program.ts and
// src/engine.ts are the other side.
//
// Each program has a global object of its own, which is not the page's.
package host

import (
	"encoding/json"
	"runtime/debug"
	"syscall/js"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A Method answers a call from JavaScript. Its error is thrown there.
type Method func(args []js.Value) (any, error)

// Serve makes methods callable by their names, and never returns.
func Serve(methods map[string]Method) {
	// Little is live, so by default Go would collect every few hundred decisions.
	// The compiler's memory ends at 1 GiB: see scripts/build.ts.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(640 << 20)

	for name, method := range methods {
		js.Global().Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any {
			result, err := method(args)
			if err != nil {
				return js.Global().Get("Error").New(err.Error())
			}
			return result
		}))
	}
	select {}
}

// Policy returns the policy of the bundle in a Uint8Array.
func Policy(array js.Value) (*policy.Policy, error) {
	b, err := bundle.Open(Bytes(array))
	if err != nil {
		return nil, err
	}
	return policy.New(policy.Options{Engine: Engine{}}, policy.Layer{Name: b.Name, Bundle: b})
}

// Bytes returns a copy of a Uint8Array.
func Bytes(array js.Value) []byte {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

// Array returns a copy of data as a Uint8Array.
func Array(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// JSON returns v as text, which crosses at once where an object would cross
// field by field.
func JSON(v any) (any, error) {
	text, err := json.Marshal(v)
	return string(text), err
}
