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
	testAll     = iota // count, conditions...
	testAny            // count, conditions...
	testNot            // condition
	testPiped          // mark, condition
	testCommand        // condition or 0, count, sets...
	testArgv           // whether more may follow, count, sets...
	testAtMost         // how many to skip, count
	testFiles          // a bit for each list, set of paths or 0, set to except or 0

	// The text tests, with what their textWhere and textHow are.
	testWords // a bit for each list, how many words of the first to skip
	testOnlyFlags
	testOption // set of names, or 0 for any
	testField  // see field.go
)

func operandAt(i int) int { return cell + cell*i }

// operand returns cell i of what follows the test of condition c.
func operand(c wasm.Var, i int) wasm.Expr { return c.Load32(operandAt(i)) }

func loosens(c wasm.Var) wasm.Expr { return c.Load8(conditionLoosens) }

// polarized is a condition in one place of use.
type polarized struct {
	*ruleset.Condition
	loosens bool
	skip    int // the words of the Command that it belongs to
	scope   scope
}

// A scope keeps tests that are tried on different readings in different banks.
type scope struct {
	program string // the first that their Command names
	pipes   int    // how many PipedFrom they are in
}

// part returns one of c.Of, in its place.
func (c polarized) part(part *ruleset.Condition) polarized {
	switch c.Op {
	case ruleset.Not:
		c.loosens = !c.loosens
	case ruleset.PipedFrom:
		c.skip, c.scope = 0, scope{pipes: c.scope.pipes + 1}
	case ruleset.Command:
		if c.skip = max(1, len(c.Words)); len(c.Words) > 0 && len(c.Words[0]) > 0 {
			c.scope.program = c.Words[0][0]
		}
	}
	c.Condition = part
	return c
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
	if t := m.textTestOf(c); t != nil {
		return m.place(t)
	}
	parts := make([]addr, len(c.Of))
	for i, part := range c.Of {
		parts[i] = m.condition(c.part(part))
	}
	combine := func(kind int) addr {
		if len(parts) == 1 {
			return parts[0]
		}
		return test(kind, append([]int{len(parts)}, parts...)...)
	}
	switch c.Op {
	case ruleset.AllOf:
		return combine(testAll)
	case ruleset.AnyOf:
		return combine(testAny)
	case ruleset.Not:
		return test(testNot, parts[0])
	case ruleset.PipedFrom:
		return m.piped(testPiped|bit(c.loosens)<<8, parts[0])
	case ruleset.Command:
		rest := 0
		if len(parts) > 0 {
			rest = combine(testAll)
		}
		return test(testCommand, append([]int{rest, len(c.Words)}, m.sets(c.Words)...)...)
	case ruleset.Argv:
		m.noteScripts(c.Words)
		return test(testArgv, append([]int{bit(c.More), len(c.Words)}, m.sets(c.Words)...)...)
	case ruleset.AtMost:
		return test(testAtMost, c.skip, c.Count)
	}
	if lists := fileLists(c.Op); lists != 0 {
		return test(testFiles, lists, m.pathSet(c.Globs).usedOn(lists), m.pathSet(c.Except).usedOn(lists))
	}
	m.err = fmt.Errorf("unknown condition %q", c.Op)
	return 0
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
	byText := func(test wasm.Definition) func() {
		return func() { f.IfElse(operand(c, textBank), by(textHolds), by(test)) }
	}
	f.Switch(c.Load8(conditionTest), []func(){
		testAll:       combine(yes, least),
		testAny:       combine(no, greatest),
		testNot:       func() { f.Return(wasm.Int(yes).Sub(f.Call(holds, operand(c, 0), reading))) },
		testPiped:     by(pipedHolds),
		testCommand:   by(commandHolds),
		testArgv:      by(argvHolds),
		testAtMost:    by(atMostHolds),
		testFiles:     by(filesHold),
		testWords:     byText(wordsHold),
		testOnlyFlags: by(onlyFlagsHold),
		testOption:    byText(optionHolds),
		testField:     by(textHolds),
	}...)
}

// piped writes a testPiped. Its mark changes, so it shares its bytes with no other
// kind of record.
func (m *image) piped(test int, source addr) addr {
	key := [2]int{test, source}
	if m.pipes[key] == 0 {
		m.pipes[key] = m.write(appendCells(nil, test, 0, source))
		m.allowMemo()
	}
	return m.pipes[key]
}

// Each stage of a pipeline has all before it as its sources, so a test takes up
// where it left off for the stage before.
const (
	pipedFrom = cell * (1 + iota)
	pipedTo
	pipedTruth
)

// pipedBound returns the first of the sources of a reading, or their end.
func pipedBound(f *wasm.Func, reading, isEnd wasm.Var) {
	piped := listOf(reading, listPiped)
	f.ReturnIf(piped.count().Ne(2), 0)
	at := f.Let(readings.Get().Add(f.Call(number, piped.at(f, isEnd).Var).Mul(readingSize)))
	f.Return(least(at, readingsEnd))
}

func pipedHolds(f *wasm.Func, c, reading wasm.Var) {
	from, to := f.Let(f.Call(pipedBound, reading, 0)), f.Let(f.Call(pipedBound, reading, 1))
	f.ReturnIf(from.Ge(to), no)
	memo := f.Let(f.Call(recall, c))
	t := newTally(f, loosens(c))
	f.IfElse(memo.Load32(pipedFrom).Eq(from).And(memo.Load32(pipedTo).Lt(to)), func() {
		f.Set(from, memo.Load32(pipedTo))
		f.Set(t.truth, memo.Load32(pipedTruth))
	}, func() {
		f.Store32(memo, pipedFrom, from)
	})
	f.For(from, to, readingSize, func(source wasm.Var) {
		f.Store32(memo, pipedTo, source)
		f.Store32(memo, pipedTruth, t.truth)
		t.add(f.Call(holds, operand(c, 1), source))
	})
	f.Return(t.truth)
}
