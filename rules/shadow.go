package rules

import (
	"iter"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

const shadowed = "this never decides: the stricter rule at %s applies wherever it does"

// maxCandidates bounds the rules at one node that another is compared with, so
// that lint stays linear. Past it, a finding can be missed.
const maxCandidates = 64

// A shadowTree has the restrictions that ask only for a prefix, by its words.
type shadowTree struct {
	edges map[shadowEdge]int
	nodes [][]shadow // the root is first
}

type shadowEdge struct {
	from int
	word string
}

type shadow struct {
	rule    int
	pattern [][]string // sorted
}

// shadows reports the rules whose commands all have a stricter rule's prefix.
func (l linter) shadows() {
	t := shadowTree{edges: map[shadowEdge]int{}, nodes: make([][]shadow, 1)}
	exempted := l.exempted()
	for i, r := range l.Rules {
		pattern, whole := prefixOf(r)
		if _, known := l.found[i]; whole && !known && r.Decision.Restricts() && (len(exempted) == 0 || !exempted[r.Name()]) {
			t.add(shadow{i, sorted(pattern)})
		}
	}
	for i, r := range l.Rules {
		if pattern, _ := prefixOf(r); r.Decision != abi.Forbidden {
			for s := range t.candidates(pattern) {
				if stricter(l.Rules[s.rule], r) && covers(s.pattern, pattern) {
					l.reportPair(i, s.rule, neverDecides, shadowed)
					break
				}
			}
		}
	}
}

// prefixOf returns the words that r asks for, and whether it asks nothing else.
func prefixOf(r ruleset.Rule) (pattern [][]string, whole bool) {
	switch c := r.Condition; {
	case r.Kind == abi.PrefixRule:
		return r.Pattern, true
	case r.Kind == abi.ConditionRule && c.Op == ruleset.Command:
		return c.Words, len(c.Of) == 0 && len(c.Words) > 0
	case r.Kind == abi.ConditionRule && c.Op == ruleset.Argv:
		return c.Words, false
	}
	return nil, false
}

// stricter reports whether s overrules r wherever their words agree. A command
// condition skips options that a prefix of several words may stop at.
func stricter(s, r ruleset.Rule) bool {
	skips := r.Condition != nil && r.Decision.Restricts() && len(s.Pattern) > 1
	return s.Decision > r.Decision && !skips
}

func covers(wide, narrow [][]string) bool {
	return len(wide) <= len(narrow) && slices.EqualFunc(wide, narrow[:len(wide)], func(all, some []string) bool {
		return !slices.ContainsFunc(some, func(word string) bool {
			_, found := slices.BinarySearch(all, word)
			return !found
		})
	})
}

// add files s under as many of its leading words as it can without their cross
// product growing large. It spreads over many alternatives only from the root, or
// to get away from a crowd.
func (t *shadowTree) add(s shadow) {
	const maxFanOut = 16
	at := []int{0}
	for _, alternatives := range s.pattern {
		if len(at)*len(alternatives) > maxFanOut && (len(at) > 1 || at[0] != 0 && len(t.nodes[at[0]]) < maxCandidates/4) {
			break
		}
		var next []int
		for _, node := range at {
			for _, word := range alternatives {
				next = append(next, t.child(shadowEdge{node, word}))
			}
		}
		at = next
	}
	for _, node := range at {
		if len(t.nodes[node]) < maxCandidates {
			t.nodes[node] = append(t.nodes[node], s)
		}
	}
}

func (t *shadowTree) child(e shadowEdge) int {
	node, ok := t.edges[e]
	if !ok {
		node, t.nodes = len(t.nodes), append(t.nodes, nil)
		t.edges[e] = node
	}
	return node
}

// candidates yields the shadows that may cover pattern. One that does covers
// the first of each of its alternatives, too.
func (t *shadowTree) candidates(pattern [][]string) iter.Seq[shadow] {
	return func(yield func(shadow) bool) {
		node := 0
		for _, alternatives := range pattern {
			if node = t.edges[shadowEdge{node, alternatives[0]}]; node == 0 {
				return
			}
			for _, s := range t.nodes[node] {
				if !yield(s) {
					return
				}
			}
		}
	}
}
