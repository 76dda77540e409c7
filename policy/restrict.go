package policy

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/shell"
)

// restrict applies the restrictions that hit a part, each once.
func (j *judge) restrict(part int) {
	s := &j.states[part]
	var applied, exempted *abi.Rule
	for i := range s.hits {
		h := &s.hits[i]
		if !h.rule.Decision.Restricts() || h.rule == applied || !j.concerns(h) {
			continue
		}
		if j.isExempt(h) {
			if h.Truth > abi.Maybe && h.rule != exempted {
				j.Exempted, exempted = append(j.Exempted, j.match(h)), h.rule
			}
			continue
		}
		applied = h.rule
		if h.Truth < abi.Yes && (h.rule.Kind != abi.Hook || h.rule.Event == abi.PreToolUse) {
			s.doubt, s.uncertain = h.rule, true
		}
		if h.Truth > abi.Maybe && h.rule.Kind != abi.Hook {
			j.apply(j.match(h))
		}
	}
}

func (j *judge) apply(m Match) {
	j.Matches = append(j.Matches, m)
	j.Parts[m.Part].Decision = max(j.Parts[m.Part].Decision, m.Decision)
}

// concerns reports whether a restriction is about what it hit.
//
// Agents send every script as "bash -lc SCRIPT", and that shell is no command of
// the script: a rule against bash must not stop them all. It is seen only by a
// prefix that has its option, where the script is not plain, as in Codex; and by
// a rule that names no program, where the script runs nothing.
func (j *judge) concerns(h *hit) bool {
	if h.part > 0 || j.carrier == nil {
		return true
	}
	switch h.rule.Length {
	case 0:
		return j.states[0].children == 0
	case 1:
		return false
	}
	_, plain := shell.Plain(j.carrier)
	return !plain
}

// isExempt reports whether an exemption lifts a hit, in the same reading.
func (j *judge) isExempt(h *hit) bool {
	return h.rule.Kind != abi.Hook && slices.ContainsFunc(j.states[h.part].exemptions, func(e hit) bool {
		return e.Reading == h.Reading && e.rule.ID == h.rule.Name() && (e.layer.Level == h.layer.Level || h.layer.Level == Builtin)
	})
}

// askIfUnreadable makes a part that cannot be read ask, if a layer has a
// restriction that it might escape. The prompt is the managed layer's if it can be.
func (j *judge) askIfUnreadable(part int, modules []*module) {
	p := &j.script.Parts[part]
	if p.Unreadable == "" {
		return
	}
	j.states[part].uncertain = true
	rule := &abi.Rule{
		Kind: abi.ConditionRule, ID: Unreadable, Decision: abi.Prompt,
		Justification: "What this runs cannot be checked: " + p.Unreadable + ". Write the commands out plainly.",
	}
	var asks *hit
	for order, m := range modules {
		h := &hit{abi.Hit{Reading: p.Readings[0], Truth: abi.Yes}, rule, &m.Layer, part, order}
		if m.Bundle.Traits.RestrictsCommands && !j.isExempt(h) && (asks == nil || m.Level == Managed) {
			asks = h
		}
	}
	if asks != nil {
		j.apply(j.match(asks))
	}
}
