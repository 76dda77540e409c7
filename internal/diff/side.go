package diff

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A side is one of the two policies.
type side struct {
	policy *policy.Policy
	other  *side
	isNew  bool

	rules    []abi.Rule // the alternatives of each pattern are sorted
	keys     []key      // for each rule
	has      map[key]bool
	exempted map[string]bool // the names that exemptions lift
	strict   bool            // it can be asked for Codex's strict matching

	byProgram map[string][]*abi.Rule
}

// A key is what a rule means. It leaves out where it is written, and why.
type key struct {
	kind    abi.RuleKind
	outcome Outcome
	matches string
}

func readSides(before, after *policy.Policy) (old, next *side, err error) {
	old, next = &side{policy: before}, &side{policy: after, isNew: true}
	old.other, next.other = next, old
	var reading sync.WaitGroup
	reading.Go(func() { err = old.read() })
	nextErr := next.read()
	reading.Wait()
	if err := errors.Join(err, nextErr); err != nil {
		return nil, nil, err
	}
	old.identify()
	next.identify()
	return old, next, nil
}

func (s *side) read() (err error) {
	if s.rules, err = s.policy.Rules(); err != nil {
		return err
	}
	s.exempted, s.strict = map[string]bool{}, len(s.policy.Layers()) == 1
	for _, r := range s.rules {
		for i, words := range r.Pattern {
			slices.Sort(words)
			r.Pattern[i] = slices.Compact(words)
		}
		switch r.Kind {
		case abi.PrefixRule, abi.NetworkRule:
			if len(r.Pattern) == 0 || slices.ContainsFunc(r.Pattern, func(words []string) bool { return len(words) == 0 }) {
				return errors.New(r.Source() + ": the bundle has a rule with an empty pattern")
			}
		case abi.Exemption:
			s.exempted[r.ID], s.strict = true, false
		case abi.ConditionRule, abi.Hook:
			s.strict = false
		}
	}
	return nil
}

// identify gives each rule its key. An exemption that names a line has the rules
// on that line in its key, so that it differs if they move and it does not.
func (s *side) identify() {
	s.keys, s.has = make([]key, len(s.rules)), make(map[key]bool, len(s.rules))
	onLine := map[string][]string{}
	for i := range s.rules {
		r := &s.rules[i]
		s.keys[i] = s.key(r)
		if len(s.exempted) > 0 && r.ID == "" && s.exempted[r.Source()] {
			onLine[r.Source()] = append(onLine[r.Source()], s.keys[i].outcome.String()+s.keys[i].matches)
		}
	}
	for i, r := range s.rules {
		if targets := onLine[r.ID]; r.Kind == abi.Exemption && targets != nil {
			slices.Sort(targets)
			s.keys[i].matches = canonical(r.When) + strconv.Quote(strings.Join(targets, "\n"))
		}
		s.has[s.keys[i]] = true
	}
}

func (s *side) key(r *abi.Rule) key {
	text := append(make([]byte, 0, 128), canonical(r.When)...)
	for _, words := range r.Pattern {
		text = abi.AppendStrings(text, words)
	}
	switch {
	case r.Kind == abi.Hook:
		text = append(strconv.AppendBool(append(text, r.Event...), r.BypassSandbox), s.module(r)...)
	case r.Kind == abi.Exemption, r.Kind == abi.HostExecutable, s.exempted[r.ID], s.other.exempted[r.ID]:
		text = abi.AppendString(text, r.ID)
	}
	return key{r.Kind, outcomeOf(r), string(text)}
}

// unique returns the rules that the other side does not have, each meaning once.
func (s *side) unique() (rules []*abi.Rule) {
	seen := map[key]bool{}
	for i, k := range s.keys {
		if !s.other.has[k] && !seen[k] {
			rules, seen[k] = append(rules, &s.rules[i]), true
		}
	}
	return rules
}

// outweighs reports whether s has the very condition or pattern of r, with a
// greater outcome. Then it is that rule which makes any difference.
func (s *side) outweighs(r *abi.Rule) bool {
	// A key has a rule's id if that is exempted, but it has no line.
	if r.Kind == abi.Hook || r.Kind == abi.Exemption || r.Kind == abi.HostExecutable || r.ID == "" && len(s.exempted) > 0 {
		return false
	}
	k := s.key(r)
	for k.outcome++; k.outcome <= Forbidden; k.outcome++ {
		// An exemption may lift a restriction, and bare the allow beneath it.
		if s.has[k] && (r.Decision.Restricts() || k.outcome < Prompt || r.ID == "") {
			return true
		}
	}
	return false
}

// module returns the digest of the module of a hook, if it has one.
func (s *side) module(r *abi.Rule) string {
	if r.Kind != abi.Hook {
		return ""
	}
	for _, l := range s.policy.Layers() {
		if h := l.Bundle.FindHook(r.ID); h.Size > 0 {
			return h.Digest.String()
		}
	}
	return ""
}

// pin returns the host executable of that name, or nil.
func (s *side) pin(name string) *abi.Rule {
	if i := slices.IndexFunc(s.rules, func(r abi.Rule) bool { return r.Kind == abi.HostExecutable && r.ID == name }); i >= 0 {
		return &s.rules[i]
	}
	return nil
}

// conditionsAllow reports whether a rule with a condition allows anything.
func (s *side) conditionsAllow() bool {
	return !s.strict && slices.ContainsFunc(s.rules, func(r abi.Rule) bool {
		return r.Kind != abi.PrefixRule && r.Kind != abi.NetworkRule && r.Decision == abi.Allow
	})
}

// prefixRules returns those whose first word may be program.
func (s *side) prefixRules(program string) []*abi.Rule {
	if s.byProgram == nil {
		s.byProgram = map[string][]*abi.Rule{}
		for i, r := range s.rules {
			if r.Kind == abi.PrefixRule {
				for _, word := range r.Pattern[0] {
					s.byProgram[word] = append(s.byProgram[word], &s.rules[i])
				}
			}
		}
	}
	return s.byProgram[program]
}
