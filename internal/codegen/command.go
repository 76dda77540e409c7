package codegen

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// This file has the tests on the words of a command.

// commandHolds tests the leading words. If one is unknown, so is what the words
// after it mean, and the rest of the condition has no say.
func commandHolds(f *wasm.Func, c, reading wasm.Var) {
	words, i := listOf(reading, listWords), f.Let(0)
	f.ReturnIf(words.empty(), no)
	eachCell(f, c.Add(2*cell), func(set wasm.Var) {
		f.ReturnIf(i.Ge(words.count()), no)
		word := words.at(f, i)
		f.If(word.unknown(), func() {
			doubt := wasm.Select(loosens(c), maybe, likely)
			f.Return(wasm.Select(f.Call(mayName, set, word.text(), word.len()), doubt, no))
		})
		f.ReturnIf(f.Call(find, set, word.text(), word.len()).IsZero(), no)
		f.Inc(i, 1)
	})
	f.ReturnIf(wasm.All(loosens(c), i.Gt(1), i.Gt(f.Call(number, listOf(reading, listLead).first()))), no)
	f.ReturnIf(operand(c, 0), f.Call(holds, operand(c, 0), reading))
	f.Return(yes)
}

func argvHolds(f *wasm.Func, c, reading wasm.Var) {
	argv, count := listOf(reading, listArgv), operand(c, 1)
	i := f.Let(0)
	argv.each(f, 0, func(word node) {
		f.BreakIf(i.Eq(count).And(operand(c, 0)))
		f.ReturnIf(word.unknown(), maybe) // it may be any number of words
		f.ReturnIf(i.Ge(count), no)
		f.ReturnIf(f.Call(find, c.Add(i.Mul(cell)).Load32(3*cell), word.text(), word.len()).IsZero(), no)
		f.Inc(i, 1)
	})
	f.Return(wasm.Select(i.Eq(count), yes, no))
}

func wordsHold(f *wasm.Func, c, reading wasm.Var) {
	t, lists := newTally(f, c.Load8(textEvery)), operand(c, textWhere)
	eachList(f, reading, lists, func(which wasm.Var) {
		skip := wasm.Select(which.Eq(lists.TrailingZeros().Mul(listSize)), operand(c, textHow), 0)
		listOf(reading, which).each(f, skip, func(word node) { t.add(f.Call(fits, c, word.text(), word.len(), word.unknown())) })
	})
	f.Return(t.truth)
}

// nameLength returns how much of a flag is its name, and not "=value".
func nameLength(f *wasm.Func, flag node) wasm.Var {
	return f.Let(f.Call(indexByte, flag.text(), flag.len(), '='))
}

func onlyFlagsHold(f *wasm.Func, c, reading wasm.Var) {
	truth := f.Let(yes)
	listOf(reading, listFlags).each(f, 0, func(flag node) {
		f.If(nameLength(f, flag).Eq(flag.len()), func() {
			f.IfElse(flag.unknown(), func() { f.Set(truth, maybe) }, func() {
				f.ReturnIf(f.Call(fits, c, flag.text(), flag.len(), 0).Eq(no), no)
			})
		})
	})
	f.Return(truth)
}

func optionHolds(f *wasm.Func, c, reading wasm.Var) {
	t, names := newTally(f, c.Load8(textEvery)), operand(c, textWhere)
	eachFlag(f, reading, func(flag node) {
		n := nameLength(f, flag)
		f.IfElse(wasm.All(n.Lt(flag.len()), wasm.Any(names.IsZero(), f.Call(find, names, flag.text(), n))), func() {
			f.Inc(n, 1)
			t.add(f.Call(fits, c, flag.text().Add(n), flag.len().Sub(n), flag.unknown()))
		}, func() {
			f.If(wasm.All(flag.unknown(), f.Call(mayName, names, flag.text(), n)), func() { t.add(maybe) })
		})
	})
	f.Return(t.truth)
}

func atMostHolds(f *wasm.Func, c, reading wasm.Var) {
	known, truth := f.Let(0), f.Let(yes)
	listOf(reading, listWords).each(f, operand(c, 0), func(word node) {
		f.IfElse(word.unknown(), func() { f.Set(truth, maybe) }, func() { f.Inc(known, 1) })
	})
	f.Return(wasm.Select(known.Gt(operand(c, 1)), no, truth))
}
