package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/open-policy-agent/opa/v1/ast"
	_ "github.com/open-policy-agent/opa/v1/features/wasm"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
)

// opaLookup gives OPA its best case: the rules are a nested map in a data
// document that is already in its own form, and the query is prepared.
func opaLookup(target string) func([]rule) (lookup, error) {
	return func(rules []rule) (lookup, error) {
		ctx := context.Background()
		prepared, err := rego.New(
			rego.Query("data.bench.result"),
			rego.Module("bench.rego", "package bench\nresult := data.rules[input.argv[0]][input.argv[1]][input.argv[2]]"),
			rego.Store(inmem.NewFromObjectWithOpts(opaData(rules), inmem.OptReturnASTValuesOnRead(target == "rego"))),
			rego.Target(target),
		).PrepareForEval(ctx)
		if err != nil {
			return nil, err
		}
		var inputs [queries]ast.Value
		for i := range inputs {
			inputs[i] = ast.MustInterfaceToValue(map[string]any{"argv": query(rules, i).argv()})
		}
		return func(i int) error {
			results, err := prepared.Eval(ctx, rego.EvalParsedInput(inputs[i%queries]), rego.EvalMetrics(metrics.NoOp()))
			if err != nil {
				return err
			}
			if len(results) != 1 || results[0].Expressions[0].Value.(map[string]any)["justification"] != query(rules, i).justification {
				return fmt.Errorf("OPA answered %v", results)
			}
			return nil
		}, nil
	}
}

func opaData(rules []rule) map[string]any {
	root := map[string]any{}
	for _, r := range rules {
		node := root
		for _, word := range r.words {
			if node[word] == nil {
				node[word] = map[string]any{}
			}
			node = node[word].(map[string]any)
		}
		node["decision"], node["justification"] = r.decision, r.justification
	}
	return map[string]any{"rules": root}
}

// cedarLookup puts the three words in a policy's scope, where Cedar tests them
// fastest.
func cedarLookup(rules []rule) (lookup, error) {
	var text strings.Builder
	for _, r := range rules {
		effect := "forbid"
		if r.decision == "allow" {
			effect = "permit"
		}
		fmt.Fprintf(&text, "%s (principal == Program::%q, action == Action::%q, resource == Word::%q);\n",
			effect, r.words[0], r.words[1], r.words[2])
	}
	policies, err := cedar.NewPolicySetFromBytes("bench.cedar", []byte(text.String()))
	if err != nil {
		return nil, err
	}
	var requests [queries]cedar.Request
	for i := range requests {
		words := query(rules, i).words
		requests[i] = cedar.Request{
			Principal: cedar.NewEntityUID("Program", cedar.String(words[0])),
			Action:    cedar.NewEntityUID("Action", cedar.String(words[1])),
			Resource:  cedar.NewEntityUID("Word", cedar.String(words[2])),
		}
	}
	entities := cedar.EntityMap{}
	return func(i int) error {
		decision, why := cedar.Authorize(policies, entities, requests[i%queries])
		if len(why.Reasons) != 1 || (decision == cedar.Allow) != (query(rules, i).decision == "allow") {
			return fmt.Errorf("cedar answered %v, %v", decision, why)
		}
		return nil
	}, nil
}
