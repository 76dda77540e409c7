package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/handover"
	"github.com/wasmapprove/wasmapprove/internal/spell"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// The checks of [Set.Lint].
const (
	neverDecides = "never-decides"
	duplicate    = "duplicate"
	openAllow    = "open-allow"
	unknownID    = "unknown-id"
)

// A linter gives each rule one finding at most.
type linter struct {
	*Set
	found map[int]Finding
}

// Lint returns what loads but is unlikely to be meant, in the order of the
// rules. Exemptions may name the rules of s and of the built-in packs, and ids.
func (s *Set) Lint(ids ...string) ([]Finding, error) {
	l := linter{s, map[int]Finding{}}
	l.duplicates()
	l.shadows()
	l.openAllows()
	if err := l.exemptions(ids); err != nil {
		return nil, err
	}
	var findings []Finding
	for i := range s.Rules {
		if f, ok := l.found[i]; ok {
			findings = append(findings, f)
		}
	}
	return findings, nil
}

func (l linter) report(i int, check, format string, args ...any) {
	if _, ok := l.found[i]; !ok {
		l.found[i] = Finding{l.origins[i].Pos, check, fmt.Sprintf(format, args...)}
	}
}

// reportPair reports rule i for rule j, unless that blames a built-in pack for
// what a user wrote.
func (l linter) reportPair(i, j int, check, format string) {
	if !l.origins[i].builtin || l.origins[j].builtin {
		l.report(i, check, format, Pos{File: l.origins[j].File, Line: l.origins[j].Line})
	}
}

// exempted returns the names of the rules that some exemption can lift.
func (l linter) exempted() map[string]bool {
	names := map[string]bool{}
	for _, r := range l.Rules {
		if r.Kind == abi.Exemption {
			names[r.ID] = true
		}
	}
	return names
}

func (l linter) duplicates() {
	type key struct {
		kind      abi.RuleKind
		id, scope string
		decision  abi.Decision
		bypass    bool
	}
	keys, first, ids := make([]key, len(l.Rules)), map[key]int{}, map[string]int{}
	exempted := l.exempted()
	for i, r := range l.Rules {
		k := key{kind: r.Kind, decision: r.Decision, bypass: r.BypassSandbox}
		if r.Kind != abi.ConditionRule && r.ID != "" || len(exempted) > 0 && exempted[r.Name()] {
			k.id = r.Name() // it does not stand in for another
		}
		if r.Kind != abi.HostExecutable {
			k.scope = scopeOf(r)
		}
		keys[i] = k
		switch j, seen := first[k]; {
		case !seen:
			first[k] = i
		case r.Kind == abi.HostExecutable:
			l.reportPair(j, i, neverDecides, "the host_executable at %s replaces this one")
			first[k] = i
		default:
			l.reportPair(i, j, duplicate, "the same as the rule at %s")
		}
		if j, seen := ids[r.ID]; r.Kind == abi.ConditionRule && seen {
			l.reportPair(i, j, duplicate, "the rule at %s has the same id, so one exemption lifts both")
		} else if r.Kind == abi.ConditionRule {
			ids[r.ID] = i
		}
	}
	for i, k := range keys {
		k.id, k.bypass = "", false
		for k.kind != abi.Hook && k.decision != abi.Unmatched && k.decision < abi.Forbidden {
			k.decision++
			if j, ok := first[k]; ok {
				l.reportPair(i, j, neverDecides, shadowed)
			}
		}
	}
}

// scopeOf returns the same text for rules that apply to the same actions.
func scopeOf(r ruleset.Rule) string {
	if r.Condition != nil {
		return r.Condition.String()
	}
	var text []byte
	for _, alternatives := range sorted(r.Pattern) {
		text = abi.AppendStrings(text, alternatives)
	}
	return string(text)
}

// sorted returns a pattern with its alternatives in order, each once.
func sorted(pattern [][]string) [][]string {
	pattern = slices.Clone(pattern)
	for i, alternatives := range pattern {
		if len(alternatives) > 1 {
			pattern[i] = slices.Compact(slices.Sorted(slices.Values(alternatives)))
		}
	}
	return pattern
}

func (l linter) openAllows() {
	for i, r := range l.Rules {
		if r.Decision != abi.Allow || r.Kind == abi.NetworkRule {
			continue
		}
		what := openPrefix(r.Pattern)
		if r.Condition != nil {
			what = openCondition(r.Condition)
		}
		if what != "" {
			l.report(i, openAllow, "this allows %s, which can run anything", what)
		}
	}
}

// openCondition returns what c allows that hands over a shell, or "".
func openCondition(c *ruleset.Condition) (what string) {
	switch {
	case c.Op == ruleset.AnyOf:
		for _, part := range c.Of {
			what = cmp.Or(what, openCondition(part))
		}
	case c.Op == ruleset.Tool && (slices.Contains(c.Globs, abi.ShellTool) || slices.Contains(c.Globs, "*")),
		c.Op == ruleset.Command && len(c.Of)+len(c.Words) == 0:
		return "every command"
	case c.Op == ruleset.Command && len(c.Of) == 0:
		return openPrefix(c.Words)
	}
	return what
}

// openPrefix returns a prefix of pattern that hands over a shell, quoted, or "".
// It tries each program with the first few ways to go on, not with all of them.
func openPrefix(pattern [][]string) string {
	const maxTries = 64
	if len(pattern) == 0 {
		return ""
	}
	prefix := make([]string, len(pattern))
	for _, prefix[0] = range pattern[0] {
		if !handover.Open(prefix[:1]) {
			continue
		}
		for try := range maxTries {
			for i, alternatives := range pattern[1:] {
				prefix[i+1], try = alternatives[try%len(alternatives)], try/len(alternatives)
			}
			if try > 0 {
				break
			}
			if handover.Open(prefix) {
				return fmt.Sprintf("%q", strings.Join(prefix, " "))
			}
		}
	}
	return ""
}

func (l linter) exemptions(ids []string) error {
	const maxHints = 20 // each one looks at every id
	if len(l.exempted()) == 0 {
		return nil
	}
	builtin, err := allPacks()
	if err != nil {
		return err
	}
	decisions := map[string]abi.Decision{}
	for _, id := range ids {
		decisions[id] = abi.Prompt
	}
	for _, r := range slices.Concat(builtin.Rules, l.Rules) {
		if r.Decision != abi.Unmatched && r.Kind != abi.Hook {
			decisions[r.Name()] = max(decisions[r.Name()], r.Decision)
		}
	}
	known, unknown := slices.Sorted(maps.Keys(decisions)), 0
	for i, r := range l.Rules {
		switch d := decisions[r.ID]; {
		case r.Kind != abi.Exemption || d.Restricts():
		case d == abi.Allow:
			l.report(i, neverDecides, "%q is an allow, and an exemption lifts only restrictions", r.ID)
		default:
			msg := fmt.Sprintf("no rule has the id %q", r.ID)
			if unknown++; unknown <= maxHints {
				msg = strings.TrimSuffix(msg+"; "+spell.Suggest(r.ID, known...), "; ")
			}
			l.report(i, unknownID, "%s", msg)
		}
	}
	return nil
}

func allPacks() (*Set, error) {
	names, err := packNames()
	if err != nil {
		return nil, err
	}
	sources, err := readPacks(names)
	if err != nil {
		return nil, err
	}
	return Load(sources...)
}
