package compile

import "github.com/wasmapprove/wasmapprove/runtime"

// defaultEngine is nil in a browser, which brings its own.
func defaultEngine() runtime.Engine { return nil }

func eagerEngine() runtime.Engine { return nil }
