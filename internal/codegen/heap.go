package codegen

import (
	"encoding/binary"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// The evaluator's globals. None carries anything from one call to the next.
const (
	heap  wasm.Global = iota // the first free byte; the answer is written here
	limit                    // the size of memory, less slack

	after // where varint or decodeRune stopped

	readings    // the records of the readings
	readingsEnd // up to here
	action      // the node of the action's JSON, or 0

	walking     // the bit for the list of the file that is walking the tries of paths
	pathThreads // scratch: two lists of threads in them,
	pathSetsMet // and two of the sets of paths that a reading has a file in

	memos     // what conditions remember,
	memosEnd  // up to here
	round     // of surveys
	surveying // the memo of the bank

	moves      // the cache of automata: its hash table,
	movesMask  // the number of its slots, less one,
	movesLeft  // and how many more may be used;
	forks      // the forks that a step has come to,
	forksEnd   // up to here;
	statesEnd  // and the end of the states, which follow the forks, or 0 before the first scan
	statesFull // past this, the cache must be cleared

	doubtsLeft // of the ration
	stoodIn    // the highest truth that the stand-in has had for this reading

	matches  // in strict matching, the rules found so far; otherwise 0
	unlisted // a host_executable rule does not list the program

	globals // how many there are
)

// slack is how far code may read or write past what it has asked room for.
const slack = 64

// version states the version of the ABI, by the name that it is exported under.
func version(*wasm.Func) {}

// alloc empties the heap, and returns room for an input of n bytes.
func alloc(f *wasm.Func, n wasm.Var) {
	f.SetGlobal(heap, head(headHeap))
	f.SetGlobal(limit, wasm.MemorySize().Mul(wasm.PageSize).Sub(slack))
	f.If(n.Ge(1<<30), f.Trap)
	f.Return(f.Call(reserve, n.Add(8).Or(7).Add(1)))
}

// room makes sure that the heap has n more bytes.
func room(f *wasm.Func, n wasm.Value) {
	f.If(heap.Get().Add(n).Gt(limit), func() { f.Do(grow, n) })
}

// grow adds n bytes to memory and, if it may, a quarter of its size.
func grow(f *wasm.Func, n wasm.Var) {
	pages := n.Div(wasm.PageSize).Add(1)
	f.If(wasm.All(wasm.MemoryGrow(pages.Add(wasm.MemorySize().Div(4))).Eq(-1), wasm.MemoryGrow(pages).Eq(-1)), f.Trap)
	f.SetGlobal(limit, wasm.MemorySize().Mul(wasm.PageSize).Sub(slack))
}

// take returns the next n bytes of the heap, which hold anything.
func take(f *wasm.Func, n wasm.Value) wasm.Var {
	room(f, n)
	at := f.Let(heap)
	f.SetGlobal(heap, at.Add(n))
	return at
}

// reserve is take in less code, for where speed matters less.
func reserve(f *wasm.Func, n wasm.Var) { f.Return(take(f, n)) }

// chunk returns the first eight bytes of s as an i64 would hold them.
func chunk(s string) uint64 {
	var b [8]byte
	copy(b[:], s)
	return binary.LittleEndian.Uint64(b[:])
}

// nth returns byte i of a constant.
func nth(f *wasm.Func, text string, i wasm.Expr) wasm.Expr { return i.Load8(f.Text(text)) }
