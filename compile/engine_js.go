package compile

import "github.com/wasmapprove/wasmapprove/runtime"

// hookEngine is nil in a browser, which brings its own.
func hookEngine() runtime.Engine { return nil }
