package main

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

func init() {
	register(section{20, "call", "One warm lookup: ours metered, JSON in to JSON out; the peers' with parsed input", call})
}

// A lookup finds the rule for the i-th query, and fails if it is the wrong one.
type lookup func(i int) error

// queries is how many different commands each lookup cycles through.
const queries = 10

// query returns the rule that the i-th query matches. They are spread evenly.
func query(rules []rule, i int) *rule { return &rules[i%queries*len(rules)/queries] }

func call(e *env, t *table) error {
	var samplers []sampler
	var lookups []lookup
	for _, c := range []struct {
		prepare func([]rule) (lookup, error)
		rules   int
	}{{moduleLookup, 100}, {opaLookup("rego"), 100}, {opaLookup("wasm"), 100}, {cedarLookup, 100}, {moduleLookup, 10}, {moduleLookup, 10_000}} {
		f, err := c.prepare(makeRules(c.rules))
		if err != nil {
			return err
		}
		lookups, samplers = append(lookups, f), append(samplers, calls(f))
	}
	ns, err := e.race(samplers...)
	if err != nil {
		return err
	}
	t.row("", "wasmapprove", "other", "ratio", "target", "")
	t.faster("OPA native, 100 rules", ns[0], ns[1], 10)
	t.faster("OPA Wasm, 100 rules", ns[0], ns[2], 40)
	t.faster("cedar-go, 100 rules", ns[0], ns[3], 2)
	t.within("10000 rules, against 10", ns[5], ns[4], 1.3)
	allocs := testing.AllocsPerRun(1000, func() { err = lookups[0](0) })
	t.target(allocs == 0, "allocations in a call", fmt.Sprint(allocs), "", "", "0")
	return err
}

func moduleLookup(rules []rule) (lookup, error) {
	result, err := compile.Bundle(compile.Options{}, compile.Source{Name: "bench.rules", Text: source(rules)})
	if err != nil {
		return nil, err
	}
	b, err := bundle.Open(result.Bundle)
	if err != nil {
		return nil, err
	}
	module, err := runtime.Load(wazero.New(), b.Module)
	if err != nil {
		return nil, err
	}
	var inputs, answers [queries][]byte
	for i := range queries {
		r := query(rules, i)
		inputs[i] = append(abi.AppendStrings([]byte(`{"argv":`), r.argv()), '}')
		answers[i] = fmt.Appendf(nil, `{"matchedRules":[{"prefixRuleMatch":{"matchedPrefix":%s,"decision":%q,"justification":%q}}],"decision":%[2]q}`,
			abi.AppendStrings(nil, r.words[:]), r.decision, r.justification)
	}
	var out []byte
	return func(i int) (err error) {
		if out, err = module.Call(out[:0], inputs[i%queries]); err == nil && !bytes.Equal(out, answers[i%queries]) {
			err = fmt.Errorf("the module answered %s", out)
		}
		return err
	}, nil
}
