// Package policytest makes policies for tests, from the text of a rules file
// that it calls test.rules.
package policytest

import (
	"testing"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/policy"
)

// Layer compiles text into a layer named "test".
func Layer(tb testing.TB, level policy.Level, text string) policy.Layer {
	tb.Helper()
	result, err := compile.Bundle(compile.Options{}, compile.Source{Name: "test.rules", Text: []byte(text)})
	if err != nil {
		tb.Fatal(err)
	}
	b, err := bundle.Open(result.Bundle)
	if err != nil {
		tb.Fatal(err)
	}
	return policy.Layer{Name: "test", Level: level, Bundle: b}
}

// Load returns a policy of the given layers, then text as the user's. It is
// closed when the test ends.
func Load(tb testing.TB, text string, layers ...policy.Layer) *policy.Policy {
	tb.Helper()
	p, err := policy.New(policy.Options{}, append(layers, Layer(tb, policy.User, text))...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { p.Close() })
	return p
}
