//go:build node

package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestNodeClients needs Node and wat2wasm.
func TestNodeClients(t *testing.T) {
	followPages(t, "node", func(*testscript.Env) error { return nil })
}
