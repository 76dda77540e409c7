package codegen

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// evaluate answers the n bytes of JSON at p, which alloc gave room for.
func evaluate(f *wasm.Func, p, n wasm.Var) {
	answer := f.Let(f.Call(respond, p, p.Add(n)))
	f.Return(answer.Extend().Shl(32).Or(heap.Get().Sub(answer).Extend()))
}

// respond returns where the answer starts. It ends at the top of the heap.
func respond(f *wasm.Func, p, end wasm.Var) {
	f.Store64(end, 0, 0)
	query := node{f.Let(heap)}
	f.Set(p, f.Call(parse, p))
	f.If(wasm.Any(p.IsZero(), f.Call(skipSpace, p).Ne(end), query.kind().Ne(kindObject)), func() {
		fail(f, "the input is not a JSON object")
	})

	members := f.Let(f.Call(reserve, (len(keys)+1)*cell))
	for _, key := range []string{"argv", "program", "tool", "home", "readings", "action", "rule"} {
		f.Store32(members, slices.Index(keys[:], key)*cell, 0)
	}
	workspace := f.Let(0)
	eachMember(f, query, func(key, value node) {
		f.Store32(members.Add(placeOfKey(f, key).Mul(cell)), 0, value.Var)
		f.If(key.is(f, "workspace"), func() { f.Set(workspace, value.Var) })
	})
	member := func(key string) wasm.Expr { return members.Load32(slices.Index(keys[:], key) * cell) }
	f.SetGlobal(action, member("action"))
	f.SetGlobal(matches, 0)
	f.SetGlobal(stoodIn, no)
	f.If(head(headMemos), func() { f.Do(reserveScratch, end.Sub(head(headHeap))) })

	f.ReturnIf(member("readings"), f.Call(answerFacts, member("readings"), member("tool"), member("home"), workspace))
	f.If(member("argv"), func() {
		f.If(head(headExtended), func() { fail(f, "the bundle has more than Codex's kinds of rule, so it needs facts") })
		f.Return(f.Call(answerArgv, member("argv"), member("program")))
	})
	f.If(member("rule").IsZero(), func() { fail(f, "the input has no readings, argv or rule") })
	answer := f.Let(heap)
	f.Do(describe, f.Call(number, member("rule")))
	f.Return(answer)
}

// fail returns an answer that is an error.
func fail(f *wasm.Func, message string) {
	answer := `{"error":"` + message + `"}`
	f.Return(f.Call(reply, f.Text(answer), len(answer)))
}

func reply(f *wasm.Func, p, n wasm.Var) {
	f.Do(putBytes, p, n)
	f.Return(heap.Get().Sub(n))
}

// answerFacts answers abi.Facts with {"hits": [[reading, rule, truth], ...]}, by
// reading. A rule may be there more than once, and then its highest truth counts.
func answerFacts(f *wasm.Func, array, tool, home, workspace wasm.Var) {
	malformed := func(n node, kind int) {
		f.If(n.kind().Ne(kind), func() { fail(f, "readings is not an array of objects") })
	}
	malformed(node{array}, kindArray)
	f.SetGlobal(readings, heap)
	eachElement(f, node{array}, func(object node) {
		malformed(object, kindObject)
		f.Do(addReading, object.Var, tool)
	})
	f.SetGlobal(readingsEnd, heap)
	f.SetGlobal(doubtsLeft, doubtsPerCall)
	f.If(head(headRoot), func() { f.Do(walkPaths, home, workspace) })

	answer := f.Let(heap)
	put(f, `{"hits":[`)
	f.For(readings, readingsEnd, readingSize, func(reading wasm.Var) { f.Do(tryReading, reading) })
	f.Do(closeList)
	put(f, "}")
	f.Return(answer)
}
