package codegen

import (
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// maxDepth allows for the object that holds the action.
const maxDepth = abi.MaxJSONDepth + 1

// peek moves p past white space, and returns the byte there.
func peek(f *wasm.Func, p wasm.Var) wasm.Var {
	c := f.Let(p.Load8(0))
	f.If(c.Le(' '), func() {
		f.Set(p, f.Call(skipSpace, p))
		f.Set(c, p.Load8(0))
	})
	return c
}

func skipSpace(f *wasm.Func, p wasm.Var) {
	f.While(isOneOf(f, p.Load8(0), " \t\r\n"), func() { f.Inc(p, 1) })
	f.Return(p)
}

// isOneOf reports whether the byte c is one of some others.
func isOneOf(f *wasm.Func, c wasm.Expr, bytes string) wasm.Expr {
	var set [256 / 8]byte
	for _, b := range []byte(bytes) {
		set[b/8] |= 1 << (b % 8)
	}
	return hasBit(wasm.Int(f.Text(string(set[:]))), c)
}

// advance moves p to where a parser stopped, or returns 0 if that failed.
func advance(f *wasm.Func, p wasm.Var, to wasm.Expr) {
	f.Set(p, to)
	f.ReturnIf(p.IsZero(), 0)
}

// A parser is the variables of parse.
type parser struct {
	f         *wasm.Func
	p         wasm.Var
	top       wasm.Var // of the heap
	container node     // the innermost that is open, whose nodeText has the one around it
	depth     wasm.Var
	isObject  wasm.Var // the container is one
	atKey     wasm.Var
	verbatim  wasm.Var // within the action, {"glob": text} is an object like any other
}

// parse adds the nodes of the value at p. Like the other parsers, it returns where
// it stopped, or 0 if the text is not JSON. A zero byte must follow the text.
func parse(f *wasm.Func, p wasm.Var) {
	s := parser{f, p, f.Let(heap), node{f.Let(0)}, f.Let(0), f.Let(0), f.Let(0), f.Let(0)}
	f.Loop(func() {
		f.If(s.top.Ge(limit), func() { f.Do(grow, nodeSize) })
		value := node{f.Let(s.top)}
		f.Inc(s.top, nodeSize)
		f.Store32(value.Var, nodeEnd, s.top)
		c := peek(f, p)
		f.IfElse(c.Eq('"'), func() { s.string(value) }, func() {
			f.ReturnIf(s.atKey, 0)
			f.IfElse(c.Or('{'-'[').Eq('{'), func() { s.open(value, c) }, func() { advance(f, p, f.Call(parseScalar, value.Var, p)) })
		})
		f.Set(c, peek(f, p))
		f.If(c.Ne(s.separator()).Or(s.depth.IsZero()), func() {
			f.ReturnIf(s.atKey, 0)
			s.closeUpToComma()
		})
		s.next(1)
	})
}

// separator returns the byte that must follow the current node, if another does.
func (s parser) separator() wasm.Expr { return wasm.Select(s.atKey, ':', ',') }

// next goes on to the node that starts n bytes further on.
func (s parser) next(n int) {
	s.f.Inc(s.p, n)
	s.f.Set(s.atKey, s.atKey.Xor(s.isObject))
	s.f.Continue()
}

// open starts an array or an object and, unless it is empty, goes on to its first value.
func (s parser) open(value node, bracket wasm.Var) {
	f := s.f
	f.ReturnIf(s.depth.Ge(maxDepth), 0)
	f.If(s.depth.Eq(1), func() { f.Set(s.verbatim, node{f.Let(value.Sub(nodeSize))}.is(f, "action")) })
	f.Set(s.isObject, bracket.Eq('{'))
	f.Store32(value.Var, nodeKind, s.isObject.Add(kindArray))
	f.Store64(value.Var, nodeText, s.container.Extend())
	f.Set(s.container.Var, value.Var)
	f.Inc(s.depth, 1)
	f.Inc(s.p, 1)
	f.If(peek(f, s.p).Ne(bracket.Add(']'-'[')), func() {
		f.Set(s.atKey, s.isObject)
		f.Continue()
	})
}

// closeUpToComma reads closing brackets. It returns from parse when nothing is
// left open.
func (s parser) closeUpToComma() {
	f := s.f
	f.Loop(func() {
		f.If(s.depth.IsZero(), func() {
			f.SetGlobal(heap, s.top)
			f.Return(s.p)
		})
		c := peek(f, s.p)
		f.BreakIf(c.Eq(','))
		f.ReturnIf(c.Ne(wasm.Select(s.isObject, '}', ']')), 0)
		f.Inc(s.p, 1)
		s.close()
	})
}

func (s parser) close() {
	f, closed := s.f, node{s.f.Let(s.container.Var)}
	f.Set(s.container.Var, closed.text())
	f.If(wasm.All(s.isObject, closed.Add(3*nodeSize).Eq(s.top), s.verbatim.IsZero()), func() {
		f.If(node{f.Let(closed.Add(nodeSize))}.is(f, "glob"), func() {
			f.Store32(closed.Var, nodeKind, kindGlob)
			f.Store64(closed.Var, nodeText, closed.Load64(2*nodeSize+nodeText))
			f.Set(s.top, closed.Add(nodeSize))
		})
	})
	f.Store32(closed.Var, nodeEnd, s.top)
	f.Set(s.isObject, s.container.kind().Eq(kindObject))
	f.Inc(s.depth, -1)
}

// string reads a string, eight bytes at a time as long as there is no escape.
func (s parser) string(value node) {
	f, p := s.f, s.p
	f.Inc(p, 1)
	start, stops := f.Let(p), f.Let(wasm.Long(0))
	f.Store64(value.Var, nodeKind, start.Extend().Shl(32)) // kindString, and nodeText
	f.Loop(func() {
		w := f.Let(p.Load64(0))
		// With a bit flipped, a quote sorts just after the control characters.
		borrows := w.Xor(ones * ('"' ^ ' ')).Sub(ones * (' ' + 1)).Or(w.Xor(ones * '\\').Sub(ones))
		f.Set(stops, borrows.And(w.Xor(-1)).And(highs))
		f.BreakIf(stops.Ne(0))
		f.Inc(p, 8)
	})
	f.Inc(p, stops.TrailingZeros().Wrap().Shr(3))
	following := f.Let(p.Load8(1))
	f.IfElse(p.Load8(0).Eq('"'), func() {
		f.Store32(value.Var, nodeLen, p.Sub(start))
		f.If(following.Eq(s.separator()), func() { f.If(s.depth, func() { s.next(2) }) })
		f.Inc(p, 1)
	}, func() { advance(f, p, f.Call(parseEscapes, value.Var, p)) })
}

// parseScalar reads a number or a name. It trusts the host for their grammar.
// It leaves out a fraction of zeros, so that 22.0 equals 22.
func parseScalar(f *wasm.Func, value, p wasm.Var) {
	start := f.Let(p)
	f.While(isOneOf(f, p.Load8(0), "+-.0123456789E"+"aeflnrstu"), func() { f.Inc(p, 1) })
	f.ReturnIf(p.Eq(start), 0)

	last := f.Let(p.Sub(1))
	f.While(last.Load8(0).Eq('0'), func() { f.Inc(last, -1) })
	f.Store32(value, nodeKind, kindScalar)
	f.Store32(value, nodeText, start)
	f.Store32(value, nodeLen, wasm.Select(last.Load8(0).Eq('.'), last, p).Sub(start))
	f.Return(p)
}

// parseEscapes reads the rest of a string from p on.
func parseEscapes(f *wasm.Func, value, p wasm.Var) {
	out := f.Let(p)
	f.Loop(func() {
		c := f.Let(p.Load8(0))
		f.Inc(p, 1)
		f.BreakIf(c.Eq('"'))
		f.ReturnIf(c.Lt(' '), 0)
		f.If(c.Eq('\\'), func() {
			letter := f.Let(p.Load8(0))
			f.Inc(p, 1)
			f.If(letter.Eq('u'), func() {
				f.Set(out, f.Call(encodeRune, out, readCodePoint(f, p)))
				f.Continue()
			})
			const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t\x00"
			f.Set(c, nth(f, meanings, f.Call(indexByte, f.Text(letters), len(letters), letter)))
			f.ReturnIf(c.IsZero(), 0)
		})
		f.Store8(out, 0, c)
		f.Inc(out, 1)
	})
	f.Store32(value, nodeLen, out.Sub(node{value}.text()))
	f.Return(p)
}

// readCodePoint reads the digits of a \u escape at p, and a second escape if
// the two are a surrogate pair.
func readCodePoint(f *wasm.Func, p wasm.Var) wasm.Var {
	const high, low, span = 0xd800, 0xdc00, 0x400
	r := f.Let(f.Call(parseHex, p))
	f.ReturnIf(r.Eq(-1), 0)
	f.Inc(p, 4)
	f.If(wasm.All(r.Sub(high).Lt(span), p.Load8(0).Eq('\\'), p.Load8(1).Eq('u')), func() {
		second := f.Let(f.Call(parseHex, p.Add(2)).Sub(low))
		f.If(second.Lt(span), func() {
			f.Set(r, r.Sub(high).Mul(span).Add(second).Add(0x10000))
			f.Inc(p, 6)
		})
	})
	f.If(r.Sub(high).Lt(2*span), func() { f.Set(r, utf8.RuneError) })
	return r
}

// parseHex returns the value of the four digits at p, or -1.
func parseHex(f *wasm.Func, p wasm.Var) {
	n := f.Let(0)
	f.For(p, p.Add(4), 1, func(p wasm.Var) {
		digit, letter := p.Load8(0).Sub('0'), p.Load8(0).Or(' ').Sub('a')
		f.ReturnIf(digit.Ge(10).And(letter.Ge(6)), -1)
		f.Set(n, n.Shl(4).Add(wasm.Select(digit.Lt(10), digit, letter.Add(10))))
	})
	f.Return(n)
}
