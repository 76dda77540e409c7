package codegen

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/automaton"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// A bank is all the text tests that have one subject. It surveys the subject once
// for all of them, and marks those that hold. Its record is like theirs, but for
// these operands.
const (
	bankLiterals  = textLiterals // a set, then for each text a counted list of tests
	bankAutomaton = textGlobs    // for globs and regexes, or 0
	bankTests     = textBank     // a counted list; a label is twice a place in it, plus one for a regex
)

// fewGlobs is how many globs are quicker to try one by one than by an automaton.
const fewGlobs = 32

// maxEdges bounds all automata together. So many would fill a bundle.
const maxEdges = abi.MaxBundleBytes / (2 * cell)

type bank struct {
	subject
	tests []*textTest
	globs int
	used  bool // if not, each test matches its own patterns
	at    addr // or 0, until something refers to it
}

func (m *image) bank(s subject) *bank {
	if m.banks[s] == nil {
		m.banks[s] = &bank{subject: s}
		m.bankOrder = append(m.bankOrder, m.banks[s])
	}
	return m.banks[s]
}

func (b *bank) add(t *textTest) {
	b.tests, b.globs = append(b.tests, t), b.globs+len(t.globs)
	b.used = b.used || b.test != testOnlyFlags && (t.regex != "" || b.globs > fewGlobs || b.test == testField)
}

// placeBank returns the address of a bank, which may still gain tests.
func (m *image) placeBank(b *bank) addr {
	if b.at == 0 {
		b.at, b.used = m.write(appendCells(nil, append(b.header(roleBank), 0, 0, 0)...)), true
		m.allowMemo()
	}
	return b.at
}

func (m *image) writeBanks() error {
	for _, b := range m.bankOrder {
		if !b.used {
			continue
		}
		at, tests := m.placeBank(b), make([]addr, len(b.tests))
		for i, t := range b.tests {
			tests[i] = t.at
			m.put(t.at+operandAt(textBank), at)
			m.allowMemo()
		}
		merged, err := m.mergePatterns(b.tests)
		if err != nil {
			return err
		}
		m.put(at+operandAt(bankLiterals), m.mergeLiterals(b.tests))
		m.put(at+operandAt(bankAutomaton), merged)
		m.put(at+operandAt(bankTests), m.counted(tests))
		m.uses.banks = true
	}
	return nil
}

func (m *image) mergeLiterals(tests []*textTest) addr {
	having := map[string][]addr{}
	for _, t := range tests {
		for _, literal := range t.literals {
			having[literal] = append(having[literal], t.at)
		}
	}
	if len(having) == 0 {
		return 0
	}
	literals := slices.SortedFunc(maps.Keys(having), compareTexts)
	b := m.appendSet(nil, literals)
	for _, literal := range literals {
		b = appendCells(b, m.counted(having[literal]))
	}
	return m.write(b)
}

// mergePatterns returns the automaton for some tests. Banks with the same
// patterns share one.
func (m *image) mergePatterns(tests []*textTest) (addr, error) {
	if !slices.ContainsFunc(tests, func(t *textTest) bool { return t.regex != "" || len(t.globs) > 0 }) {
		return 0, nil
	}
	var key []byte
	for _, t := range tests {
		key = appendSlice(appendSlice(key, t.regex), joined(t.globs))
	}
	if at, ok := m.automata[string(key)]; ok {
		return at, nil
	}
	a := automaton.New()
	for i, t := range tests {
		if err := t.addTo(a, int32(2*i)); err != nil {
			return 0, fmt.Errorf("%s: %w", t.rule.Source(), err)
		}
		if m.edges+a.Size() > maxEdges {
			return 0, errTooLarge
		}
	}
	m.edges += a.Size()
	if !m.uses.automata {
		m.put(headContexts, m.write(contextTable()))
	}
	m.automata[string(key)], m.uses.automata = m.automaton(a), true
	return m.automata[string(key)], nil
}

func (t *textTest) addTo(a *automaton.Automaton, label int32) error {
	for _, glob := range t.globs {
		if err := a.Add(automaton.Glob(glob), label); err != nil {
			return fmt.Errorf("glob %.100q: %w", glob, err)
		}
	}
	if t.regex == "" {
		return nil
	}
	if err := a.Add(t.regex, label+1); err != nil {
		return fmt.Errorf("regex %.100q: %w", t.regex, err)
	}
	return nil
}

// A survey goes in rounds, which are numbered throughout a call. Where every text
// must fit, each has a round, and a test is marked only if it was in the round
// before. Otherwise all texts share one. This is the memo of a bank,
const (
	surveyOf    = cell * (1 + iota) // the reading
	surveyFirst                     // the round that it began with,
	surveyLast                      // and ended with
	surveyTruth                     // of a test that the known texts do not settle
	surveyFound                     // the memo of a test that some text matched, or 0
)

// and this is that of a test.
const (
	markRound  = cell * (1 + iota)
	markListed // the first round of the last survey that found it
	markNext   // what that survey found before it
)

// textHolds returns how far a text test holds for a reading.
func textHolds(f *wasm.Func, c, reading wasm.Var) {
	s, every := f.Let(f.Call(survey, operand(c, textBank), reading)), c.Load8(textEvery)
	last := s.Load32(surveyLast)
	marked := f.Let(f.Call(recall, c).Load32(markRound).Eq(last).Or(every.And(last.Eq(s.Load32(surveyFirst)))))
	f.ReturnIf(marked.Ne(every), marked.Mul(yes))
	f.ReturnIf(s.Load32(surveyTruth).Eq(maybe).And(c.Load8(conditionTest).Ne(testField)), f.Call(subjectHolds, c, reading))
	f.Return(s.Load32(surveyTruth))
}

// survey returns the memo of a bank that has seen its subject in a reading.
func survey(f *wasm.Func, bank, reading wasm.Var) {
	f.Set(reading, wasm.Select(bank.Load8(conditionTest).Eq(testField), readings, reading)) // all share the action
	s := f.Let(f.Call(recall, bank))
	f.If(s.Load32(surveyOf).Ne(reading), func() {
		f.Do(beginSurvey, s)
		f.Store32(s, surveyOf, reading)
		f.Store32(s, surveyTruth, f.Call(subjectHolds, bank, reading))
		f.Store32(s, surveyLast, round)
	})
	f.Return(s)
}

func beginSurvey(f *wasm.Func, s wasm.Var) {
	f.SetGlobal(round, round.Get().Add(1))
	f.SetGlobal(surveying, s)
	f.Store32(s, surveyFirst, round)
	f.Store32(s, surveyFound, 0)
}

// eachFound runs body for each test that some text of a survey matched.
func eachFound(f *wasm.Func, s wasm.Var, body func(test wasm.Expr)) {
	found := f.Let(s.Load32(surveyFound))
	f.While(found, func() {
		body(found.Load32(memoOwner))
		f.Set(found, found.Load32(markNext))
	})
}

// note marks the tests of a bank that the n bytes at p match. Of an unknown word,
// the known part can settle only a restriction.
func note(f *wasm.Func, bank, p, n, unknown wasm.Var) {
	f.ReturnIf(wasm.All(unknown, loosens(bank)), 0)
	f.SetGlobal(round, round.Get().Add(bank.Load8(textEvery)))
	literals := f.Let(operand(bank, bankLiterals))
	f.If(wasm.All(literals, unknown.IsZero()), func() {
		at := f.Let(f.Call(find, literals, p, n))
		f.If(at, func() { eachCell(f, valueAt(literals.Expr, at), func(test wasm.Var) { f.Do(mark, test, 1) }) })
	})
	f.If(operand(bank, bankAutomaton), func() { f.Do(scan, bank, p, n, unknown) })
}

// markLabel marks the test of a pattern that has matched. That a glob matches the
// text of another settles nothing; fitsUnknown compares the two.
func markLabel(f *wasm.Func, bank, label, unknown wasm.Var) {
	f.Do(mark, operand(bank, bankTests).Add(label.Shr(1).Mul(cell)).Load32(cell), label.And(1).Or(unknown.IsZero()))
}

func mark(f *wasm.Func, test, settles wasm.Var) {
	memo, first := f.Let(f.Call(recall, test)), f.Let(surveying.Get().Load32(surveyFirst))
	unbroken := round.Get().Sub(greatest(memo.Load32(markRound), first)).Le(1)
	f.If(settles.And(unbroken), func() { f.Store32(memo, markRound, round) })
	f.If(memo.Load32(markListed).Ne(first), func() {
		f.Store32(memo, markListed, first)
		f.Store32(memo, markNext, surveying.Get().Load32(surveyFound))
		f.Store32(surveying, surveyFound, memo)
	})
}
