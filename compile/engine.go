//go:build !js

package compile

import (
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

func defaultEngine() runtime.Engine { return wazero.New() }

func eagerEngine() runtime.Engine { return wazero.Compiler() }
