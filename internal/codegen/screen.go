package codegen

import (
	"maps"
	"slices"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// A screen stands in a list for many targets whose cues are in one bank. It has
// the bank survey the reading, and tries only the targets of the tests that were
// found. Its record is a tag, then these.
const (
	screenWary    = 1                   // a byte: its cues are
	screenPiped   = 2                   // likewise
	screenBank    = 3                   // or 0, if its tests are sets of paths
	screenDoubts  = screenBank + cell   // the restrictions, for when a text is unknown
	screenTargets = screenDoubts + cell // a table that leads from a test to a target or a list
)

const (
	fewTargets = 16 // so many are quicker to try than to screen
	maxSources = 16 // a longer pipeline is not screened, as each stage would survey all before it
	maxScreens = 2  // one behind another
)

type screenKey struct {
	bank        *bank
	wary, piped bool
}

// screened returns the addresses to list for some targets: their own, or those of
// screens.
func (m *image) screened(targets []*target, screens int) (list []addr) {
	if len(targets) <= fewTargets || screens == 0 {
		return addresses(targets)
	}
	key := screenedKey{string(appendCells(nil, addresses(targets)...)), screens}
	if list, ok := m.index.screened[key]; ok {
		return list
	}
	var order []screenKey
	behind, count := map[screenKey]*screen{}, m.countCues(targets)
	for _, t := range targets {
		best, ok := count.best(m.cues(t), screens == maxScreens)
		if !ok {
			list = append(list, t.at)
		}
		for _, test := range best.tests {
			key := screenKey{test.bank, best.wary, best.piped}
			if behind[key] == nil {
				behind[key], order = &screen{byTest: map[addr][]*target{}}, append(order, key)
			}
			behind[key].add(m.place(test), t)
		}
	}
	for _, key := range order {
		list = append(list, m.writeScreen(key, behind[key], screens-1))
	}
	m.index.screened[key] = list
	return list
}

type screenedKey struct {
	targets string
	screens int
}

// A census counts the cues of the targets of a list.
type census struct {
	targets int
	byTest  map[*textTest]int
	byBank  map[*bank]int
}

func (m *image) countCues(targets []*target) census {
	c := census{len(targets), map[*textTest]int{}, map[*bank]int{}}
	for _, t := range targets {
		for _, cue := range m.cues(t) {
			for _, test := range cue.tests {
				c.byTest[test]++
				c.byBank[test.bank]++
			}
		}
	}
	return c
}

// best returns the cue that leaves the least to do: few targets share its tests,
// and so many share its banks that there will be few screens.
func (c census) best(cues []cue, outermost bool) (best cue, ok bool) {
	var least int
	for _, cue := range cues {
		cost, worthwhile := 0, outermost || !cue.piped
		for _, test := range cue.tests {
			cost += c.byTest[test] + c.targets/c.byBank[test.bank]
			worthwhile = worthwhile && c.byBank[test.bank] > fewTargets/2
		}
		if worthwhile && (!ok || cost < least) {
			best, least, ok = cue, cost, true
		}
	}
	return best, ok
}

type screen struct {
	byTest map[addr][]*target
	all    []*target
}

func (s *screen) add(test addr, t *target) {
	s.byTest[test] = append(s.byTest[test], t)
	if len(s.all) == 0 || s.all[len(s.all)-1] != t {
		s.all = append(s.all, t)
	}
}

func (m *image) writeScreen(key screenKey, s *screen, screens int) addr {
	m.uses.screens = true
	bank, ceiling := 0, maybe
	if key.bank != nil {
		bank = m.placeBank(key.bank)
	}
	if key.wary || key.bank != nil && key.bank.test == testField {
		ceiling = likely
	}
	var table []int
	for _, test := range slices.Sorted(maps.Keys(s.byTest)) {
		targets := s.byTest[test]
		at := targets[0].at
		if len(targets) > 1 {
			at = m.list(m.screened(targets, screens), yes)
		}
		table = append(table, test, at)
	}
	var doubts addr
	if key.piped {
		doubts = m.list(addresses(s.all), yes)
	} else {
		doubts = m.doubts(s.all, ceiling)
	}
	return m.write(appendTable(appendCells([]byte{tagScreen, byte(bit(key.wary)), byte(bit(key.piped))}, bank, doubts), table))
}

func tryScreen(f *wasm.Func, screen, reading wasm.Var) {
	from, to := f.Let(reading), f.Let(reading.Add(readingSize))
	f.If(screen.Load8(screenPiped), func() {
		f.Set(from, f.Call(pipedBound, reading, 0))
		f.Set(to, f.Call(pipedBound, reading, 1))
	})
	doubt := f.Let(to.Gt(from.Add(maxSources * readingSize)))
	f.For(from, to, readingSize, func(source wasm.Var) {
		f.BreakIf(doubt.And(screen.Load8(screenPiped)))
		f.Set(doubt, sift(f, screen, source, reading).Ne(0))
	})
	f.If(doubt, func() { f.Do(tryList, screen.Load32(screenDoubts), reading) })
}

// sift tries on a reading the targets whose cues are in a source. What it returns
// is not zero if something unknown may be a cue too.
func sift(f *wasm.Func, screen, source, reading wasm.Var) wasm.Var {
	bank, doubt := f.Let(screen.Load32(screenBank)), f.Let(0)
	f.IfElse(bank, func() {
		s := f.Let(f.Call(survey, bank, source))
		f.Set(doubt, s.Load32(surveyTruth))
		eachFound(f, s, func(test wasm.Expr) { f.Do(tryBehind, screen, test, reading) })
	}, func() {
		f.Set(doubt, f.Call(tryPathSets, screen, reading))
	})
	f.If(screen.Load8(screenWary), func() {
		eachWord(f, source, listBit(listArgv)|listBit(listWords), func(_ wasm.Var, word node) { f.Set(doubt, doubt.Or(word.unknown())) })
	})
	return doubt
}

// tryBehind tries the targets that a screen has for a test.
func tryBehind(f *wasm.Func, screen, test, reading wasm.Var) {
	row := f.Let(f.Call(floor, screen.Add(screenTargets), test))
	f.If(row.Load32(0).Eq(test), func() { f.Do(try, row.Load32(cell), reading) })
}
