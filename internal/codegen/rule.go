package codegen

import (
	"encoding/json"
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
//	a slice likewise, with the rest of its description as JSON members
//	a varint: its line
//
// A slice is a varint 2n and then n bytes. A reference is a varint 2*address+1.
const (
	tagPrefix     = iota
	tagExecutable // its pattern is the name, then the paths
	tagOther      // reached through its clauses
	tagClause     // no rule; see clause.go
	tagList       // no rule; see index.go

	tagKindMask      = 7
	tagDecisionShift = 3
)

// An entry is a rule on its way into the image.
type entry struct {
	ruleset.Rule
	tag       int
	positions [][]string
	sets      []addr // for each position that is not one word
	clauses   []clause
	at        addr
}

// normalize keeps the last host executable of each name, and gives a prefix rule
// that repeats a first word a rule for each repeat, as Codex does.
func normalize(rules []ruleset.Rule) []ruleset.Rule {
	last := map[string]int{}
	for i, r := range rules {
		if r.Kind == abi.HostExecutable {
			last[r.ID] = i
		}
	}
	out := make([]ruleset.Rule, 0, len(rules))
	for i, r := range rules {
		if r.Kind == abi.HostExecutable && last[r.ID] != i {
			continue
		}
		out = append(out, r)
		for r.Kind == abi.PrefixRule && len(r.Pattern[0]) > 1 {
			if r.Pattern = slices.Concat([][]string{repeats(r.Pattern[0])}, r.Pattern[1:]); len(r.Pattern[0]) > 0 {
				out = append(out, r)
			}
		}
	}
	return out
}

// repeats returns words less the first of each.
func repeats(words []string) (again []string) {
	seen := make(map[string]bool, len(words))
	for _, w := range words {
		if seen[w] {
			again = append(again, w)
		}
		seen[w] = true
	}
	return again
}

// prepare writes all that the record of r will refer to.
func (m *image) prepare(r ruleset.Rule) entry {
	e := entry{Rule: r, tag: tagOther, positions: r.Pattern}
	switch r.Kind {
	case abi.PrefixRule:
		e.tag, e.Length, m.has.prefix = tagPrefix, len(r.Pattern), true
		m.noteScripts(r.Pattern)
		if r.Decision.Restricts() {
			m.has.restrictingPrefix, m.traits.RestrictsCommands = true, true
		}
	case abi.HostExecutable:
		m.has.executable = true
		e.tag, e.positions = tagExecutable, [][]string{{r.ID}, slices.Concat(r.Pattern...)}
	case abi.NetworkRule:
		e.clauses = m.clauses(r.Rule, &ruleset.Condition{Op: ruleset.Host, Globs: escapeGlobs(r.Pattern[0])})
	default:
		m.put(headExtended, 1)
		e.When, e.Length = r.Condition.String(), wordsNamed(r.Condition)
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
	return e
}

func (m *image) noteScripts(pattern [][]string) {
	if len(pattern) > 1 && (slices.Contains(pattern[1], "-c") || slices.Contains(pattern[1], "-lc")) {
		m.traits.NamesScripts = true
	}
}

// description is the part of an abi.Rule that many rules have in common.
type description struct {
	Kind          abi.RuleKind `json:"kind"`
	ID            string       `json:"id,omitempty"`
	Decision      abi.Decision `json:"decision,omitempty"`
	BypassSandbox bool         `json:"bypass_sandbox,omitempty"`
	Event         abi.Event    `json:"event,omitempty"`
	When          string       `json:"when,omitempty"`
	Length        int          `json:"length,omitempty"`
	File          string       `json:"file"`
}

func (m *image) writeRules(entries []entry) {
	justifications, descriptions := map[string]addr{"": 0}, map[description]addr{}
	m.put(headFirstRule, len(m.data))
	for i := range entries {
		e := &entries[i]
		e.at = m.write([]byte{byte(e.tag | int(e.Decision)<<tagDecisionShift)})
		m.data = appendVarint(appendVarint(m.data, len(e.positions)), ruleset.LeadingWords(e.positions))
		for _, alternatives := range e.positions {
			if len(alternatives) == 1 {
				m.data = appendSlice(m.data, alternatives[0])
			} else {
				m.data, e.sets = appendVarint(m.data, 2*e.sets[0]+1), e.sets[1:]
			}
		}
		writeShared(m, justifications, e.Justification, func(s string) []byte { return abi.AppendString(nil, s) })
		bypass := e.BypassSandbox || e.Kind == abi.PrefixRule && e.Decision == abi.Allow
		writeShared(m, descriptions, description{e.Kind, e.ID, e.Decision, bypass, e.Event, e.When, e.Length, e.File},
			func(d description) []byte {
				object, _ := json.Marshal(d) // of strings, numbers and booleans
				return object[1 : len(object)-1]
			})
		m.data = appendVarint(m.data, e.Line)
	}
	m.put(headEndRule, len(m.data))
}

func appendSlice[T string | []byte](b []byte, s T) []byte {
	return append(appendVarint(b, 2*len(s)), s...)
}

// writeShared writes a slice with the encoding of v, or a reference to one.
func writeShared[T comparable](m *image, written map[T]addr, v T, encode func(T) []byte) {
	if at, ok := written[v]; ok {
		m.data = appendVarint(m.data, 2*at+1)
		return
	}
	written[v] = len(m.data)
	m.data = appendSlice(m.data, encode(v))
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

// describe answers {"rule": handle}, where 0 asks for the first, with an abi.Rule
// and the handle of the next. Past the last it answers {}.
func describe(f *wasm.Func, rule wasm.Var) {
	f.If(rule.IsZero(), func() { f.Set(rule, head(headFirstRule)) })
	put(f, "{")
	f.If(rule.Ge(head(headFirstRule)).And(rule.Lt(head(headEndRule))), func() {
		c := openRule(f, rule)
		f.If(c.count, func() {
			put(f, `"pattern":[`)
			c.eachPosition(func(i wasm.Var, position slice) {
				f.If(i.Or(rule.Load8(0).And(tagKindMask).Ne(tagExecutable)), func() {
					put(f, "[")
					position.each(f, func(p, n wasm.Expr) { f.Do(putItem, p, n) })
					f.Do(closeList)
					put(f, ",")
				})
			})
			f.Do(closeList)
			put(f, ",")
		})
		p, n := c.nextText()
		f.If(n, func() {
			put(f, `"justification":`)
			f.Do(putBytes, p, n)
			put(f, ",")
		})
		p, n = c.nextText()
		f.Do(putBytes, p, n)
		put(f, `,"line":`)
		f.Do(putNumber, readVarint(f, c.p))
		put(f, `,"next":`)
		f.Do(putNumber, c.p)
	})
	put(f, "}")
}

// putItem adds a string and a comma to the answer.
func putItem(f *wasm.Func, p, n wasm.Var) {
	f.Do(putString, p, n)
	put(f, ",")
}
