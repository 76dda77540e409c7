//go:build js

package main

import (
	"syscall/js"

	"github.com/wasmapprove/wasmapprove/internal/diff"
	"github.com/wasmapprove/wasmapprove/web/internal/host"
)

// compare takes an old and a new bundle, and returns what changes between them.
func compare(args []js.Value) (any, error) {
	before, err := host.Policy(args[0])
	if err != nil {
		return nil, err
	}
	after, err := host.Policy(args[1])
	if err != nil {
		return nil, err
	}
	report, err := diff.Compare(before, after)
	if err != nil {
		return nil, err
	}
	return host.JSON(report)
}
