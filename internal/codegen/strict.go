package codegen

import (
	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// answerArgv matches one argv as Codex does, and answers with what its
// `execpolicy check` prints. If nothing matches and there is a program, which is
// the first word as a clean absolute path, it tries again by its base name.
func answerArgv(f *wasm.Func, array, program wasm.Var) {
	reading := newReading(f)
	bind(f, reading.Add(listArgv), node{array})
	f.Store32(reading, readingLists, listBit(listArgv))
	argv, malformed := listOf(reading, listArgv), f.Let(node{array}.kind().Ne(kindArray))
	argv.each(f, 0, func(word node) { f.Set(malformed, malformed.Or(word.kind())) })
	f.If(wasm.Any(malformed, wasm.All(program, node{program}.kind())), func() {
		fail(f, "argv and program must be strings")
	})

	f.SetGlobal(matches, heap)
	f.Do(tryCommand, reading)
	f.If(wasm.All(heap.Get().Eq(matches), program, argv.count()), func() {
		bind(f, reading.Add(listProgram), node{program})
		setBaseName(f, argv.at(f, 0), node{program})
		f.SetGlobal(unlisted, 0)
		f.Do(tryCommand, reading)
		f.If(unlisted, func() { f.SetGlobal(heap, matches) })
	})

	answer, strictest := f.Let(heap), f.Let(0)
	put(f, `{"matchedRules":[`)
	f.For(matches, answer, cell, func(at wasm.Var) {
		rule := f.Let(at.Load32(0))
		f.Set(strictest, greatest(strictest, decisionOf(rule)))
		f.Do(putMatch, rule, reading)
	})
	f.Do(closeList)
	f.If(strictest, func() { f.Do(putDecision, strictest) })
	put(f, "}")
	f.Return(answer)
}

func setBaseName(f *wasm.Func, word, path node) {
	end := f.Let(path.text().Add(path.len()))
	start := f.Let(end)
	f.While(start.Gt(path.text()).And(start.Sub(1).Load8(0).Ne('/')), func() { f.Inc(start, -1) })
	f.Store32(word.Var, nodeText, start)
	f.Store32(word.Var, nodeLen, end.Sub(start))
}

// tryStrictly keeps the rules that match, in their order, from matches to the top
// of the heap.
func tryStrictly(f *wasm.Func, rule, reading wasm.Var) {
	kind := rule.Load8(0).And(tagKindMask)
	f.If(wasm.All(kind.Eq(tagExecutable), f.Call(listsProgram, rule, reading).Eq(maybe)), func() { f.SetGlobal(unlisted, 1) })
	f.ReturnIf(wasm.All(kind.Eq(tagPrefix), f.Call(startsWith, rule, reading)).IsZero(), 0)

	at := f.Let(heap)
	f.While(wasm.All(at.Gt(matches), at.Sub(cell).Load32(0).Ge(rule)), func() { f.Inc(at, -cell) })
	f.ReturnIf(wasm.All(at.Lt(heap), at.Load32(0).Eq(rule)), 0) // two keys led to it
	end := take(f, cell)
	f.If(at.Lt(end), func() { f.Copy(at.Add(cell), at, end.Sub(at)) })
	f.Store32(at, 0, rule)
}

func putMatch(f *wasm.Func, rule, reading wasm.Var) {
	put(f, `{"prefixRuleMatch":{"matchedPrefix":[`)
	c := openRule(f, rule)
	c.eachPosition(func(i wasm.Var, _ slice) {
		word := listOf(reading, listArgv).at(f, i)
		f.Do(putItem, word.text(), word.len())
	})
	f.Do(closeList)
	f.Do(putDecision, decisionOf(rule))
	listOf(reading, listProgram).each(f, 0, func(path node) {
		put(f, `,"resolvedProgram":`)
		f.Do(putString, path.text(), path.len())
	})
	p, n := c.nextText()
	f.If(n, func() {
		put(f, `,"justification":`)
		f.Do(putBytes, p, n)
	})
	put(f, "}},")
}

func putDecision(f *wasm.Func, decision wasm.Var) {
	for d := abi.Allow; d <= abi.Forbidden; d++ {
		f.If(decision.Eq(int(d)), func() { put(f, `,"decision":"`+d.String()+`"`) })
	}
}
