//go:build !js

package compile

import (
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// hookEngine only has to start a module once, which is not worth compiling for.
func hookEngine() runtime.Engine { return wazero.Interpreter() }
