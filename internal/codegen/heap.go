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
	pathSetsMet // and the sets of paths that a reading has a file in,
	pathSetsEnd // up to here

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

// put adds constant text to the answer.
func put(f *wasm.Func, text string) {
	if len(text) == 1 {
		f.Do(putByte, rune(text[0]))
		return
	}
	f.Do(putBytes, f.Text(text), len(text))
}

func putByte(f *wasm.Func, c wasm.Var) { f.Store8(take(f, 1), 0, c) }

// putBytes adds the n bytes at p to the answer.
func putBytes(f *wasm.Func, p, n wasm.Var) {
	at := take(f, n)
	const stride = slack / 2
	f.Loop(func() {
		for i := 0; i < stride; i += 8 {
			f.Store64(at, i, p.Load64(i))
		}
		f.Inc(at, stride)
		f.Inc(p, stride)
		f.BreakIf(at.Ge(heap))
	})
}

// putNumber adds n to the answer.
func putNumber(f *wasm.Func, n wasm.Var) {
	digits, rest := f.Let(1), f.Let(n)
	f.While(rest.Ge(10), func() {
		f.Set(rest, rest.Div(10))
		f.Inc(digits, 1)
	})
	at := take(f, digits)
	f.While(digits, func() {
		f.Inc(digits, -1)
		f.Store8(at.Add(digits), 0, n.Rem(10).Add('0'))
		f.Set(n, n.Div(10))
	})
}

// putString adds the n bytes at p to the answer, as a JSON string. It escapes
// what abi.AppendString does.
func putString(f *wasm.Func, p, n wasm.Var) {
	room(f, n.Mul(len(`\u0000`)))
	out := f.Let(heap)
	add := func(bytes ...wasm.Value) {
		for i, b := range bytes {
			f.Store8(out, i, b)
		}
		f.Inc(out, len(bytes))
	}
	add('"')
	f.For(p, p.Add(n), 1, func(p wasm.Var) {
		c := f.Let(p.Load8(0))
		f.IfElse(c.Ge(' '), func() {
			f.If(c.Eq('"').Or(c.Eq('\\')), func() { add('\\') })
			add(c)
		}, func() {
			short := f.Let(wasm.All(c.Sub('\b').Lt(6), nth(f, "btn\x00fr", c.Sub('\b'))))
			f.IfElse(short, func() { add('\\', short) }, func() {
				add('\\', 'u', '0', '0', c.Shr(4).Add('0'), nth(f, "0123456789abcdef", c.And(0xf)))
			})
		})
	})
	add('"')
	f.SetGlobal(heap, out)
}

// nth returns byte i of a constant.
func nth(f *wasm.Func, text string, i wasm.Expr) wasm.Expr { return i.Load8(f.Text(text)) }

// closeList ends a list of the answer in which a comma follows each item.
func closeList(f *wasm.Func) {
	last := heap.Get().Sub(1)
	f.If(last.Load8(0).Eq(','), func() { f.SetGlobal(heap, last) })
	put(f, "]")
}
