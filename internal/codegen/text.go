package codegen

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// The degrees of truth, as constants of the evaluator.
const (
	no     = int(abi.No)
	maybe  = int(abi.Maybe)
	likely = int(abi.Likely)
	yes    = int(abi.Yes)
)

// A text test is a condition that matches patterns against some texts, which are
// its subject. These are its operands.
const (
	textWhere = 1 + iota // with the next, it says which texts, by the kind of test
	textHow
	textLiterals // a set
	textGlobs    // a set
	textBank     // or 0, if it matches its patterns itself
)

// The bytes of a text test that follow conditionLoosens.
const (
	textEvery = 2 // all texts must fit, and there must be one
	textRole  = 3

	roleRegex = 1 // it has a regex, which only its bank can match
	roleBank  = 2
)

// A subject is the texts that a test looks at, and how it adds them up.
type subject struct {
	test, where, how int
	loosens, every   bool
	scope            scope
}

func (s subject) header(role int) []int {
	return []int{s.test | bit(s.loosens)<<8 | bit(s.every)<<16 | role<<24, 0, s.where, s.how}
}

// A textTest is a text test on its way into the image.
type textTest struct {
	bank            *bank
	literals, globs []string
	regex           string
	rule            *ruleset.Rule // the first to use it
	at              addr          // or 0, until it is placed
}

type textKey struct {
	bank                   *bank
	literals, globs, regex string
}

// textTest returns the one test that has this subject and these patterns.
func (m *image) textTest(s subject, literals, globs []string, regex string) *textTest {
	b := m.bank(s)
	key := textKey{b, joined(literals), joined(globs), regex}
	if m.tests[key] == nil {
		m.tests[key] = &textTest{bank: b, literals: literals, globs: globs, regex: regex, rule: m.rule}
	}
	return m.tests[key]
}

// joined returns a key for a list of texts.
func joined(texts []string) string {
	var key []byte
	for _, text := range texts {
		key = appendSlice(key, text)
	}
	return string(key)
}

// patterns is textTest for the globs and the regex of a condition.
func (m *image) patterns(s subject, c *ruleset.Condition) *textTest {
	literals, globs := c.Globs, []string(nil)
	if slices.ContainsFunc(literals, isGlob) {
		literals = slices.DeleteFunc(slices.Clone(c.Globs), isGlob)
		globs = slices.DeleteFunc(slices.Clone(c.Globs), func(g string) bool { return !isGlob(g) })
	}
	return m.textTest(s, literals, globs, c.Regex)
}

// textTestOf returns the test for c, or nil if c is no text test.
func (m *image) textTestOf(c polarized) *textTest {
	s := subject{test: testWords, loosens: c.loosens, every: c.loosens, scope: c.scope}
	switch c.Op {
	case ruleset.Flag:
		s.where, s.every = flagLists, false
	case ruleset.Text:
		s.where, s.how, s.every = listBit(listArgv)|listBit(listStdin), 1, false
	case ruleset.Operands:
		s.where, s.how = listBit(listWords), c.skip
	case ruleset.Host:
		s.where = listBit(listHosts)
	case ruleset.Tool:
		s.where = listBit(listTool)
	case ruleset.OnlyFlag:
		s.test = testOnlyFlags
	case ruleset.Option:
		s.test, s.where = testOption, m.set(c.Words[0])
	case ruleset.Field:
		return m.field(s, c.Condition)
	default:
		return nil
	}
	return m.patterns(s, c.Condition)
}

// place returns the address of a test, which is written and joins its bank the
// first time.
func (m *image) place(t *textTest) addr {
	if t.at == 0 {
		t.at = m.write(appendCells(nil, append(t.bank.header(bit(t.regex != "")*roleRegex), m.set(t.literals), m.set(t.globs), 0)...))
		t.bank.add(t)
	}
	return t.at
}

// subjectHolds gives each text of a test's subject to fits, and adds up the answers.
func subjectHolds(f *wasm.Func, c, reading wasm.Var) {
	test := f.Let(c.Load8(conditionTest))
	f.ReturnIf(test.Eq(testWords), f.Call(wordsHold, c, reading))
	f.ReturnIf(test.Eq(testOption), f.Call(optionHolds, c, reading))
	f.Return(f.Call(fieldHolds, c))
}

// fits returns how far the n bytes at p fit a text test. If they are unknown, they
// are a glob, and then never a Yes that loosens.
//
// A bank only takes note of a text, and so has done for each of its tests. Both
// give the answer that leaves a tally as it is.
func fits(f *wasm.Func, c, p, n, unknown wasm.Var) {
	isBank := c.Load8(textRole).Eq(roleBank)
	f.If(isBank, func() { f.Do(note, c, p, n, unknown) })
	f.If(unknown, func() {
		f.ReturnIf(isBank, maybe)
		truth := f.Let(f.Call(fitsUnknown, c, p, n))
		f.Return(wasm.Select(loosens(c), least(truth, maybe), truth))
	})
	f.ReturnIf(operand(c, textBank), c.Load8(textEvery).Mul(yes))
	f.ReturnIf(wasm.All(operand(c, textLiterals), f.Call(find, operand(c, textLiterals), p, n)), yes)
	eachText(f, operand(c, textGlobs), func(g, gn wasm.Expr) { f.ReturnIf(f.Call(matchGlob, g, gn, p, n), yes) })
}

// fitsUnknown is Yes if the part of the word that is known is enough for a glob.
func fitsUnknown(f *wasm.Func, c, p, n wasm.Var) {
	possible := f.Let(wasm.Any(c.Load8(textRole), f.Call(mayName, operand(c, textLiterals), p, n)))
	eachText(f, operand(c, textGlobs), func(g, gn wasm.Expr) {
		relation := f.Let(f.Call(compareGlobs, g, gn, p, n))
		f.ReturnIf(relation.Eq(contains), yes)
		f.Set(possible, possible.Or(relation))
	})
	f.Return(wasm.Select(possible, maybe, no))
}

// A tally adds up the truths of the items of a list. Either there must be an item
// and every one must hold, or one is enough.
type tally struct {
	f            *wasm.Func
	every, truth wasm.Var
}

func newTally(f *wasm.Func, every wasm.Value) tally { return tally{f, f.Let(every), f.Let(no)} }

// add counts one item, and returns from the function if that settles it.
func (t tally) add(truth wasm.Value) {
	item := t.f.Let(truth)
	t.f.ReturnIf(item.Eq(wasm.Select(t.every, no, yes)), item)
	t.f.Set(t.truth, wasm.Select(t.every.And(t.truth.Ne(no)), least(t.truth, item), greatest(t.truth, item)))
}
