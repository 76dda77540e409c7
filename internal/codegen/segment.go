package codegen

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// This file takes one thread of a walk over one segment of a path.

func hasSpecial(f *wasm.Func, p, n wasm.Var) {
	f.For(p, p.Add(n), 1, func(p wasm.Var) { f.ReturnIf(isOneOf(f, p.Load8(0), special), 1) })
}

// childAt returns the child for a cell of the literals of a node.
func childAt(from, at wasm.Var) wasm.Expr { return valueAt(from.Add(trieLiterals), at) }

// eachEdgeList runs body for each list of edges of a node that a segment may take.
func eachEdgeList(f *wasm.Func, from, isLast wasm.Var, body func(edges wasm.Expr)) {
	f.If(from.Load32(trieEdges), func() { body(from.Load32(trieEdges)) })
	f.If(wasm.All(isLast, from.Load32(trieLeafEdges)), func() { body(from.Load32(trieLeafEdges)) })
}

// eachEdge runs body for the edges in the first size bytes of a list.
func eachEdge(f *wasm.Func, edges wasm.Var, size wasm.Expr, body func(edge wasm.Var, g, gn wasm.Expr)) {
	f.For(edges.Add(edgesFirst), edges.Add(edgesFirst).Add(size), edgeSize, func(edge wasm.Var) {
		body(edge, edge.Load32(edgeText).Add(cell), edge.Load32(edgeText).Load32(0))
	})
}

// stepByName adds the threads that the segment of n bytes at p leads to from a node.
func stepByName(f *wasm.Func, next, from, grade, p, n, sketch, isLast wasm.Var) {
	f.If(hasBit(from.Load32(trieSieve), sketch.Expr), func() {
		found := f.Let(f.Call(find, from.Add(trieLiterals), p, n))
		f.If(found, func() { f.Do(enter, next, childAt(from, found), grade) })
	})
	eachEdgeList(f, from, isLast, func(edges wasm.Expr) { f.Do(takeEdgesByName, next, edges, grade, p, n) })
}

func takeEdgesByName(f *wasm.Func, next, edges, grade, p, n wasm.Var) {
	f.ReturnIf(edges.Load32(edgesBank), f.Call(takeEdgesByBank, next, edges.Load32(edgesBank), grade, p, n))
	ends := f.Let(p.Load8(0).Or(p.Add(n).Sub(cell).Load32(0).And(^0xff)))
	tail := f.Let(ends.Shr(16).Mul(sketchFirst).Add(ends.Shr(24)).And(0xff))
	size := wasm.Select(hasBit(edges.Load32(edgesSieve), tail.Expr), edges.Load32(edgesSize), edges.Load32(edgesUnsieved))
	eachEdge(f, edges, size, func(edge wasm.Var, g, gn wasm.Expr) {
		f.If(ends.And(edge.Load32(edgeMask)).Eq(edge.Load32(edgeEnds)), func() {
			f.If(f.Call(matchGlob, g, gn, p, n), func() { f.Do(enter, next, edge.Load32(edgeChild), grade) })
		})
	})
}

func takeEdgesByBank(f *wasm.Func, next, bank, grade, p, n wasm.Var) {
	s := f.Let(f.Call(recall, bank))
	f.Do(beginSurvey, s)
	f.Do(scan, bank, p, n, 0)
	eachFound(f, s, func(test wasm.Expr) { f.Do(enter, next, test.Load32(operandAt(textHow)), grade) })
}

// stepByGlob is stepByName for a segment that is a glob of the script's.
func stepByGlob(f *wasm.Func, next, from, grade, p, n, isLast wasm.Var) {
	first := f.Let(from.Add(trieLiterals + cell))
	f.For(first, first.Add(from.Load32(trieLiterals).Mul(cell)), cell, func(at wasm.Var) {
		name := at.Load32(0).Add(cell)
		f.If(wasm.All(visible(name, p), f.Call(matchGlob, p, n, name, at.Load32(0).Load32(0))), func() {
			f.Do(enter, next, childAt(from, at), overlapGrade(from, grade, name, p))
		})
	})
	eachEdgeList(f, from, isLast, func(edges wasm.Expr) { f.Do(takeEdgesByGlob, next, from, edges, grade, p, n) })
}

func takeEdgesByGlob(f *wasm.Func, next, from, edges, grade, p, n wasm.Var) {
	eachEdge(f, edges, edges.Load32(edgesSize), func(edge wasm.Var, g, gn wasm.Expr) {
		relation := f.Let(wasm.All(visible(g, p), f.Call(compareGlobs, g, gn, p, n)))
		f.If(relation, func() {
			f.Do(enter, next, edge.Load32(edgeChild), wasm.Select(relation.Eq(contains), grade, overlapGrade(from, grade, g, p)))
		})
	})
}

// visible reports whether a shell's glob could expand to a name: to a hidden one
// only if it starts with the dot.
func visible(name wasm.Expr, glob wasm.Var) wasm.Expr {
	return name.Load8(0).Ne('.').Or(glob.Load8(0).Eq('.'))
}

// overlapGrade returns the grade of a thread after a glob that may or may not be
// a name below a node.
func overlapGrade(from, grade wasm.Var, name wasm.Expr, glob wasm.Var) wasm.Expr {
	stray := wasm.All(from.Load32(trieFlags).And(trieLoops), glob.Load8(0).Eq('*').Or(name.Load8(0).Eq('*')))
	return wasm.Select(stray, gradeStray, least(grade, gradeAimed))
}
