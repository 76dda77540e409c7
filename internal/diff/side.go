package diff

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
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
	keys     []string   // for each rule
	outcomes map[string]outcomes
	exempted map[string]bool      // the names that exemptions lift
	pins     map[string]*abi.Rule // the host executables

	strict          bool // it can be asked for Codex's strict matching
	conditionsAllow bool // a rule with a condition allows something

	// byProgram has the prefix rules whose first word may be a program.
	byProgram func() map[string][]*abi.Rule
}

// outcomes is a set, with a bit for each.
type outcomes uint8

func (set outcomes) has(o Outcome) bool { return set&(1<<o) != 0 }

// both runs f on the two sides at once.
func both(old, next *side, f func(*side) error) error {
	var oldErr error
	var running sync.WaitGroup
	running.Go(func() { oldErr = f(old) })
	err := f(next)
	running.Wait()
	return errors.Join(oldErr, err)
}

func readSides(before, after *policy.Policy) (old, next *side, err error) {
	old, next = &side{policy: before}, &side{policy: after, isNew: true}
	old.other, next.other = next, old
	if err := both(old, next, (*side).read); err != nil {
		return nil, nil, err
	}
	return old, next, both(old, next, func(s *side) error { s.identify(); return nil })
}

func (s *side) read() (err error) {
	if s.rules, err = s.policy.Rules(); err != nil {
		return err
	}
	s.exempted, s.pins, s.strict = map[string]bool{}, map[string]*abi.Rule{}, len(s.policy.Layers()) == 1
	s.byProgram = sync.OnceValue(s.indexPrograms)
	for i := range s.rules {
		r := &s.rules[i]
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
		case abi.HostExecutable:
			s.pins[r.ID] = cmp.Or(s.pins[r.ID], r)
		case abi.ConditionRule, abi.Hook:
			s.strict, s.conditionsAllow = false, s.conditionsAllow || r.Decision == abi.Allow
		}
	}
	return nil
}

// identify gives each rule its key. An exemption that names a line has the rules
// on that line in its key, so that it differs if they move and it does not.
func (s *side) identify() {
	s.keys, s.outcomes = make([]string, len(s.rules)), make(map[string]outcomes, len(s.rules))
	onLine := map[string][]string{}
	for i := range s.rules {
		r := &s.rules[i]
		s.keys[i] = s.key(r)
		if len(s.exempted) > 0 && r.ID == "" && s.exempted[r.Source()] {
			onLine[r.Source()] = append(onLine[r.Source()], outcomeOf(r).String()+s.keys[i])
		}
	}
	for i := range s.rules {
		r := &s.rules[i]
		if targets := onLine[r.ID]; r.Kind == abi.Exemption && targets != nil {
			slices.Sort(targets)
			s.keys[i] = string(appendWords(appendWords(nil, string(r.Kind), canonical(r.When)), targets...))
		}
		s.outcomes[s.keys[i]] |= 1 << outcomeOf(r)
	}
}

// key returns what a rule matches. It leaves out its outcome, where it is written,
// and why.
func (s *side) key(r *abi.Rule) string {
	key := appendWords(make([]byte, 0, 128), string(r.Kind), canonical(r.When))
	for _, words := range r.Pattern {
		key = appendWords(key, words...)
	}
	switch {
	case r.Kind == abi.Hook:
		key = appendWords(append(key, 0), string(r.Event), strconv.FormatBool(r.BypassSandbox), s.module(r))
	case r.Kind == abi.Exemption, r.Kind == abi.HostExecutable, s.exempted[r.ID], s.other.exempted[r.ID]:
		key = appendWords(append(key, 0), r.ID)
	}
	return string(key)
}

// appendWords appends a list in a way that no other list is.
func appendWords(key []byte, words ...string) []byte {
	for _, w := range words {
		key = append(binary.AppendUvarint(key, uint64(len(w)+1)), w...)
	}
	return append(key, 0)
}

// changed returns the rules that may make a difference, each meaning once: those
// that the other side neither has nor outweighs.
func (s *side) changed() (rules []*abi.Rule) {
	seen := map[string]outcomes{}
	for i, key := range s.keys {
		r, others := &s.rules[i], s.other.outcomes[key]
		if o := outcomeOf(r); !others.has(o) && !s.other.outweighs(r, others) && !seen[key].has(o) {
			rules = append(rules, r)
			seen[key] |= 1 << o
		}
	}
	return rules
}

// outweighs reports whether s has the very condition or pattern of r with a greater
// outcome, given those that it has. Then it is that rule which makes any difference.
func (s *side) outweighs(r *abi.Rule, set outcomes) bool {
	// A key has a rule's id if that is exempted, but it has no line.
	if r.Kind == abi.Hook || r.Kind == abi.Exemption || r.Kind == abi.HostExecutable || r.ID == "" && len(s.exempted) > 0 {
		return false
	}
	for o := outcomeOf(r) + 1; o <= Forbidden; o++ {
		// An exemption may lift a restriction, and bare the allow beneath it.
		if set.has(o) && (r.Decision.Restricts() || o < Prompt || r.ID == "") {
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

func (s *side) indexPrograms() map[string][]*abi.Rule {
	index := map[string][]*abi.Rule{}
	for i := range s.rules {
		if r := &s.rules[i]; r.Kind == abi.PrefixRule {
			for _, word := range r.Pattern[0] {
				index[word] = append(index[word], r)
			}
		}
	}
	return index
}
