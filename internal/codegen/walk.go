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
		inner := f.Let(f.Call(walkSegments, rootThreads, path.Var, 0))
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
		start := f.Let(end)
		f.While(start.Gt(path.text()).And(start.Sub(1).Load8(0).Ne('/')), func() { f.Inc(start, -1) })
		n := f.Let(end.Sub(start))
		f.If(n, func() {
			link := take(f, text+cell)
			f.Store64(link, trieFlags, 0)
			f.Store64(link, trieSets, 0)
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

// walkPaths walks every file of every reading.
func walkPaths(f *wasm.Func) {
	dir := node{f.Let(0)} // the commands of a script mostly share one
	f.For(readings, readingsEnd, readingSize, func(reading wasm.Var) {
		eachFile(f, reading, allFiles, func(which wasm.Var, file node) {
			f.IfElse(wasm.All(dir.Var, file.len().Eq(dir.len()), file.kind().Or(dir.kind()).Eq(kindString),
				f.Call(equal, file.text(), dir.text(), dir.len()),
			), func() {
				f.Store32(file.Var, nodeReached, dir.Load32(nodeReached))
			}, func() {
				f.Do(walkPath, file.Var)
				f.Set(dir.Var, wasm.Select(which.Eq(listDir), file.Var, dir.Var))
			})
		})
	})
}

// walkPath finds the sets of paths that a file is in.
func walkPath(f *wasm.Func, at wasm.Var) {
	file, inner := node{at}, node{f.Let(workspace)}
	threads, skip := f.Let(rootThreads), f.Let(0)
	f.If(wasm.All(inner.Var, file.len().Ge(inner.len()),
		wasm.Any(file.len().Eq(inner.len()), file.text().Add(inner.len()).Load8(0).Eq('/')),
		f.Call(equal, file.text(), inner.text(), inner.len()),
	), func() {
		f.Set(threads, innerThreads)
		f.Set(skip, inner.len())
	})
	f.Set(threads, f.Call(walkSegments, threads, at, skip))

	f.Store32(at, nodeReached, heap)
	eachThread(f, threads, func(end, grade wasm.Var) {
		eachCell(f, end.Load32(trieSets), func(set wasm.Var) {
			reached := take(f, reachedSize)
			f.Store32(reached, reachedSet, set)
			f.Store32(reached, reachedGrade, grade)
		})
	})
	f.Store32(take(f, cell), 0, 0)
}

// walkSegments moves threads along a path, after its first skip bytes, and
// returns the list that they end in.
func walkSegments(f *wasm.Func, threads, at, skip wasm.Var) {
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
			name := newSegment(f, p, n, p.Add(n).Lt(end))
			eachThread(f, threads, func(from, grade wasm.Var) {
				f.If(from.Load32(trieFlags).And(trieLoops), func() { enter(f, next, f.Let(from), grade) })
				f.If(stretch.Or(from.Load32(trieFlags).And(trieLeaf)).IsZero(), func() {
					f.IfElse(glob,
						func() { f.Do(stepByGlob, next, from, grade, p, n, name.ends) },
						func() { stepByName(f, next, from, grade, name) })
				})
			})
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
func childAt(from, at wasm.Var) wasm.Expr {
	return at.Add(from.Load32(trieLiterals).Mul(cell)).Load32(0)
}

// eachEdge runs body for each edge from a node whose ends, as far as known has
// bits, are the given ones.
func eachEdge(f *wasm.Func, from, ends wasm.Var, known int, body func(g, gn, child wasm.Expr)) {
	first := f.Let(from.Load32(trieGlobs).Add(cell))
	f.For(first, first.Add(from.Load32(trieGlobs).Load32(0).Mul(cell)), edgeSize, func(edge wasm.Var) {
		f.If(ends.Xor(edge.Load32(edgeWant)).And(edge.Load32(edgeMask)).And(known).IsZero(), func() {
			text := f.Let(edge.Load32(edgeText))
			body(text.Add(cell), text.Load32(0), edge.Load32(edgeChild))
		})
	})
}

// A segment is the n bytes at p, with what sieves and edges ask of them.
type segment struct{ p, n, sketch, ends wasm.Var }

func newSegment(f *wasm.Func, p, n wasm.Var, more wasm.Expr) segment {
	first, last := f.Let(p.Load8(0)), f.Let(p.Add(n).Sub(1).Load8(0))
	sketch := f.Let(n.Mul(sketchLen).Add(first.Mul(sketchFirst)).Add(last).And(sieveSize - 1))
	return segment{p, n, sketch, f.Let(first.Or(last.Shl(8)).Or(more.Mul(endsMore)))}
}

// stepByName adds the threads that a segment leads to from a node.
func stepByName(f *wasm.Func, next, from, grade wasm.Var, s segment) {
	f.If(from.Load32(trieSieve).Add(s.sketch).Load8(0), func() {
		found := f.Let(f.Call(find, from.Add(trieLiterals), s.p, s.n))
		f.If(found, func() { f.Do(enter, next, childAt(from, found), grade) })
	})
	f.If(from.Load32(trieGlobs), func() { f.Do(stepAlongEdges, next, from, grade, s.p, s.n, s.ends) })
}

func stepAlongEdges(f *wasm.Func, next, from, grade, p, n, ends wasm.Var) {
	eachEdge(f, from, ends, endsFirst|endsLast|endsMore, func(g, gn, child wasm.Expr) {
		f.If(f.Call(matchGlob, g, gn, p, n), func() { f.Do(enter, next, child, grade) })
	})
}

// stepByGlob is stepByName for a segment that is a glob of the script's.
func stepByGlob(f *wasm.Func, next, from, grade, p, n, ends wasm.Var) {
	overlap := func(name wasm.Expr) wasm.Expr {
		stray := wasm.All(from.Load32(trieFlags).And(trieLoops), p.Load8(0).Eq('*').Or(name.Load8(0).Eq('*')))
		return wasm.Select(stray, gradeStray, least(grade, gradeAimed))
	}
	// A shell's glob names a hidden file only if it starts with the dot.
	visible := func(name wasm.Expr) wasm.Expr { return name.Load8(0).Ne('.').Or(p.Load8(0).Eq('.')) }

	first := f.Let(from.Add(trieLiterals + cell))
	f.For(first, first.Add(from.Load32(trieLiterals).Mul(cell)), cell, func(at wasm.Var) {
		text := f.Let(at.Load32(0))
		f.If(wasm.All(visible(text.Add(cell)), f.Call(matchGlob, p, n, text.Add(cell), text.Load32(0))), func() {
			f.Do(enter, next, childAt(from, at), overlap(text.Add(cell)))
		})
	})
	eachEdge(f, from, ends, endsMore, func(g, gn, child wasm.Expr) {
		relation := f.Let(wasm.All(visible(g), f.Call(compareGlobs, g, gn, p, n)))
		f.If(relation, func() { f.Do(enter, next, child, wasm.Select(relation.Eq(contains), grade, overlap(g))) })
	})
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
