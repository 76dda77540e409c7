package codegen

import (
	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// The degrees of truth, as constants of the evaluator.
const (
	no     = int(abi.No)
	maybe  = int(abi.Maybe)
	likely = int(abi.Likely)
	yes    = int(abi.Yes)
)

// A matcher tests one text.
const (
	matcherLiterals = cell * iota // a set
	matcherGlobs                  // a set
	matcherRegex                  // or 0
)

func (m *image) matcher(globs []string, regex string) addr {
	var literals, patterns []string
	for _, g := range globs {
		if isGlob(g) {
			patterns = append(patterns, g)
		} else {
			literals = append(literals, g)
		}
	}
	re := 0
	if regex != "" {
		re = m.regex(regex)
	}
	return m.record(m.set(literals), m.set(patterns), re)
}

// fits returns how far the n bytes at p fit a matcher. If they are unknown, they
// are a glob, and then never a Yes that loosens.
func fits(f *wasm.Func, matcher, p, n, unknown, loosens wasm.Value) wasm.Var {
	truth := f.Let(no)
	f.IfElse(unknown, func() {
		f.Set(truth, f.Call(fitsUnknown, matcher, p, n))
		f.If(loosens, func() { f.Set(truth, least(truth, maybe)) })
	}, func() {
		f.Set(truth, f.Call(fitsKnown, matcher, p, n))
	})
	return truth
}

func fitsKnown(f *wasm.Func, matcher, p, n wasm.Var) {
	literals, re := matcher.Load32(matcherLiterals), matcher.Load32(matcherRegex)
	f.ReturnIf(wasm.All(literals, f.Call(find, literals, p, n)), yes)
	eachText(f, matcher.Load32(matcherGlobs), func(g, gn wasm.Expr) {
		f.ReturnIf(f.Call(matchGlob, g, gn, p, n), yes)
	})
	f.ReturnIf(wasm.All(re, f.Call(matchRegex, re, p, n)), yes)
}

// fitsUnknown is Yes if the part of the word that is known is enough.
func fitsUnknown(f *wasm.Func, matcher, p, n wasm.Var) {
	re := matcher.Load32(matcherRegex)
	f.ReturnIf(wasm.All(re, f.Call(matchRegex, re, p, n)), yes)
	possible := f.Let(re.Or(f.Call(mayName, matcher.Load32(matcherLiterals), p, n)))
	eachText(f, matcher.Load32(matcherGlobs), func(g, gn wasm.Expr) {
		relation := f.Let(f.Call(compareGlobs, g, gn, p, n))
		f.ReturnIf(relation.Eq(contains), yes)
		f.Set(possible, possible.Or(relation))
	})
	f.Return(wasm.Select(possible, maybe, no))
}

// A tally adds up the truths of the items of a list, in the safe direction: where
// the condition loosens, there must be an item and all must hold, and otherwise
// one is enough.
type tally struct {
	f              *wasm.Func
	loosens, truth wasm.Var
}

func newTally(f *wasm.Func, loosens wasm.Value) tally { return tally{f, f.Let(loosens), f.Let(no)} }

// add counts one item, and returns from the function if that settles it.
func (t tally) add(item wasm.Var) {
	t.f.ReturnIf(item.Eq(wasm.Select(t.loosens, no, yes)), item)
	t.f.Set(t.truth, wasm.Select(t.loosens.And(t.truth.Ne(no)), least(t.truth, item), greatest(t.truth, item)))
}
