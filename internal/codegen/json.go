package codegen

import (
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// The input is parsed into a run of nodes on the heap, one for each value and
// each key, in the order of the text. Strings are unescaped where they stand.
// A word of the facts is one node, so a list of words is an array of nodes.
const (
	nodeKind = cell * iota
	nodeText // where a string or a scalar is
	nodeLen  // and its length
	nodeEnd  // the node after this one and all within it
	nodeSize
)

// The kinds of node.
const (
	kindString = iota
	kindGlob   // {"glob": text}
	kindOpen   // the glob of a path with an unknown stretch; see walkPath
	kindScalar // a number, true, false or null
	kindArray
	kindObject
)

// maxDepth allows for the object that holds the action.
const maxDepth = abi.MaxJSONDepth + 1

// A node is the address of a node.
type node struct{ wasm.Var }

func (n node) kind() wasm.Expr { return n.Load32(nodeKind) }
func (n node) text() wasm.Expr { return n.Load32(nodeText) }
func (n node) len() wasm.Expr  { return n.Load32(nodeLen) }
func (n node) end() wasm.Expr  { return n.Load32(nodeEnd) }

// unknown is not zero for a word that is a glob.
func (n node) unknown() wasm.Expr { return n.kind() }

// is reports whether the text of n is the given constant.
func (n node) is(f *wasm.Func, text string) wasm.Expr {
	return wasm.All(n.len().Eq(len(text)), f.Call(equal, n.text(), f.Text(text), len(text)))
}

// eachElement runs body for each element of an array.
func eachElement(f *wasm.Func, array node, body func(element node)) {
	element := node{f.Let(array.Add(nodeSize))}
	f.While(element.Lt(array.end()), func() {
		body(element)
		f.Set(element.Var, element.end())
	})
}

// eachMember runs body for each member of an object.
func eachMember(f *wasm.Func, object node, body func(key, value node)) {
	key := node{f.Let(object.Add(nodeSize))}
	f.While(key.Lt(object.end()), func() {
		value := node{f.Let(key.Add(nodeSize))}
		body(key, value)
		f.Set(key.Var, value.end())
	})
}

// addNode adds a node that has nothing within it.
func addNode(f *wasm.Func, kind, text, n wasm.Value) node {
	at := take(f, nodeSize)
	f.Store32(at, nodeKind, kind)
	f.Store32(at, nodeText, text)
	f.Store32(at, nodeLen, n)
	f.Store32(at, nodeEnd, heap)
	return node{at}
}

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
	f.While(isOneOf(p.Load8(0), " \t\r\n"), func() { f.Inc(p, 1) })
	f.Return(p)
}

func isOneOf(c wasm.Expr, bytes string) wasm.Expr {
	is := c.Eq(rune(bytes[0]))
	for _, b := range bytes[1:] {
		is = is.Or(c.Eq(b))
	}
	return is
}

// advance moves p to where a parser stopped, or returns 0 if that failed.
func advance(f *wasm.Func, p wasm.Var, to wasm.Expr) {
	f.Set(p, to)
	f.ReturnIf(p.IsZero(), 0)
}

// parseValue adds the nodes of the value at p. Like the other parsers, it
// returns where it stopped, or 0 if the text is not JSON. A zero byte must follow
// the text. Where verbatim is set, {"glob": text} is an object like any other.
func parseValue(f *wasm.Func, p, depth, verbatim wasm.Var) {
	c := peek(f, p)
	f.ReturnIf(c.Eq('"'), f.Call(parseString, p))
	f.ReturnIf(isOneOf(c.Expr, "[{").IsZero(), f.Call(parseScalar, p))
	f.ReturnIf(depth.Ge(maxDepth), 0)

	isObject, closer := f.Let(c.Eq('{')), c.Add(']'-'[')
	container := addNode(f, isObject.Add(kindArray), 0, 0)
	f.Inc(p, 1)
	f.ReturnIf(peek(f, p).Eq(closer), p.Add(1))
	f.Loop(func() {
		inner := f.Let(verbatim)
		f.If(isObject, func() {
			key := node{f.Let(heap)}
			f.ReturnIf(peek(f, p).Ne('"'), 0)
			advance(f, p, f.Call(parseString, p))
			f.ReturnIf(peek(f, p).Ne(':'), 0)
			f.Inc(p, 1)
			f.If(wasm.All(depth.IsZero(), key.is(f, "action")), func() { f.Set(inner, 1) })
		})
		f.IfElse(p.Load8(0).Eq('"'),
			func() { advance(f, p, f.Call(parseString, p)) },
			func() { advance(f, p, f.Call(parseValue, p, depth.Add(1), inner)) })
		next := peek(f, p)
		f.Inc(p, 1)
		f.BreakIf(next.Eq(closer))
		f.ReturnIf(next.Ne(','), 0)
	})
	f.Store32(container.Var, nodeEnd, heap)

	key := node{f.Let(container.Add(nodeSize))}
	value := node{f.Let(key.Add(nodeSize))}
	f.If(wasm.All(isObject, verbatim.IsZero(), value.Add(nodeSize).Eq(heap), key.is(f, "glob")), func() {
		f.SetGlobal(heap, container.Var)
		addNode(f, kindGlob, value.text(), value.len())
	})
	f.Return(p)
}

// parseScalar reads a number or a name. It trusts the host for their grammar.
// It leaves out a fraction of zeros, so that 22.0 equals 22.
func parseScalar(f *wasm.Func, p wasm.Var) {
	start := f.Let(p)
	c := p.Load8(0)
	f.While(wasm.Any(c.Sub('0').Lt(10), c.Or(' ').Sub('a').Lt(26), isOneOf(c, "+-.")), func() { f.Inc(p, 1) })
	f.ReturnIf(p.Eq(start), 0)

	last := f.Let(p.Sub(1))
	f.While(last.Load8(0).Eq('0'), func() { f.Inc(last, -1) })
	addNode(f, kindScalar, start, wasm.Select(last.Load8(0).Eq('.'), last, p).Sub(start))
	f.Return(p)
}

// parseString reads the string whose opening quote is at p, eight bytes at a
// time as long as there is no escape.
func parseString(f *wasm.Func, p wasm.Var) {
	f.Inc(p, 1)
	start, stops := f.Let(p), f.Let(wasm.Long(0))
	f.Loop(func() {
		w := f.Let(p.Load64(0))
		borrows := w.Sub(ones * ' ').Or(w.Xor(ones * '"').Sub(ones)).Or(w.Xor(ones * '\\').Sub(ones))
		f.Set(stops, borrows.And(w.Xor(highs)).And(highs))
		f.BreakIf(stops.Ne(0))
		f.Inc(p, 8)
	})
	f.Inc(p, stops.TrailingZeros().Wrap().Shr(3))
	f.ReturnIf(p.Load8(0).Ne('"'), f.Call(parseEscapes, start, p))
	addNode(f, kindString, start, p.Sub(start))
	f.Return(p.Add(1))
}

// parseEscapes reads the rest of a string from p on.
func parseEscapes(f *wasm.Func, start, p wasm.Var) {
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
	addNode(f, kindString, start, out.Sub(start))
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
