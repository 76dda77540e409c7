package codegen

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A cue is some tests of which one must hold for a target to do so.
type cue struct {
	tests []*textTest

	// wary says that with an unknown word in the command, the target may be Likely
	// though no test holds. Otherwise it is no more than its tests are.
	wary bool

	piped bool // the tests are on the readings whose output reaches this one
}

// maxCueTests keeps a screen in proportion to its targets.
const maxCueTests = 8

// cues returns the cues that a target could be screened by.
func (m *image) cues(t *target) []cue {
	if t.cues != nil {
		return t.cues
	}
	m.rule, t.cues = t.entry.Rule, []cue{}
	switch {
	case t.clause != nil:
		t.cues = append(t.cues, m.conditionCues(polarized{Condition: t.clause.condition, loosens: loosensPolicy(t.entry.Rule.Rule)}, t)...)
	case t.entry.tag == tagPrefix:
		t.cues = append(t.cues, m.prefixCues(t)...)
	}
	return t.cues
}

// argument returns a test for a command that has one of some words anywhere.
func (m *image) argument(in scope, words []string) *textTest {
	return m.textTest(subject{test: testWords, where: listBit(listArgv) | listBit(listWords) | flagLists, scope: scope{pipes: in.pipes}}, words, nil, "")
}

func (m *image) wordCues(in scope, positions [][]string) (cues []cue) {
	for _, alternatives := range positions {
		cues = append(cues, cue{tests: []*textTest{m.argument(in, alternatives)}, wary: true})
	}
	return cues
}

// prefixCues follows the ways in which hasArgument finds a word.
func (m *image) prefixCues(t *target) []cue {
	positions, lead := t.entry.positions, len(t.entry.positions)
	if t.entry.Decision.Restricts() {
		lead = ruleset.LeadingWords(positions)
	}
	cues := m.wordCues(scope{}, positions[t.depth:lead])
	for _, alternatives := range positions[lead:] {
		spellings := slices.Clip(alternatives)
		for _, word := range alternatives {
			if len(word) > 2 && word[0] == '-' && word[1] != '-' {
				spellings = append(spellings, word[:2])
			}
		}
		tests := []*textTest{m.argument(scope{}, spellings)}
		if slices.ContainsFunc(alternatives, func(word string) bool { return !ruleset.IsOption(word) }) {
			tests = append(tests, m.textTest(subject{test: testOption}, alternatives, nil, ""))
		}
		cues = append(cues, cue{tests: tests, wary: t.depth < lead})
	}
	return cues
}

func (m *image) conditionCues(c polarized, t *target) (cues []cue) {
	only := func(test *textTest) cue { return cue{tests: []*textTest{test}} }
	switch c.Op {
	case ruleset.AllOf:
		for _, part := range c.Of {
			cues = append(cues, m.conditionCues(c.part(part), t)...)
		}
	case ruleset.AnyOf:
		return m.eitherCue(c, t)
	case ruleset.PipedFrom:
		return m.pipedCues(c, t)
	case ruleset.Command, ruleset.Argv:
		indexed := 0
		if c.Condition == t.clause.trigger && c.scope.pipes == 0 {
			indexed = t.depth
		}
		for _, part := range c.Of {
			for _, inner := range m.conditionCues(c.part(part), t) {
				inner.wary = inner.wary || indexed < len(c.Words)
				cues = append(cues, inner)
			}
		}
		return append(cues, m.wordCues(c.scope, c.Words[indexed:])...)
	case ruleset.Flag, ruleset.Text, ruleset.Operands, ruleset.Host, ruleset.Tool:
		return []cue{only(m.textTestOf(c))}
	case ruleset.Option:
		return []cue{only(m.textTestOf(c)), only(m.argument(c.scope, c.Words[0]))}
	case ruleset.Field:
		if test := m.textTestOf(c); test.bank.how != fieldExists {
			cues = append(cues, only(test))
		}
		for _, key := range c.Path {
			if arrayIndex(key) == noIndex {
				cues = append(cues, only(m.textTest(subject{test: testField, how: fieldKeys}, []string{key}, nil, "")))
			}
		}
	default:
		if fileLists(c.Op) != 0 && len(c.Globs) > 0 {
			return []cue{only(&m.pathSet(c.Globs).textTest)}
		}
	}
	return cues
}

// eitherCue joins a cue of each part of an AnyOf, if each has one.
func (m *image) eitherCue(c polarized, t *target) []cue {
	var either cue
	for _, part := range c.Of {
		cues := m.conditionCues(c.part(part), t)
		if len(cues) == 0 || cues[0].piped || len(either.tests)+len(cues[0].tests) > maxCueTests {
			return nil
		}
		either = cue{tests: append(either.tests, cues[0].tests...), wary: either.wary || cues[0].wary}
	}
	return []cue{either}
}

func (m *image) pipedCues(c polarized, t *target) (cues []cue) {
	if c.scope.pipes != 0 {
		return nil
	}
	// The tests need banks of their own, since those of the condition go on to
	// other readings while a screen still reads what these have found.
	source := c.part(c.Of[0])
	source.scope.pipes = -1
	for _, cue := range m.conditionCues(source, t) {
		if cue.piped = true; !slices.ContainsFunc(cue.tests, func(t *textTest) bool { return t.bank == nil }) {
			cues = append(cues, cue)
		}
	}
	return cues
}
