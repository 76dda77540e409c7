package codegen

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// A path walks the tries as a list of threads. The list starts with a cell that
// says where it ends.
const (
	threadNode = cell * iota
	threadGrade
	threadSize
)

// The grade of a thread says how surely the path leads to its node. It is less
// than certain only for a path that is a glob.
const (
	gradeStray   = 1 + iota // only a leading * lets it be a name that a rule looks for anywhere
	gradeAimed              // the glob may name it
	gradeCertain            // all that the glob names leads here
)

// What a path has reached is a list of these, up to a cell of 0. Its address
// takes the place of the end of the path's node, which a word does not need.
const (
	reachedSet = cell * iota
	reachedGrade
	reachedSize

	nodeReached = nodeEnd
)

// threadsSize is the room that a list of threads needs: one for each node, and
// for the ways to home and to the workspace.
func threadsSize() wasm.Expr { return head(headPathNodes).Add(3).Mul(threadSize) }

func clearThreads(f *wasm.Func, threads wasm.Value) {
	f.Store32(threads, 0, wasm.Int(threads).Add(cell))
}

func eachThread(f *wasm.Func, threads wasm.Value, body func(at, grade wasm.Var)) {
	f.For(wasm.Int(threads).Add(cell), wasm.Int(threads).Load32(0), threadSize, func(thread wasm.Var) {
		body(f.Let(thread.Load32(threadNode)), f.Let(thread.Load32(threadGrade)))
	})
}

// startPaths makes the threads that paths start with. Most are in the
// workspace, so the way there is walked only once.
func startPaths(f *wasm.Func, home wasm.Var) {
	f.SetGlobal(pathThreads, take(f, threadsSize().Mul(2)))
	f.SetGlobal(rootThreads, take(f, threadsSize()))
	f.SetGlobal(innerThreads, take(f, threadsSize()))
	f.SetGlobal(pathSetsMet, take(f, head(headPathSets).Add(1).Mul(cell)))

	clearThreads(f, rootThreads)
	f.Do(enter, rootThreads, head(headRoot), gradeCertain)
	f.If(home, func() { f.Do(enter, rootThreads, f.Call(wayTo, home, head(headHome)), gradeCertain) })
	f.If(workspace, func() {
		path := node{f.Let(workspace)}
		f.Do(enter, rootThreads, f.Call(wayTo, path.Var, head(headWorkspace)), gradeCertain)
		inner := f.Let(f.Call(walkSegments, rootThreads, path.Var, 0, allFiles))
		clearThreads(f, innerThreads)
		eachThread(f, inner, func(at, grade wasm.Var) { joinThread(f, f.Let(innerThreads), at, grade) })
	})
}

// wayTo returns a chain of nodes, made on the heap, that leads along a path to
// the given trie.
func wayTo(f *wasm.Func, at, target wasm.Var) {
	const count, literal, child, text = trieLiterals, trieLiterals + cell, trieLiterals + 2*cell, trieLiterals + 3*cell
	path := node{at}
	end := f.Let(path.text().Add(path.len()))
	f.While(end.Gt(path.text()), func() {
		start := segmentStart(f, path, end)
		n := f.Let(end.Sub(start))
		f.If(n, func() {
			link := take(f, text+cell)
			f.Store64(link, trieFlags, target.Load8(trieLists).Shl(8).Extend())
			f.Store64(link, trieSets, 0)
			f.Store32(link, trieLeafEdges, 0)
			f.Store32(link, trieSieve, head(headOpenSieve))
			f.Store32(link, count, 1)
			f.Store32(link, literal, link.Add(text))
			f.Store32(link, child, target)
			f.Store32(link, text, n)
			f.Do(putBytes, start, n)
			f.Set(target, link)
		})
		f.Set(end, start.Sub(1))
	})
	f.Return(target)
}

// segmentStart returns where the segment of a path that ends at end begins.
func segmentStart(f *wasm.Func, path node, end wasm.Var) wasm.Var {
	start := f.Let(end)
	f.While(start.Gt(path.text()).And(start.Sub(1).Load8(0).Ne('/')), func() { f.Inc(start, -1) })
	return start
}

// walkPaths walks every file of every reading.
func walkPaths(f *wasm.Func) {
	dir := node{f.Let(0)} // the commands of a script mostly share one
	f.For(readings, readingsEnd, readingSize, func(reading wasm.Var) {
		eachWord(f, reading, allFiles, func(which wasm.Var, file node) {
			isDir := f.Let(which.Eq(listDir).And(file.unknown().IsZero()))
			f.IfElse(wasm.All(isDir, dir.Var, file.len().Eq(dir.len()), f.Call(equal, file.text(), dir.text(), dir.len())), func() {
				f.Store32(file.Var, nodeReached, dir.Load32(nodeReached))
			}, func() {
				f.Do(walkPath, file.Var, wasm.Int(1).Shl(which.Div(listSize)))
				f.Set(dir.Var, wasm.Select(isDir, file.Var, dir.Var))
			})
		})
	})
}

// walkPath finds the sets of paths that a file is in, given the bit of its list.
func walkPath(f *wasm.Func, at, lists wasm.Var) {
	file, inner := node{at}, node{f.Let(workspace)}
	threads, skip := f.Let(rootThreads), f.Let(0)
	f.If(wasm.All(inner.Var, file.len().Ge(inner.len()),
		wasm.Any(file.len().Eq(inner.len()), file.text().Add(inner.len()).Load8(0).Eq('/')),
		f.Call(equal, file.text(), inner.text(), inner.len()),
	), func() {
		f.Set(threads, innerThreads)
		f.Set(skip, inner.len())
	})
	f.Set(threads, f.Call(walkSegments, threads, at, skip, lists))

	f.Store32(at, nodeReached, heap)
	eachThread(f, threads, func(end, grade wasm.Var) {
		eachCell(f, f.Let(wasm.Select(end.Load8(trieLists).And(lists), end.Load32(trieSets), 0)), func(set wasm.Var) {
			reached := take(f, reachedSize)
			f.Store32(reached, reachedSet, set)
			f.Store32(reached, reachedGrade, grade)
		})
	})
	f.Store32(take(f, cell), 0, 0)
}

// walkSegments moves threads along a path, after its first skip bytes, and
// returns the list that they end in.
func walkSegments(f *wasm.Func, threads, at, skip, lists wasm.Var) {
	path := node{at}
	p, end := f.Let(path.text().Add(skip)), f.Let(path.text().Add(path.len()))
	f.While(p.Lt(end), func() {
		n := f.Let(f.Call(indexByte, p, end.Sub(p), '/'))
		f.If(n, func() {
			next := f.Let(pathThreads.Get().Add(wasm.Select(threads.Eq(pathThreads), threadsSize(), 0)))
			clearThreads(f, next)
			stretch := f.Let(wasm.All(path.unknown(), n.Eq(2), p.Load8(0).Eq('*'), p.Load8(1).Eq('*')))
			f.If(stretch, func() { f.Store32(at, nodeKind, kindOpen) })
			glob := f.Let(wasm.All(path.unknown(), f.Call(hasSpecial, p, n)))
			isLast := f.Let(p.Add(n).Eq(end))
			sketch := f.Let(n.Mul(sketchLen).Add(p.Load8(0).Mul(sketchFirst)).Add(p.Add(n).Sub(1).Load8(0)).And(sieveSize - 1))
			moving := f.Let(path.unknown()) // a stretch must be found, even where no thread is left
			eachThread(f, threads, func(from, grade wasm.Var) {
				flags := f.Let(wasm.Select(from.Load8(trieLists).And(lists), from.Load8(trieFlags), trieLeaf))
				f.If(flags.And(trieLoops), func() { enter(f, next, f.Let(from), grade) })
				f.If(stretch.Or(flags.And(trieLeaf)).IsZero(), func() {
					f.Set(moving, 1)
					f.IfElse(glob,
						func() { f.Do(stepByGlob, next, from, grade, p, n, isLast) },
						func() { stepByName(f, next, from, grade, p, n, sketch, isLast) })
				})
			})
			f.ReturnIf(moving.IsZero(), next)
			f.Set(threads, next)
		})
		f.Inc(p, n.Add(1))
	})
	f.Return(threads)
}

func hasSpecial(f *wasm.Func, p, n wasm.Var) {
	f.For(p, p.Add(n), 1, func(p wasm.Var) { f.ReturnIf(isOneOf(p.Load8(0), special), 1) })
}

// childAt returns the child for a cell of the literals of a node.
func childAt(from, at wasm.Var) wasm.Expr { return valueAt(from.Add(trieLiterals), at) }

// eachEdgeList runs body for each list of edges of a node that a segment may take.
func eachEdgeList(f *wasm.Func, from, isLast wasm.Var, body func(edges wasm.Expr)) {
	f.If(from.Load32(trieEdges), func() { body(from.Load32(trieEdges)) })
	f.If(wasm.All(isLast, from.Load32(trieLeafEdges)), func() { body(from.Load32(trieLeafEdges)) })
}

func eachEdge(f *wasm.Func, edges wasm.Var, body func(edge wasm.Var, g, gn wasm.Expr)) {
	first := edges.Add(edgesCells + cell)
	f.For(first, first.Add(edges.Load32(edgesCells).Mul(cell)), edgeSize, func(edge wasm.Var) {
		body(edge, edge.Load32(edgeText).Add(cell), edge.Load32(edgeText).Load32(0))
	})
}

// stepByName adds the threads that the segment of n bytes at p leads to from a node.
func stepByName(f *wasm.Func, next, from, grade, p, n, sketch, isLast wasm.Var) {
	f.If(from.Load32(trieSieve).Add(sketch).Load8(0), func() {
		found := f.Let(f.Call(find, from.Add(trieLiterals), p, n))
		f.If(found, func() { f.Do(enter, next, childAt(from, found), grade) })
	})
	eachEdgeList(f, from, isLast, func(edges wasm.Expr) { f.Do(takeEdgesByName, next, edges, grade, p, n) })
}

func takeEdgesByName(f *wasm.Func, next, edges, grade, p, n wasm.Var) {
	f.ReturnIf(edges.Load32(edgesBank), f.Call(takeEdgesByBank, next, edges.Load32(edgesBank), grade, p, n))
	ends := f.Let(p.Load8(0).Or(p.Add(n).Sub(cell).Load32(0).And(^0xff)))
	eachEdge(f, edges, func(edge wasm.Var, g, gn wasm.Expr) {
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
	eachEdge(f, edges, func(edge wasm.Var, g, gn wasm.Expr) {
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

// enter adds a thread at a node, and at each ** below it, which may be empty.
func enter(f *wasm.Func, threads, at, grade wasm.Var) {
	f.While(at, func() {
		joinThread(f, threads, at, grade)
		f.Set(at, at.Load32(trieStretch))
	})
}

// joinThread adds a thread at a node, unless one is there already.
func joinThread(f *wasm.Func, threads, at, grade wasm.Var) {
	end := f.Let(threads.Load32(0))
	f.Store32(end, threadNode, at)
	f.Store32(end, threadGrade, grade)
	same := f.Let(end)
	f.If(at.Load32(trieFlags).And(trieFloating|trieLoops).Eq(trieFloating|trieLoops), func() {
		f.Set(same, threads.Add(cell))
		f.While(same.Load32(threadNode).Ne(at), func() { f.Inc(same, threadSize) })
		f.Store32(same, threadGrade, greatest(same.Load32(threadGrade), grade))
	})
	f.Store32(threads, 0, end.Add(same.Eq(end).Mul(threadSize)))
}
