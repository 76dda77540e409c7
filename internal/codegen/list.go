package codegen

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// appendList appends a list of targets. It is a tag, with a ceiling in the place
// of a decision; the varint of the step up to each target; and 0. The ceiling is
// the most that trying the list can add to what is found in other ways.
func appendList(b []byte, targets []addr, ceiling int) []byte {
	b = append(b, byte(tagList|ceiling<<tagDecisionShift))
	previous := 0
	for _, target := range slices.Compact(slices.Sorted(slices.Values(targets))) {
		b, previous = appendVarint(b, target-previous), target
	}
	return append(b, 0)
}

func (m *image) list(targets []addr, ceiling int) addr {
	if len(targets) == 0 {
		return 0
	}
	return m.intern(appendList(nil, targets, ceiling))
}

// candidates returns a list that leads to those of some targets that may hold.
func (m *image) candidates(targets []*target) addr {
	return m.list(m.screened(targets, maxScreens), yes)
}

// doubts returns a list of the restrictions among some targets, for a reading in
// which something unknown may make them hold as far as ceiling.
func (m *image) doubts(targets []*target, ceiling int) addr {
	return m.list(m.doubtful(targets, ceiling))
}

// doubtful returns the targets and the ceiling of that list. Nothing can stand in
// for a hook, so a list that has one is never cut short, and has the others within.
func (m *image) doubtful(targets []*target, ceiling int) ([]addr, int) {
	var hooks, others []addr
	for _, t := range targets {
		switch {
		case !t.restricts():
		case t.entry.tag == tagHook:
			hooks = append(hooks, t.at)
		default:
			others = append(others, t.at)
		}
	}
	if len(hooks) == 0 {
		return others, ceiling
	}
	if len(others) > 0 {
		hooks = append(hooks, m.list(others, ceiling))
	}
	return hooks, yes
}

// tryList tries the targets of a list on a reading, until the stand-in has said
// all that they could.
func tryList(f *wasm.Func, list, reading wasm.Var) {
	p, target := f.Let(list.Add(1)), f.Let(0)
	f.While(p.Load8(0).Ne(0).And(stoodIn.Get().Lt(decisionOf(list))), func() {
		f.Inc(target, readVarint(f, p))
		f.Do(try, target, reading)
	})
}
