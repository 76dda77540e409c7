package policy

import "github.com/wasmapprove/wasmapprove/runtime"

// A browser has an engine of its own, so none is linked in.
func defaultEngine() runtime.Engine { return nil }
