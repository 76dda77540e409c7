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
	// A screen may be among the targets, so it has its list apart. One behind it
	// lists the same sets again, in the same place.
	first := f.Let(pathSetsMet.Get().Add(wasm.Select(screen, pathSetsSize(), 0)))
	end, open := f.Let(first), f.Let(0)
	eachWord(f, reading, allFiles, func(which wasm.Var, file node) {
		list := f.Let(bitOfList(which))
		f.Set(open, open.Or(wasm.Select(file.kind().Eq(kindOpen), list, 0)))
		eachReached(f, file, func(reached, _ wasm.Expr) {
			set := f.Let(reached)
			f.If(screen.Or(set.Load32(pathSetLists).And(list)), func() {
				f.If(findMarked(f, set, pathSetMark, first, end).Eq(end), func() {
					f.Store32(end, 0, set)
					f.Inc(end, cell)
				})
			})
		})
	})
	f.For(first, end, cell, func(at wasm.Var) {
		f.IfElse(screen,
			func() { f.Do(tryBehind, screen, at.Load32(0), reading) },
			func() { f.Do(tryList, at.Load32(0).Load32(pathSetTargets), reading) })
	})
	f.Return(open)
}

// pathSetsSize is the room for a list of all sets of paths.
func pathSetsSize() wasm.Expr { return head(headPathSets).Mul(cell) }
