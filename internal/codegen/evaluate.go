package codegen

import (
	"github.com/wasmapprove/wasmapprove/abi"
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
	f.Set(p, f.Call(parseValue, p, 0, 0))
	f.If(wasm.Any(p.IsZero(), f.Call(skipSpace, p).Ne(end), query.kind().Ne(kindObject)), func() {
		fail(f, "the input is not a JSON object")
	})

	member := map[string]wasm.Var{}
	keys := []string{"argv", "program", "tool", "home", "workspace", "readings", "action", "rule"}
	for _, key := range keys {
		member[key] = f.Let(0)
	}
	eachMember(f, query, func(name, value node) {
		for _, key := range keys {
			f.If(name.is(f, key), func() { f.Set(member[key], value.Var) })
		}
	})
	f.SetGlobal(workspace, member["workspace"])
	f.SetGlobal(action, member["action"])
	f.SetGlobal(matches, 0)

	f.ReturnIf(member["readings"], f.Call(answerFacts, member["readings"], member["tool"], member["home"]))
	f.If(member["argv"], func() {
		f.If(head(headExtended), func() { fail(f, "the bundle has more than Codex's kinds of rule, so it needs facts") })
		f.Return(f.Call(answerArgv, member["argv"], member["program"]))
	})
	f.If(member["rule"].IsZero(), func() { fail(f, "the input has no readings, argv or rule") })
	answer := f.Let(heap)
	f.Do(describe, f.Call(number, member["rule"]))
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
func answerFacts(f *wasm.Func, array, tool, home wasm.Var) {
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
	f.SetGlobal(regexThreads, take(f, head(headStates).Add(1).Mul(cell)))
	f.SetGlobal(memos, f.Call(takeZeros, head(headMemos)))
	f.If(head(headRoot), func() {
		f.Do(startPaths, home)
		f.Do(walkPaths)
	})

	answer := f.Let(heap)
	put(f, `{"hits":[`)
	f.For(readings, readingsEnd, readingSize, func(reading wasm.Var) { f.Do(tryReading, reading) })
	f.Do(closeList)
	put(f, "}")
	f.Return(answer)
}

// try tries a target of the index on a reading, and reports its rule if it holds.
func try(f *wasm.Func, target, reading wasm.Var) {
	f.ReturnIf(matches, f.Call(tryStrictly, target, reading))
	rule, truth := f.Let(target), f.Let(no)
	f.Switch(target.Load8(0).And(tagKindMask), []func(){
		tagPrefix: func() {
			f.Set(truth, f.Call(startsWith, rule, reading).Mul(yes))
			f.If(truth.Eq(no).And(decisionOf(rule).Ge(int(abi.Prompt))), func() {
				f.Set(truth, f.Call(resembles, rule, reading))
			})
		},
		tagExecutable: func() { f.Set(truth, f.Call(listsProgram, rule, reading)) },
		tagOther:      f.Trap,
		tagClause: func() {
			f.Set(rule, target.Load32(clauseRule))
			f.Set(truth, f.Call(holds, target.Load32(clauseCondition), reading))
			f.ReturnIf(truth.Lt(target.Load8(clauseThreshold)), 0)
		},
	}...)
	f.ReturnIf(truth.Eq(no), 0)
	put(f, "[")
	f.Do(putNumber, reading.Sub(readings).Div(readingSize))
	put(f, ",")
	f.Do(putNumber, rule)
	put(f, ",")
	f.Do(putNumber, truth)
	put(f, "],")
}

func decisionOf(rule wasm.Var) wasm.Expr { return rule.Load8(0).Shr(tagDecisionShift) }
