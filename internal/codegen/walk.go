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

// threadsSize is the room that a list of threads needs: one for each node.
func threadsSize() wasm.Expr { return head(headPathNodes).Add(2).Mul(threadSize) }

func clearThreads(f *wasm.Func, threads wasm.Value) {
	f.Store32(threads, 0, wasm.Int(threads).Add(cell))
}

func eachThread(f *wasm.Func, threads wasm.Value, body func(at, grade wasm.Var)) {
	f.For(wasm.Int(threads).Add(cell), wasm.Int(threads).Load32(0), threadSize, func(thread wasm.Var) {
		body(f.Let(thread.Load32(threadNode)), f.Let(thread.Load32(threadGrade)))
	})
}

// walkPaths finds the sets of paths that each file of each reading is in.
func walkPaths(f *wasm.Func, home, workspace wasm.Var) {
	f.SetGlobal(pathThreads, f.Call(reserve, threadsSize().Mul(2)))
	f.SetGlobal(pathSetsMet, f.Call(reserve, pathSetsSize().Mul(2)))
	dir := node{f.Let(0)} // the commands of a script mostly share one
	f.For(readings, readingsEnd, readingSize, func(reading wasm.Var) {
		eachWord(f, reading, allFiles, func(which wasm.Var, file node) {
			isDir := f.Let(which.Eq(listDir).And(file.unknown().IsZero()))
			f.IfElse(wasm.All(isDir, dir.Var, file.len().Eq(dir.len()), f.Call(equal, file.text(), dir.text(), dir.len())), func() {
				f.Store32(file.Var, nodeReached, dir.Load32(nodeReached))
			}, func() {
				f.Set(dir.Var, wasm.Select(isDir, file.Var, dir.Var))
				f.SetGlobal(walking, bitOfList(which))
				f.Store32(file.Var, nodeReached, heap)
				f.If(concerns(head(headRoot)).Or(file.unknown()), func() { f.Do(walk, head(headRoot), file.Var, file.text(), gradeCertain) })
				f.Do(walkBelow, head(headHome), file.Var, home)
				f.Do(walkBelow, head(headWorkspace), file.Var, workspace)
				f.Store32(take(f, cell), 0, 0)
			})
		})
	})
}

// concerns is not zero if the file that is walking has business at or below a node.
func concerns(at wasm.Expr) wasm.Expr { return at.Load8(trieLists).And(walking) }

// walkBelow walks a trie with what follows a directory in a file's path, if the
// path may lead through there.
func walkBelow(f *wasm.Func, trie, at, dirAt wasm.Var) {
	file, dir := node{at}, node{dirAt}
	f.ReturnIf(wasm.All(dirAt, concerns(trie.Expr)).IsZero(), 0)
	p, d := f.Let(file.text()), f.Let(dir.text())
	end, dirEnd, grade := f.Let(p.Add(file.len())), f.Let(d.Add(dir.len())), f.Let(gradeCertain)
	same := commonPrefix(f, p.Expr, d.Expr, f.Let(least(file.len(), dir.len())))
	f.IfElse(same.Eq(dir.len()), func() {
		f.ReturnIf(wasm.Any(same.Eq(file.len()), p.Add(same).Load8(0).Eq('/')), f.Call(walk, trie, at, p.Add(same), grade))
	}, func() {
		f.ReturnIf(file.unknown().IsZero().And(d.Add(same).Load8(0).Ne('/')), 0)
	})

	// The file has globs, or the directory has idle slashes.
	f.Loop(func() {
		dn := nextSegment(f, d, dirEnd)
		f.ReturnIf(dn.IsZero(), f.Call(walk, trie, at, p, grade))
		n := nextSegment(f, p, end)
		f.IfElse(wasm.All(file.unknown(), f.Call(hasSpecial, p, n)), func() {
			f.ReturnIf(wasm.Any(isStretch(p, n), visible(d.Expr, p).IsZero(), f.Call(matchGlob, p, n, d, dn).IsZero()), 0)
			f.Set(grade, gradeAimed)
		}, func() {
			f.ReturnIf(wasm.Any(n.Ne(dn), f.Call(equal, p, d, n).IsZero()), 0)
		})
		f.Inc(p, n)
		f.Inc(d, dn)
	})
}

// nextSegment moves p to the next segment of a path, and returns its length or 0.
func nextSegment(f *wasm.Func, p, end wasm.Var) wasm.Var {
	n := f.Let(0)
	f.While(p.Lt(end), func() {
		f.Inc(p, p.Load8(0).Eq('/'))
		f.Set(n, seek(f, p, f.Let(end.Sub(p)), wasm.Int('/')))
		f.BreakIf(n)
	})
	return n
}

func isStretch(p, n wasm.Var) wasm.Expr {
	return wasm.All(n.Eq(2), p.Load8(0).Eq('*'), p.Load8(1).Eq('*'))
}

// walk moves threads through a trie along the path of a file, from p on. It adds
// the sets that they end at to what the file has reached.
func walk(f *wasm.Func, trie, at, p, grade wasm.Var) {
	file := node{at}
	threads, next := f.Let(pathThreads), f.Let(pathThreads.Get().Add(threadsSize()))
	end := f.Let(file.text().Add(file.len()))
	clearThreads(f, threads)
	f.Do(enter, threads, trie, grade)
	f.Loop(func() {
		// A stretch must be found, even where no thread is left.
		f.BreakIf(wasm.All(threads.Load32(0).Eq(threads.Add(cell)), file.unknown().IsZero()))
		n := nextSegment(f, p, end)
		f.BreakIf(n.IsZero())
		clearThreads(f, next)
		glob := f.Let(wasm.All(file.unknown(), f.Call(hasSpecial, p, n)))
		stretch := f.Let(wasm.All(glob, isStretch(p, n)))
		f.If(stretch, func() { f.Store32(at, nodeKind, kindOpen) })
		isLast := f.Let(p.Add(n).Eq(end))
		sketch := f.Let(n.Mul(sketchLen).Add(p.Load8(0).Mul(sketchFirst)).Add(p.Add(n).Sub(1).Load8(0)).And(0xff))
		eachThread(f, threads, func(from, grade wasm.Var) {
			flags := f.Let(from.Load8(trieFlags))
			f.If(flags.And(trieLoops), func() { f.Do(enter, next, from, grade) })
			f.If(stretch.Or(flags.And(trieLeaf)).IsZero(), func() {
				f.IfElse(glob,
					func() { f.Do(stepByGlob, next, from, grade, p, n, isLast) },
					func() { stepByName(f, next, from, grade, p, n, sketch, isLast) })
			})
		})
		spent := f.Let(threads)
		f.Set(threads, next)
		f.Set(next, spent)
		f.Inc(p, n)
	})
	eachThread(f, threads, func(end, grade wasm.Var) { f.Do(reach, end, grade) })
}

// reach adds the sets that end at a node to what the file has reached.
func reach(f *wasm.Func, at, grade wasm.Var) {
	eachCell(f, at.Load32(trieSets), func(set wasm.Var) {
		reached := take(f, reachedSize)
		f.Store32(reached, reachedGrade, grade)
		f.Store32(reached, reachedSet, set)
	})
}

// enter adds a thread at a node, and at each ** below it, which may be empty. A
// path that gets to the ** of "dir/**" is sure to end there, and needs no thread.
func enter(f *wasm.Func, threads, at, grade wasm.Var) {
	f.While(concerns(at.Expr), func() {
		f.ReturnIf(at.Load8(trieFlags).Eq(trieLoops|trieLeaf), f.Call(reach, at, grade))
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
