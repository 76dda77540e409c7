package codegen

import (
	"fmt"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// The record of a rule is packed tightly, since load time follows bytes. Its
// address is its abi.Handle. It has:
//
//	a tag: the kind, and the decision above it
//	a varint: the number of positions of its pattern
//	a varint: how many of them lead, as the program and its subcommands
//	a slice for each position: one word, or a reference to a set
//	a slice with its justification, as JSON, or a reference to an earlier one
//	a varint: the address of its description
//	a varint: its line
//
// A slice is a varint 2n and then n bytes. A reference is a varint 2*address+1.
const (
	tagPrefix     = iota
	tagExecutable // its pattern is the name, then the paths
	tagOther      // reached through its clauses
	tagHook       // likewise
	tagClause     // no rule; see clause.go
	tagList       // no rule; see list.go
	tagScreen     // no rule; see screen.go

	tagKindMask      = 7
	tagDecisionShift = 3
)

// An entry is a rule on its way into the image.
type entry struct {
	*ruleset.Rule
	length      int // in the place of its Length
	tag         int
	positions   [][]string
	sets        []addr // for each position that is not one word
	clauses     []clause
	description addr
	at          addr
}

// normalize keeps the last host executable of each name, and gives a prefix rule
// that repeats a first word a rule for each repeat, as Codex does.
func normalize(rules []ruleset.Rule) ([]entry, error) {
	last := map[string]int{}
	for i := range rules {
		if rules[i].Kind == abi.HostExecutable {
			last[rules[i].ID] = i
		}
	}
	entries, repeated := make([]entry, 0, len(rules)), 0
	for i := range rules {
		r := &rules[i]
		if r.Kind == abi.HostExecutable && last[r.ID] != i {
			continue
		}
		entries = append(entries, entry{Rule: r, positions: r.Pattern})
		if r.Kind != abi.PrefixRule || len(r.Pattern[0]) == 1 {
			continue
		}
		for _, programs := range repeats(r.Pattern[0]) {
			repeated += len(r.Justification) + len(joined(slices.Concat(r.Pattern[1:]...))) + leastRuleBytes
			if repeated > abi.MaxSourceBytes {
				return nil, fmt.Errorf("%s: with a copy of the rule for each repeat of a first word, the rules are past the limit of %d MiB",
					r.Source(), abi.MaxSourceBytes>>20)
			}
			entries = append(entries, entry{Rule: r, positions: slices.Concat([][]string{programs}, r.Pattern[1:])})
		}
	}
	return entries, nil
}

// leastRuleBytes keeps such copies about as few as abi.MaxRules.
const leastRuleBytes = abi.MaxSourceBytes / abi.MaxRules

// repeats returns the words that are there twice, then those that are there three
// times, and so on.
func repeats(words []string) (again [][]string) {
	seen := make(map[string]int, len(words))
	for _, w := range words {
		if n := seen[w]; n > len(again) {
			again = append(again, []string{w})
		} else if n > 0 {
			again[n-1] = append(again[n-1], w)
		}
		seen[w]++
	}
	return again
}

// prepare writes all that the record of a rule will refer to.
func (m *image) prepare(e *entry) {
	r := e.Rule
	m.rule, e.tag = r, tagOther
	if r.Kind == abi.Hook {
		e.tag = tagHook
	}
	switch r.Kind {
	case abi.PrefixRule:
		e.tag, e.length, m.uses.prefixes = tagPrefix, len(r.Pattern), true
		m.noteScripts(r.Pattern)
		if r.Decision.Restricts() {
			m.uses.restrictingPrefixes, m.traits.RestrictsCommands = true, true
		}
	case abi.HostExecutable:
		m.uses.executables = true
		e.tag, e.positions = tagExecutable, [][]string{{r.ID}, slices.Concat(r.Pattern...)}
	case abi.NetworkRule:
		e.clauses = m.clauses(r.Rule, &ruleset.Condition{Op: ruleset.Host, Globs: escapeGlobs(r.Pattern[0])})
	default:
		m.put(headExtended, 1)
		e.length = wordsNamed(r.Condition)
		e.clauses = m.clauses(r.Rule, r.Condition)
		if r.Decision.Restricts() && concernsCommands(r.Condition) {
			m.traits.RestrictsCommands = true
		}
	}
	for _, alternatives := range e.positions {
		if len(alternatives) != 1 {
			e.sets = append(e.sets, m.set(alternatives))
		}
	}
}

func (m *image) noteScripts(pattern [][]string) {
	if len(pattern) > 1 && (slices.Contains(pattern[1], "-c") || slices.Contains(pattern[1], "-lc")) {
		m.traits.NamesScripts = true
	}
}

func (m *image) writeRules(entries []entry) {
	first := entry{Rule: &standIn, tag: tagOther}
	m.writeDescriptions(&first, entries)
	justifications := map[string]addr{"": 0}
	m.put(headStandIn, len(m.data))
	m.writeRule(&first, justifications)
	m.put(headFirstRule, len(m.data))
	for i := range entries {
		m.writeRule(&entries[i], justifications)
	}
	m.put(headEndRule, len(m.data))
}

func (m *image) writeRule(e *entry, justifications map[string]addr) {
	e.at = m.write([]byte{byte(e.tag | int(e.Decision)<<tagDecisionShift)})
	m.data = appendVarint(appendVarint(m.data, len(e.positions)), ruleset.LeadingWords(e.positions))
	for _, alternatives := range e.positions {
		if len(alternatives) == 1 {
			m.data = appendSlice(m.data, alternatives[0])
		} else {
			m.data, e.sets = appendReference(m.data, e.sets[0]), e.sets[1:]
		}
	}
	if at, ok := justifications[e.Justification]; ok {
		m.data = appendReference(m.data, at)
	} else {
		justifications[e.Justification] = len(m.data)
		m.data = appendSlice(m.data, abi.AppendString(nil, e.Justification))
	}
	m.data = appendVarint(appendVarint(m.data, e.description), e.Line)
}

func appendReference(b []byte, at addr) []byte { return appendVarint(b, 2*at+1) }

func appendSlice[T string | []byte](b []byte, s T) []byte {
	return append(appendVarint(b, 2*len(s)), s...)
}

// A cursor reads the record of a rule.
type cursor struct {
	f              *wasm.Func
	p, count, lead wasm.Var
}

func openRule(f *wasm.Func, rule wasm.Var) cursor {
	p := f.Let(rule.Add(1))
	count := readVarint(f, p)
	return cursor{f, p, count, readVarint(f, p)}
}

// A slice is n bytes at p or, if shared is set, a reference to the address n.
type slice struct{ shared, p, n wasm.Var }

func (c cursor) next() slice {
	tag := readVarint(c.f, c.p)
	s := slice{c.f.Let(tag.And(1)), c.f.Let(c.p), c.f.Let(tag.Shr(1))}
	c.f.Inc(c.p, wasm.Select(s.shared, 0, s.n))
	return s
}

// nextText reads a slice, and follows it if it is a reference.
func (c cursor) nextText() (p, n wasm.Var) {
	s := c.next()
	c.f.If(s.shared, func() {
		c.f.Set(s.p, s.n)
		c.f.Set(s.n, readVarint(c.f, s.p).Shr(1))
	})
	return s.p, s.n
}

// eachPosition runs body for each position of the pattern.
func (c cursor) eachPosition(body func(i wasm.Var, position slice)) {
	c.f.For(0, c.count, 1, func(i wasm.Var) { body(i, c.next()) })
}

// has is not zero if the n bytes at p are an alternative of position s.
func (s slice) has(f *wasm.Func, p, n wasm.Value) wasm.Expr {
	return wasm.Any(
		wasm.All(s.shared.IsZero(), s.n.Eq(n), f.Call(equal, s.p, p, n)),
		wasm.All(s.shared, f.Call(find, s.n, p, n)))
}

// each runs body for each alternative of position s.
func (s slice) each(f *wasm.Func, body func(p, n wasm.Expr)) {
	f.IfElse(s.shared, func() { eachText(f, s.n, body) }, func() { body(s.p.Expr, s.n.Expr) })
}
