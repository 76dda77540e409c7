package codegen

import (
	"fmt"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A condition is a record that starts with a byte for its test and a byte that
// says whether it loosens: whether, by holding, it makes the policy less strict.
const (
	conditionTest    = 0
	conditionLoosens = 1
)

// The tests, each with the cells that follow.
const (
	testAll       = iota // count, conditions...
	testAny              // count, conditions...
	testNot              // condition
	testPiped            // condition, memo
	testCommand          // condition or 0, count, sets...
	testArgv             // whether more may follow, count, sets...
	testWords            // list, how many to skip, matcher, whether one that fits is always enough
	testOnlyFlags        // matcher
	testOption           // set of names, matcher
	testAtMost           // how many to skip, count
	testFiles            // a bit for each list, set of paths or 0, set to except or 0
	testField            // see field.go
)

// operand returns cell i of what follows the test of condition c.
func operand(c wasm.Var, i int) wasm.Expr { return c.Load32(cell + cell*i) }

func loosens(c wasm.Var) wasm.Expr { return c.Load8(conditionLoosens) }

// polarized is a condition in one place of use.
type polarized struct {
	*ruleset.Condition
	loosens bool
	skip    int // the words of the Command that it belongs to
}

func (m *image) condition(c polarized) addr {
	at, ok := m.conditions[c]
	if !ok {
		at = m.lower(c)
		m.conditions[c] = at
	}
	return at
}

func (m *image) lower(c polarized) addr {
	test := func(test int, cells ...int) addr {
		return m.record(append([]int{test | bit(c.loosens)<<8}, cells...)...)
	}
	counted := func(kind int, cells ...int) addr { return test(kind, append([]int{len(cells)}, cells...)...) }
	words := func(which, skip int, one bool) addr {
		return test(testWords, which, skip, m.matcher(c.Globs, c.Regex), bit(one))
	}
	switch c.Op {
	case ruleset.AllOf:
		return counted(testAll, m.parts(c, c.skip)...)
	case ruleset.AnyOf:
		return counted(testAny, m.parts(c, c.skip)...)
	case ruleset.Not:
		return test(testNot, m.condition(polarized{c.Of[0], !c.loosens, c.skip}))
	case ruleset.PipedFrom:
		return test(testPiped, m.parts(c, 0)[0], m.memo(pipedMemoSize))
	case ruleset.Command:
		rest := 0
		if len(c.Of) > 0 {
			rest = counted(testAll, m.parts(c, max(1, len(c.Words)))...)
		}
		return test(testCommand, append([]int{rest, len(c.Words)}, m.sets(c.Words)...)...)
	case ruleset.Argv:
		m.noteScripts(c.Words)
		return test(testArgv, append([]int{bit(c.More), len(c.Words)}, m.sets(c.Words)...)...)
	case ruleset.Flag:
		return counted(testAny, words(listFlags, 0, true), words(listSynonyms, 0, true))
	case ruleset.Text:
		return counted(testAny, words(listArgv, 1, true), words(listStdin, 0, true))
	case ruleset.Operands:
		return words(listWords, c.skip, false)
	case ruleset.Host:
		return words(listHosts, 0, false)
	case ruleset.Tool:
		return words(listTool, 0, false)
	case ruleset.OnlyFlag:
		return test(testOnlyFlags, m.matcher(c.Globs, c.Regex))
	case ruleset.Option:
		return test(testOption, m.set(c.Words[0]), m.matcher(c.Globs, c.Regex))
	case ruleset.AtMost:
		return test(testAtMost, c.skip, c.Count)
	case ruleset.Field:
		return test(testField, m.field(c.Condition)...)
	}
	if lists := fileLists(c.Op); lists != 0 {
		return test(testFiles, lists, m.pathSet(c.Globs).at, m.pathSet(c.Except).at)
	}
	m.err = fmt.Errorf("unknown condition %q", c.Op)
	return 0
}

func (m *image) parts(c polarized, skip int) []addr {
	parts := make([]addr, len(c.Of))
	for i, part := range c.Of {
		parts[i] = m.condition(polarized{part, c.loosens, skip})
	}
	return parts
}

func (m *image) sets(positions [][]string) []addr {
	sets := make([]addr, len(positions))
	for i, alternatives := range positions {
		sets[i] = m.set(alternatives)
	}
	return sets
}

// holds returns how far condition c holds for a reading.
func holds(f *wasm.Func, c, reading wasm.Var) {
	combine := func(start int, join func(a, b wasm.Value) wasm.Expr) func() {
		return func() {
			truth := f.Let(start)
			eachCell(f, c.Add(cell), func(part wasm.Var) {
				f.Set(truth, join(truth, f.Let(f.Call(holds, part, reading))))
				f.BreakIf(truth.Eq(yes - start))
			})
			f.Return(truth)
		}
	}
	by := func(test wasm.Definition) func() {
		return func() { f.Return(f.Call(test, c, reading)) }
	}
	f.Switch(c.Load8(conditionTest), []func(){
		testAll:       combine(yes, least),
		testAny:       combine(no, greatest),
		testNot:       func() { f.Return(wasm.Int(yes).Sub(f.Call(holds, operand(c, 0), reading))) },
		testPiped:     by(pipedHolds),
		testCommand:   by(commandHolds),
		testArgv:      by(argvHolds),
		testWords:     by(wordsHold),
		testOnlyFlags: by(onlyFlagsHold),
		testOption:    by(optionHolds),
		testAtMost:    by(atMostHolds),
		testFiles:     by(filesHold),
		testField:     func() { f.Return(f.Call(fieldHolds, c)) },
	}...)
}

// memo returns the offset of some bytes that are zero at the start of each call.
func (m *image) memo(size int) int {
	offset := m.get(headMemos)
	m.put(headMemos, offset+size)
	return offset
}

// Each stage of a pipeline has all before it as its sources, so a test takes up
// where it left off for the stage before.
const (
	pipedFrom = cell * iota
	pipedTo
	pipedTruth
	pipedMemoSize
)

func pipedHolds(f *wasm.Func, c, reading wasm.Var) {
	piped := listOf(reading, listPiped)
	f.ReturnIf(piped.count().Ne(2), no)
	bound := func(i int) wasm.Expr {
		at := f.Let(readings.Get().Add(f.Call(number, piped.at(f, i).Var).Mul(readingSize)))
		return least(at, readingsEnd)
	}
	from, to, memo := f.Let(bound(0)), f.Let(bound(1)), f.Let(memos.Get().Add(operand(c, 1)))
	t := newTally(f, loosens(c))
	f.IfElse(memo.Load32(pipedFrom).Eq(from).And(memo.Load32(pipedTo).Lt(to)), func() {
		f.Set(from, memo.Load32(pipedTo))
		f.Set(t.truth, memo.Load32(pipedTruth))
	}, func() {
		f.Store32(memo, pipedFrom, wasm.Select(from.Lt(to), from, 0))
	})
	f.For(from, to, readingSize, func(source wasm.Var) {
		f.Store32(memo, pipedTo, source)
		f.Store32(memo, pipedTruth, t.truth)
		t.add(f.Let(f.Call(holds, operand(c, 0), source)))
	})
	f.Return(t.truth)
}
