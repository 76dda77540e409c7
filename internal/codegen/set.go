package codegen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// A text is a cell with a length, then so many bytes. A set is a cell with a
// count, then the addresses of so many texts, ordered by compareTexts.

func (m *image) text(s string) addr {
	return m.intern(append(appendCells(make([]byte, 0, 64), len(s)), s...))
}

func (m *image) set(texts []string) addr {
	if len(texts) == 0 {
		return 0
	}
	if len(texts) == 1 {
		return m.record(1, m.text(texts[0]))
	}
	return m.intern(m.appendSet(make([]byte, 0, cell*(1+len(texts))), sorted(texts)))
}

// appendSet appends a set of texts that are already in order.
func (m *image) appendSet(b []byte, texts []string) []byte {
	b = appendCells(b, len(texts))
	for _, s := range texts {
		b = appendCells(b, m.text(s))
	}
	return b
}

// sorted returns texts in the order of a set, each once.
func sorted(texts []string) []string {
	texts = slices.Clone(texts)
	slices.SortFunc(texts, compareTexts)
	return slices.Compact(texts)
}

// compareTexts puts the shorter first, which decides most comparisons at once.
func compareTexts(a, b string) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return strings.Compare(a, b)
}

// counted returns a list of cells, with their count before them.
func (m *image) counted(cells []int) addr {
	if len(cells) == 0 {
		return 0
	}
	return m.record(append([]int{len(cells)}, cells...)...)
}

// eachCell runs body with each of the cells that follow the count at list.
func eachCell(f *wasm.Func, list wasm.Value, body func(value wasm.Var)) {
	first := f.Let(wasm.Int(list).Add(cell))
	f.For(first, first.Add(wasm.Int(list).Load32(0).Mul(cell)), cell, func(at wasm.Var) {
		body(f.Let(at.Load32(0)))
	})
}

// eachText runs body with the place and the length of each text of a set.
func eachText(f *wasm.Func, set wasm.Value, body func(p, n wasm.Expr)) {
	eachCell(f, set, func(text wasm.Var) { body(text.Add(cell), text.Load32(0)) })
}

// commonPrefix returns at how many of their first n bytes a and b agree.
func commonPrefix(f *wasm.Func, a, b wasm.Expr, n wasm.Value) wasm.Var {
	i := f.Let(0)
	f.Loop(func() {
		diff := f.Let(a.Add(i).Load64(0).Xor(b.Add(i).Load64(0)))
		f.Inc(i, diff.TrailingZeros().Wrap().Shr(3))
		f.BreakIf(diff.Ne(0).Or(i.Ge(n)))
	})
	f.Set(i, least(i, n))
	return i
}

// equal reports whether the n bytes at a are those at b.
func equal(f *wasm.Func, a, b, n wasm.Var) {
	f.ReturnIf(n.Le(8), a.Load64(0).Xor(b.Load64(0)).TrailingZeros().Wrap().Ge(n.Mul(8)))
	f.Return(commonPrefix(f, a.Expr, b.Expr, n).Eq(n))
}

// find returns the address of the cell of set that has the n bytes at p, or 0.
func find(f *wasm.Func, set, p, n wasm.Var) {
	low, high := f.Let(0), f.Let(set.Load32(0))
	f.While(low.Lt(high), func() {
		middle := f.Let(low.Add(high).Shr(1))
		at := f.Let(set.Add(middle.Add(1).Mul(cell)))
		text := f.Let(at.Load32(0))
		below := f.Let(text.Load32(0).Lt(n))
		f.If(text.Load32(0).Eq(n), func() {
			i := commonPrefix(f, text.Add(cell), p.Expr, n)
			f.ReturnIf(i.Eq(n), at)
			f.Set(below, text.Add(i).Load8(cell).Lt(p.Add(i).Load8(0)))
		})
		f.Set(low, wasm.Select(below, middle.Add(1), low))
		f.Set(high, wasm.Select(below, high, middle))
	})
}

// valueAt returns the value for a cell of a set that has one after it for each text.
func valueAt(set wasm.Expr, at wasm.Var) wasm.Expr { return at.Add(set.Load32(0).Mul(cell)).Load32(0) }

// appendTable appends a table: a count, then so many rows of two cells, in the
// order of the first.
func appendTable(b []byte, cells []int) []byte {
	return appendCells(appendCells(b, len(cells)/2), cells...)
}

// floor returns the last row of a table whose first cell is at most key, or 0.
func floor(f *wasm.Func, table, key wasm.Var) {
	low, high := f.Let(0), f.Let(table.Load32(0))
	f.While(low.Lt(high), func() {
		middle := f.Let(low.Add(high).Shr(1))
		f.IfElse(table.Add(middle.Mul(2*cell)).Load32(cell).Le(key),
			func() { f.Set(low, middle.Add(1)) },
			func() { f.Set(high, middle) })
	})
	f.Return(wasm.Select(low, table.Add(low.Mul(2*cell)).Sub(cell), 0))
}

// mayName reports whether the glob of n bytes at p fits some text of set.
func mayName(f *wasm.Func, set, p, n wasm.Var) {
	eachText(f, set, func(text, size wasm.Expr) { f.ReturnIf(f.Call(matchGlob, p, n, text, size), 1) })
}

// The low and the high bit of each byte, for testing eight bytes at once.
const ones, highs = uint64(0x0101010101010101), uint64(0x8080808080808080)

// seek returns the place of the first c in the n bytes at p, or n.
func seek(f *wasm.Func, p, n wasm.Var, c wasm.Expr) wasm.Var {
	pattern, i := f.Let(c.Extend().Mul(ones)), f.Let(0)
	f.Loop(func() {
		w := f.Let(p.Add(i).Load64(0).Xor(pattern))
		found := f.Let(w.Sub(ones).And(w.Xor(highs)).And(highs))
		f.Inc(i, found.TrailingZeros().Wrap().Shr(3))
		f.BreakIf(found.Ne(0).Or(i.Ge(n)))
	})
	f.Set(i, least(i, n))
	return i
}

// indexByte is seek in less code, for where speed matters less.
func indexByte(f *wasm.Func, p, n, c wasm.Var) { f.Return(seek(f, p, n, c.Expr)) }

// least and greatest compute each operand twice, so give them cheap ones.
func least(a, b wasm.Value) wasm.Expr    { return wasm.Select(wasm.Int(a).Lt(b), a, b) }
func greatest(a, b wasm.Value) wasm.Expr { return wasm.Select(wasm.Int(a).Gt(b), a, b) }

// hasBit returns bit i of the bytes at p.
func hasBit(p, i wasm.Expr) wasm.Expr { return p.Add(i.Shr(3)).Load8(0).Shr(i.And(7)).And(1) }
