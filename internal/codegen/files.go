package codegen

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// eachReached runs body for each set of paths that walkPaths found a file in.
func eachReached(f *wasm.Func, file node, body func(set, grade wasm.Expr)) {
	at := f.Let(file.Load32(nodeReached))
	f.While(at.Load32(reachedSet), func() {
		body(at.Load32(reachedSet), at.Load32(reachedGrade))
		f.Inc(at, reachedSize)
	})
}

func filesHold(f *wasm.Func, c, reading wasm.Var) {
	t, set, except := newTally(f, loosens(c)), operand(c, 1), operand(c, 2)
	eachWord(f, reading, operand(c, 0), func(_ wasm.Var, file node) {
		truth := f.Let(yes)
		f.If(set, func() { f.Set(truth, f.Call(isIn, file.Var, set, t.every)) })
		f.If(wasm.All(truth, except), func() {
			kept := f.Let(wasm.Int(yes).Sub(f.Call(isIn, file.Var, except, t.every.IsZero())))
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

// tryPathSets tries the targets that the sets of paths of a reading's files have
// in a screen or, with no screen, of their own. It returns a bit for each list that
// has an unknown file.
func tryPathSets(f *wasm.Func, screen, reading wasm.Var) {
	open := f.Let(0)
	f.SetGlobal(pathSetsEnd, pathSetsMet)
	eachWord(f, reading, allFiles, func(which wasm.Var, file node) {
		f.Set(open, open.Or(file.kind().Eq(kindOpen).Shl(which.Div(listSize))))
		eachReached(f, file, func(reached, _ wasm.Expr) {
			set := f.Let(reached)
			f.If(findMarked(f, set, pathSetMark, pathSetsMet, pathSetsEnd).Eq(pathSetsEnd), func() {
				f.Store32(pathSetsEnd, 0, set)
				f.SetGlobal(pathSetsEnd, pathSetsEnd.Get().Add(cell))
			})
		})
	})
	// A screen among the targets lists the same sets again, in the same place.
	f.For(pathSetsMet, pathSetsEnd, cell, func(at wasm.Var) {
		f.IfElse(screen,
			func() { f.Do(tryBehind, screen, at.Load32(0), reading) },
			func() {
				targets := f.Let(at.Load32(0).Load32(pathSetTargets))
				f.If(targets, func() { f.Do(tryList, targets, reading) })
			})
	})
	f.Return(open)
}
