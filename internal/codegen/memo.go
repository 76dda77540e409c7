package codegen

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// A memo is what one call remembers about a record: its address, then some cells
// that start as zero. Memos are made when they are first asked for, so a call
// pays nothing for the records that it does not meet.
const (
	memoOwner = 0
	memoSize  = 6 * cell

	conditionMemo = cell // the mark of a condition that has a memo
)

// allowMemo makes room for one more memo in each call.
func (m *image) allowMemo() { m.put(headMemos, m.get(headMemos)+memoSize) }

// findMarked returns the item of a list whose first cell is owner, or else the end
// of the list, where the caller must add it. The owner's cell at mark has the
// item's offset. What an earlier list left there is found out, so no mark is ever
// cleared.
func findMarked(f *wasm.Func, owner wasm.Var, mark int, first, end wasm.Value) wasm.Var {
	at := f.Let(wasm.Int(first).Add(owner.Load32(mark)))
	f.Set(at, least(at, end))
	f.Set(at, wasm.Select(at.Load32(0).Eq(owner), at, end))
	f.Store32(owner, mark, at.Sub(first))
	return at
}

// recall returns the memo of a condition.
func recall(f *wasm.Func, c wasm.Var) {
	memo := findMarked(f, c, conditionMemo, memos, memosEnd)
	f.If(memo.Eq(memosEnd), func() {
		f.SetGlobal(memosEnd, memo.Add(memoSize))
		for at := 0; at < memoSize; at += 8 {
			f.Store64(memo, at, 0)
		}
		f.Store32(memo, memoOwner, c)
	})
	f.Return(memo)
}

// reserveScratch sets room aside for the memos and the cache of an input of n bytes.
// They cannot take it later, when the top of the heap is the answer's.
func reserveScratch(f *wasm.Func, n wasm.Var) {
	f.SetGlobal(memos, f.Call(reserve, head(headMemos)))
	f.SetGlobal(memosEnd, memos)
	f.SetGlobal(round, 0)
	f.If(head(headThreads), func() { f.Do(reserveCache, n) })
}

// scratchSize returns about how much scratch a call takes, whatever its input.
func (m *image) scratchSize() int {
	return m.get(headMemos) + 3*staySize*m.get(headThreads) + 2*threadSize*m.get(headPathNodes) + 2*cell*m.get(headPathSets)
}
