package codegen

import (
	"strings"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// Globs are kept as text, since the input has them too: the evaluator must
// match a rule's glob against a word, a script's glob against a rule's word, and
// one glob against another.

// special has the bytes that make a text a glob.
const special = `*?[\`

func isGlob(s string) bool { return strings.ContainsAny(s, special) }

// isSpecial also counts the end of a class, for reading a glob backwards.
func isSpecial(f *wasm.Func, c wasm.Var) wasm.Expr { return isOneOf(f, c.Expr, special+"]") }

// matchGlob reports whether the glob of gn bytes at g matches the n bytes at p.
// It goes back only to the last star, so it is linear in n.
func matchGlob(f *wasm.Func, g, gn, p, n wasm.Var) {
	gEnd, end := f.Let(g.Add(gn)), f.Let(p.Add(n))
	last := f.Let(gEnd.Sub(1).Load8(0))
	f.ReturnIf(wasm.All(gn, n, last.Ne(end.Sub(1).Load8(0)), isSpecial(f, last).IsZero()), 0)

	star, resume := f.Let(0), f.Let(0)
	f.Loop(func() {
		f.If(wasm.All(g.Lt(gEnd), g.Load8(0).Eq('*')), func() {
			f.Inc(g, 1)
			f.ReturnIf(g.Eq(gEnd), 1)
			f.Set(star, g)
			f.Set(resume, p)
			f.Continue()
		})
		f.ReturnIf(p.Ge(end), g.Ge(gEnd))
		r := readRune(f, p)
		f.If(g.Lt(gEnd), func() {
			f.Set(g, f.Call(matchRune, g, gEnd, r))
			f.If(g, f.Continue)
		})
		f.ReturnIf(star.IsZero(), 0)
		readRune(f, resume)
		f.Set(g, star)
		f.Set(p, resume)
	})
}

// matchRune returns where the element of a glob at g ends, if it matches r, and
// otherwise 0.
func matchRune(f *wasm.Func, g, gEnd, r wasm.Var) {
	f.ReturnIf(g.Load8(0).Eq('?'), g.Add(1))
	f.ReturnIf(g.Load8(0).Eq('['), f.Call(matchClass, g.Add(1), gEnd, r))
	want := readLiteral(f, g, gEnd)
	f.Return(wasm.Select(want.Eq(r), g, 0))
}

// matchClass is matchRune for a class whose inside starts at g. A bracket that
// is never closed stands for itself.
func matchClass(f *wasm.Func, g, gEnd, r wasm.Var) {
	inside := f.Let(g)
	negated, found := f.Let(g.Load8(0).Eq('!').Or(g.Load8(0).Eq('^'))), f.Let(0)
	f.Inc(g, negated)
	first := f.Let(g)
	f.While(g.Lt(gEnd), func() {
		f.ReturnIf(g.Load8(0).Eq(']').And(g.Ne(first)), wasm.Select(found.Xor(negated), g.Add(1), 0))
		low := readLiteral(f, g, gEnd)
		high := f.Let(low)
		f.If(wasm.All(g.Add(1).Lt(gEnd), g.Load8(0).Eq('-'), g.Load8(1).Ne(']')), func() {
			f.Inc(g, 1)
			f.Set(high, readLiteral(f, g, gEnd))
		})
		f.Set(found, found.Or(low.Le(r).And(r.Le(high))))
	})
	f.Return(wasm.Select(r.Eq('['), inside, 0))
}

// readLiteral is readRune for a rune of a glob, which may be escaped.
func readLiteral(f *wasm.Func, g, gEnd wasm.Var) wasm.Var {
	f.Inc(g, g.Load8(0).Eq('\\').And(g.Add(1).Lt(gEnd)))
	return readRune(f, g)
}

// How a rule's glob stands to a script's.
const (
	disjoint = iota // no text fits both
	overlaps        // some may
	contains        // all that fits the script's fits the rule's
)

// compareGlobs compares the rule's glob at g with the script's at p, by the
// literal text at their two ends. Where that does not settle it, they overlap.
func compareGlobs(f *wasm.Func, g, gn, p, n wasm.Var) {
	strip := func(at func(start, n wasm.Var) wasm.Expr, step int) {
		f.While(wasm.All(gn, n), func() {
			a, b := f.Let(at(g, gn).Load8(0)), f.Let(at(p, n).Load8(0))
			f.BreakIf(isSpecial(f, a).Or(isSpecial(f, b)))
			f.ReturnIf(a.Ne(b), disjoint)
			f.Inc(g, step)
			f.Inc(p, step)
			f.Inc(gn, -1)
			f.Inc(n, -1)
		})
	}
	strip(func(start, _ wasm.Var) wasm.Expr { return start.Expr }, 1)
	strip(func(start, n wasm.Var) wasm.Expr { return start.Add(n).Sub(1) }, 0)
	f.Return(wasm.Select(gn.Eq(1).And(g.Load8(0).Eq('*')), contains, overlaps))
}
