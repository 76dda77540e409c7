package codegen

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/internal/automaton"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// A regex is this record, then its states. A state is named by its offset from
// the record, so that it fits in three bytes and is neither Dead nor Match.
const (
	regexStart   = cell * iota // the state to start in, at the start of the text
	regexASCII                 // a table with the class of each ASCII rune
	regexRanges                // a counted list of first<<8|class, for all runes
	regexOpeners               // a table that says, for each byte, whether a match may begin with it
	regexStarts                // from here on, the state to start in after each class
)

// A state is a cell with its flags and a count, then either a dense row with the
// next state for each class, or the usual next state and count exceptions, each
// next<<8|class.
const (
	stateFinal = 1
	stateDense = 2

	stateKept = 2 // the offset of a byte that is set, within one step, if a thread is here

	maxExceptions = 4
)

func (m *image) regex(expr string) addr {
	if at, ok := m.automata[expr]; ok {
		return at
	}
	dfa, err := automaton.Compile(expr)
	if err != nil {
		m.err = cmp.Or(m.err, fmt.Errorf("regex %q: %w", expr, err))
		return 0
	}
	m.put(headStates, max(m.get(headStates), len(dfa.States)))

	offsets := make([]int, len(dfa.States))
	offsets[automaton.Match] = automaton.Match
	size := regexStarts + cell*len(dfa.After)
	for i := automaton.Match + 1; i < len(dfa.States); i++ {
		offsets[i] = size
		size += cell * len(stateCells(dfa.States[i], offsets))
	}
	ascii, ranges := m.classes(dfa.Ranges)
	cells := []int{offsets[dfa.Start[automaton.AtStart]], ascii, ranges, m.openers(dfa)}
	for _, context := range dfa.After {
		cells = append(cells, offsets[dfa.Start[context]])
	}
	for _, state := range dfa.States[automaton.Match+1:] {
		cells = append(cells, stateCells(state, offsets)...)
	}
	m.automata[expr] = m.write(appendCells(nil, cells...))
	return m.automata[expr]
}

func (m *image) classes(ranges []automaton.Range) (ascii, all addr) {
	table, cells := make([]byte, utf8.RuneSelf), []int{0}
	for _, r := range ranges {
		for c := r.First; c < utf8.RuneSelf; c++ {
			table[c] = byte(r.Class)
		}
		if r.First <= utf8.RuneSelf {
			cells = cells[:1] // only the last such range reaches past ASCII
		}
		cells = append(cells, int(r.First)<<8|r.Class)
	}
	cells[0] = len(cells) - 1
	return m.intern(table), m.record(cells...)
}

func (m *image) openers(dfa *automaton.DFA) addr {
	table := bytes.Repeat([]byte{1}, 256)
	for i, r := range dfa.Ranges {
		opens := slices.ContainsFunc(dfa.Start[:], func(start int) bool {
			return start != automaton.Dead && dfa.States[start].Next[r.Class] != automaton.Dead
		})
		for c := r.First; c < utf8.RuneSelf && (i == len(dfa.Ranges)-1 || c < dfa.Ranges[i+1].First); c++ {
			table[c] = byte(bit(opens))
		}
	}
	return m.intern(table)
}

func stateCells(state automaton.State, offsets []int) []int {
	flags := bit(state.Final) * stateFinal
	// With few exceptions, the usual state is the median.
	usual := slices.Sorted(slices.Values(state.Next))[len(state.Next)/2]
	sparse, dense := []int{flags, offsets[usual]}, []int{flags | stateDense}
	for class, next := range state.Next {
		dense = append(dense, offsets[next])
		if next != usual {
			sparse = append(sparse, offsets[next]<<8|class)
		}
	}
	count := len(sparse) - 2
	if count > maxExceptions {
		return dense
	}
	sparse[0] |= count << 8
	return sparse
}

// matchRegex reports whether a regex matches somewhere in the n bytes at p. It
// starts a thread at each rune, and keeps one for each state that is alive.
func matchRegex(f *wasm.Func, re, p, n wasm.Var) {
	end, ascii := f.Let(p.Add(n)), f.Let(re.Load32(regexASCII))
	first := f.Let(regexThreads)
	f.Store32(first, 0, re.Load32(regexStart))
	last := f.Let(first.Add(cell))
	f.While(p.Lt(end).And(first.Lt(last)), func() {
		class := f.Let(ascii.Add(p.Load8(0).And(0x7f)).Load8(0))
		r := readRune(f, p)
		f.If(r.Ge(utf8.RuneSelf), func() { f.Set(class, f.Call(classOf, re.Load32(regexRanges), r)) })

		kept, matched := f.Let(first), f.Let(0)
		keep := func(state wasm.Var) {
			f.If(wasm.All(state.Gt(automaton.Match), re.Add(state).Load8(stateKept).IsZero()), func() {
				f.Store8(re.Add(state), stateKept, 1)
				f.Store32(kept, 0, state)
				f.Inc(kept, cell)
			})
		}
		f.For(first, last, cell, func(thread wasm.Var) {
			next := nextState(f, f.Let(re.Add(thread.Load32(0))), class)
			f.Set(matched, matched.Or(next.Eq(automaton.Match)))
			keep(next)
		})
		f.If(kept.Eq(first).And(matched.IsZero()).And(re.Add(class.Mul(cell)).Load32(regexStarts).Ne(automaton.Dead)), func() { skipToOpener(f, re, p, end, class) })
		keep(f.Let(re.Add(class.Mul(cell)).Load32(regexStarts)))
		f.Set(last, kept)
		f.For(first, last, cell, func(thread wasm.Var) { f.Store8(re.Add(thread.Load32(0)), stateKept, 0) })
		f.ReturnIf(matched, 1)
	})
	f.For(first, last, cell, func(thread wasm.Var) {
		f.ReturnIf(re.Add(thread.Load32(0)).Load8(0).And(stateFinal), 1)
	})
}

// skipToOpener moves p to where a match could begin, and sets class to that of the
// rune before. Most of most texts is passed over here.
func skipToOpener(f *wasm.Func, re, p, end, class wasm.Var) {
	from, openers := f.Let(p), f.Let(re.Load32(regexOpeners))
	opens := func(offset int) wasm.Expr { return openers.Add(p.Load8(offset)).Load8(0) }
	f.While(p.Add(4).Le(end).And(opens(0).Or(opens(1)).Or(opens(2)).Or(opens(3)).IsZero()), func() { f.Inc(p, 4) })
	f.While(p.Lt(end).And(opens(0).IsZero()), func() { f.Inc(p, 1) })
	f.If(p.Ne(from), func() { f.Set(class, re.Load32(regexASCII).Add(p.Sub(1).Load8(0)).Load8(0)) })
}

func nextState(f *wasm.Func, state, class wasm.Var) wasm.Var {
	next := f.Let(state.Load32(cell))
	f.IfElse(state.Load8(0).And(stateDense), func() {
		f.Set(next, state.Add(class.Mul(cell)).Load32(cell))
	}, func() {
		f.For(state, state.Add(state.Load8(1).Mul(cell)), cell, func(at wasm.Var) {
			f.Set(next, wasm.Select(at.Load8(2*cell).Eq(class), at.Load32(2*cell).Shr(8), next))
		})
	})
	return next
}

// classOf returns the class of the last range that starts at or before r.
func classOf(f *wasm.Func, ranges, r wasm.Var) {
	low, high := f.Let(1), f.Let(ranges.Load32(0))
	f.While(low.Lt(high), func() {
		middle := f.Let(low.Add(high).Add(1).Shr(1))
		f.IfElse(ranges.Add(middle.Mul(cell)).Load32(0).Shr(8).Le(r),
			func() { f.Set(low, middle) },
			func() { f.Set(high, middle.Sub(1)) })
	})
	f.Return(ranges.Add(low.Mul(cell)).Load8(0))
}
