//go:build js

package main

import (
	"encoding/json"
	"syscall/js"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/web/internal/host"
)

// An explanation is the way of one action, up to where somebody must be asked.
// src/types.ts describes the fields.
type explanation struct {
	Result  json.RawMessage  `json:"result"`
	Parts   []part           `json:"parts"`
	Rules   []*abi.Rule      `json:"rules"` // of the matches, each once: they are long
	Hooks   []*abi.Rule      `json:"hooks"`
	Outcome approval.Outcome `json:"outcome"`
}

type part struct {
	Text        string       `json:"text"`
	Parent      int          `json:"parent"`
	Span        *span        `json:"span,omitempty"`
	Decision    abi.Decision `json:"decision"`
	Transparent bool         `json:"transparent"`
	Note        string       `json:"note,omitempty"`
	Matches     []match      `json:"matches"`
}

type match struct {
	Rule     int          `json:"rule"` // an index of Rules
	Decision abi.Decision `json:"decision"`
	Doubtful bool         `json:"doubtful"`
	Exempted bool         `json:"exempted"`
}

// explain takes the line of a check through the rules and the hooks.
func (e *evaluator) explain(args []js.Value) (any, error) {
	c, err := parse(args[0])
	if err != nil {
		return nil, err
	}
	o, err := c.Preview(e.policy, nil)
	if o.Status == approval.StatusFailed { // any other refusal is an answer
		return nil, err
	}
	x := explanation{Result: c.AppendResult(nil, &o.Verdict, &o.Requirement), Hooks: []*abi.Rule{}, Outcome: o}
	x.Parts, x.Rules = describe(&o.Verdict, &c.Action)
	for _, hook := range o.Verdict.Hooks {
		x.Hooks = append(x.Hooks, hook.Rule)
	}
	return host.JSON(x)
}

func describe(v *policy.Verdict, a *abi.Action) (parts []part, rules []*abi.Rule) {
	parts = make([]part, len(v.Parts))
	for i, p := range v.Parts {
		parts[i] = part{Text: p.Text, Parent: p.Parent, Decision: p.Decision, Transparent: p.Transparent, Note: p.Note, Matches: []match{}}
	}
	index := map[*abi.Rule]int{}
	add := func(matches []policy.Match, exempted bool) {
		for _, m := range matches {
			if _, ok := index[m.Rule]; !ok {
				index[m.Rule], rules = len(rules), append(rules, m.Rule)
			}
			p := &parts[m.Part]
			p.Matches = append(p.Matches, match{index[m.Rule], m.Decision, m.Doubtful, exempted})
		}
	}
	add(v.Matches, false)
	add(v.Exempted, true)
	if n := len(a.Command); n > 0 {
		locate(parts, a.Command[n-1])
	}
	return parts, rules
}
