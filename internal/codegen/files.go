package codegen

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// eachReached runs body for each set of paths that walkPath found a file in.
func eachReached(f *wasm.Func, file node, body func(set, grade wasm.Expr)) {
	at := f.Let(file.Load32(nodeReached))
	f.While(at.Load32(reachedSet), func() {
		body(at.Load32(reachedSet), at.Load32(reachedGrade))
		f.Inc(at, reachedSize)
	})
}

func filesHold(f *wasm.Func, c, reading wasm.Var) {
	t, set, except := newTally(f, loosens(c)), operand(c, 1), operand(c, 2)
	eachFile(f, reading, operand(c, 0), func(_ wasm.Var, file node) {
		truth := f.Let(yes)
		f.If(set, func() { f.Set(truth, f.Call(isIn, file.Var, set, t.loosens)) })
		f.If(wasm.All(truth, except), func() {
			kept := f.Let(wasm.Int(yes).Sub(f.Call(isIn, file.Var, except, t.loosens.IsZero())))
			f.Set(truth, least(truth, kept))
		})
		t.add(truth)
	})
	f.Return(t.truth)
}

// isIn returns how far a file is in a set of paths. To loosen, all that it may
// name must be; otherwise it is enough that it aims at something that is.
func isIn(f *wasm.Func, at, set, loosens wasm.Var) {
	file, best := node{at}, f.Let(0)
	eachReached(f, file, func(reached, grade wasm.Expr) {
		f.If(reached.Eq(set), func() { f.Set(best, greatest(best, grade)) })
	})
	open := f.Let(file.kind().Eq(kindOpen))
	f.ReturnIf(wasm.Select(loosens, best.Eq(gradeCertain).And(open.IsZero()), best.Ge(gradeAimed)), yes)
	f.Return(wasm.Select(best.Or(open), maybe, no))
}

// tryFileRules tries the rules that a reading's files lead to, each set's once.
func tryFileRules(f *wasm.Func, reading wasm.Var) {
	first := f.Let(pathSetsMet)
	end, open := f.Let(first), f.Let(0)
	eachFile(f, reading, allFiles, func(_ wasm.Var, file node) {
		f.Set(open, open.Or(file.kind().Eq(kindOpen)))
		eachReached(f, file, func(set, _ wasm.Expr) {
			f.Store32(end, 0, set)
			same := f.Let(first)
			f.While(same.Load32(0).Ne(set), func() { f.Inc(same, cell) })
			f.Inc(end, same.Eq(end).Mul(cell))
		})
	})
	f.ReturnIf(open, f.Call(tryList, head(headUnknownFile), reading))
	f.For(first, end, cell, func(set wasm.Var) {
		rules := set.Load32(0).Load32(0)
		f.If(rules, func() { f.Do(tryList, rules, reading) })
	})
}
