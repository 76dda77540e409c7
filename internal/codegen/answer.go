package codegen

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// The answer is written at the top of the heap.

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

// closeList ends a list of the answer in which a comma follows each item.
func closeList(f *wasm.Func) {
	last := heap.Get().Sub(1)
	f.If(last.Load8(0).Eq(','), func() { f.SetGlobal(heap, last) })
	put(f, "]")
}
