package codegen

import (
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// readRune returns the rune at p, and moves p past it.
func readRune(f *wasm.Func, p wasm.Var) wasm.Var {
	r := f.Let(p.Load8(0))
	f.Inc(p, 1)
	f.If(r.Ge(utf8.RuneSelf), func() {
		f.Set(r, f.Call(decodeRune, r, p))
		f.Set(p, after)
	})
	return r
}

// decodeRune returns the rune that has a first byte and more at p.
func decodeRune(f *wasm.Func, first, p wasm.Var) {
	size := f.Let(first.Xor(0xff).Shl(24).LeadingZeros().And(7))
	r := f.Let(first.And(wasm.Int(0x7f).Shr(size)))
	f.For(1, size, 1, func(wasm.Var) {
		f.Set(r, r.Shl(6).Or(p.Load8(0).And(0x3f)))
		f.Inc(p, 1)
	})
	f.SetGlobal(after, p)
	f.Return(r)
}

// encodeRune writes r at out in UTF-8, and returns where it ends.
func encodeRune(f *wasm.Func, out, r wasm.Var) {
	more := f.Let(r.Ge(0x80).Add(r.Ge(0x800)).Add(r.Ge(0x10000)))
	f.For(0, more, 1, func(i wasm.Var) {
		f.Store8(out.Add(more).Sub(i), 0, r.And(0x3f).Or(0x80))
		f.Set(r, r.Shr(6))
	})
	f.Store8(out, 0, r.Or(nth(f, "\x00\xc0\xe0\xf0", more.Expr)))
	f.Return(out.Add(more).Add(1))
}
