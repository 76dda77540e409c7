package codegen

import (
	"math/bits"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// The index leads from the hash of a key to targets: rules, clauses, and lists of
// them. It holds no keys. A hash only finds candidates, and each is then tried
// in full.
//
// It is a cell for each slot, with the address of its first entry, and one more
// cell for the end. An entry is a target, with the top bits of its hash above it.
// Where a key has many targets, its entry is a list, with the whole hash before it.
const (
	targetBits  = 26 // enough for abi.MaxBundleBytes
	targetMask  = 1<<targetBits - 1
	maxUnlisted = 2
	keysPerSlot = 2
	maxKeyWords = 4

	// The stems have a bit, by the top of its hash, for each key that a longer one starts with.
	stemBits = 12
)

// A target is a rule or a clause on its way into the index.
type target struct {
	at     addr
	entry  *entry
	clause *clause // or nil
	depth  int     // how many words its keys have
	cues   []cue
}

func (t *target) restricts() bool {
	return t.entry.tag != tagExecutable && !loosensPolicy(t.entry.Rule.Rule)
}

func addresses(targets []*target) []addr {
	list := make([]addr, len(targets))
	for i, t := range targets {
		list[i] = t.at
	}
	return list
}

// index is what has been filed so far.
type index struct {
	targets                                   []*target
	keyed                                     []uint64 // hash<<32 | place in targets<<1 | whether it is doubtful
	depth                                     int
	stems                                     [1 << stemBits / 8]byte
	always, anyHost, unknownHost, unknownFile []*target
	screened                                  map[screenedKey][]addr
}

// file files the newest target under each key that takes one alternative from each
// position. If doubts is set, it also files it as doubtful under their beginnings.
func (x *index) file(hash uint32, positions [][]string, doubts bool) {
	digests := make([][]uint64, len(positions))
	for i, alternatives := range positions {
		digests[i] = make([]uint64, len(alternatives))
		for j, word := range alternatives {
			digests[i][j] = digest(word)
		}
	}
	x.fileDigests(hash, digests, doubts)
}

func (x *index) fileDigests(hash uint32, positions [][]uint64, doubts bool) {
	place := uint64(len(x.targets)-1) << 1
	for _, word := range positions[0] {
		hash := mix(hash, word)
		if len(positions) == 1 {
			x.keyed = append(x.keyed, uint64(hash)<<32|place)
			continue
		}
		x.stems[hash>>(32-stemBits)/8] |= 1 << (hash >> (32 - stemBits) % 8)
		if x.fileDigests(hash, positions[1:], doubts); doubts {
			x.keyed = append(x.keyed, uint64(hash^doubtful)<<32|place|1)
		}
	}
}

// fileWords files the newest target under as many leading words as it can without
// having many more keys than words.
func (x *index) fileWords(positions [][]string) {
	budget := 8
	for _, alternatives := range positions {
		budget += len(alternatives)
	}
	t, keys := x.targets[len(x.targets)-1], len(positions[0])
	for t.depth = 1; t.depth < min(len(positions), maxKeyWords); t.depth++ {
		if keys *= len(positions[t.depth]); keys > budget {
			break
		}
	}
	x.depth = max(x.depth, t.depth)
	x.file(seedWords, positions[:t.depth], t.restricts())
}

func (m *image) indexRule(e *entry) {
	for i := range e.clauses {
		m.indexClause(e, &e.clauses[i])
	}
	positions := e.positions
	switch {
	case e.tag == tagExecutable:
		positions = positions[:1]
	case e.tag != tagPrefix:
		return
	case e.Decision.Restricts():
		positions = positions[:ruleset.LeadingWords(positions)]
	}
	m.index.targets = append(m.index.targets, &target{at: e.at, entry: e})
	m.index.fileWords(positions)
}

func (m *image) indexClause(e *entry, c *clause) {
	x, t, threshold := &m.index, &target{entry: e, clause: c}, abi.Yes
	if t.restricts() {
		threshold = abi.Maybe
	}
	t.at = m.write(appendCells([]byte{tagClause, byte(threshold)}, e.at, c.at))
	x.targets = append(x.targets, t)
	switch rank(c.trigger) {
	case rankAlways:
		x.always = append(x.always, t)
	case rankTool:
		m.put(headTools, 1)
		x.file(seedTool, [][]string{c.trigger.Globs}, false)
	case rankAnyHost:
		x.anyHost = append(x.anyHost, t)
	case rankHost:
		x.file(seedHost, [][]string{c.trigger.Globs}, false)
		x.unknownHost = append(x.unknownHost, t)
	case rankFile:
		set, lists := m.pathSet(c.trigger.Globs), fileLists(c.trigger.Op)
		if m.setBits(set.at+pathSetLists, lists); t.restricts() {
			m.setBits(headFileLists, lists)
		}
		set.triggers, x.unknownFile = append(set.triggers, t), append(x.unknownFile, t)
	default:
		x.fileWords(c.trigger.Words)
	}
}

func (m *image) writeIndex() {
	x := &m.index
	m.put(headDepth, x.depth)
	m.put(headStems, m.write(x.stems[:]))
	m.put(headAlways, m.candidates(x.always))
	m.put(headAnyHost, m.candidates(x.anyHost))
	m.put(headUnknownHost, m.doubts(x.unknownHost, maybe))
	m.put(headUnknownFile, m.doubts(x.unknownFile, maybe))

	entries := m.gather(x.keyed)
	slots := 1 << bits.Len(uint(len(entries)/keysPerSlot))
	m.align()
	table := m.write(make([]byte, cell*(slots+1+len(entries))))
	m.put(headMask, slots-1)
	m.put(headSlots, table)

	// A counting sort: each slot has its size, then its end, and at last its start.
	slotOf := func(e uint64) addr { return table + cell*(int(e>>32)&(slots-1)) }
	for _, e := range entries {
		m.put(slotOf(e), m.get(slotOf(e))+cell)
	}
	for slot, end := 0, table+cell*(slots+1); slot <= slots; slot++ {
		end += m.get(table + cell*slot)
		m.put(table+cell*slot, end)
	}
	for _, e := range slices.Backward(entries) {
		at := m.get(slotOf(e)) - cell
		m.put(slotOf(e), at)
		m.put(at, int(e>>32)&^targetMask|int(e&targetMask))
	}
}

// gather returns hash<<32|address for each entry of the index. It puts one list in
// the place of the targets of each key that has many.
func (m *image) gather(keyed []uint64) (entries []uint64) {
	slices.Sort(keyed)
	entries = keyed[:0] // they never overtake what is still to be read
	var targets []*target
	for keyed = slices.Compact(keyed); len(keyed) > 0; keyed = keyed[len(targets):] {
		hash, doubts := keyed[0]>>32, true
		targets = targets[:0]
		for i := 0; i < len(keyed) && keyed[i]>>32 == hash; i++ {
			targets, doubts = append(targets, m.index.targets[uint32(keyed[i])>>1]), doubts && keyed[i]&1 != 0
		}
		if len(targets) <= maxUnlisted {
			for _, t := range targets {
				entries = append(entries, hash<<32|uint64(t.at))
			}
			continue
		}
		list, ceiling := []addr(nil), yes
		if doubts {
			list, ceiling = m.doubtful(targets, likely)
		} else {
			list = m.screened(targets, maxScreens)
		}
		at := m.write(appendList(appendCells(nil, int(hash)), list, ceiling)) + cell
		entries = append(entries, hash<<32|uint64(at))
	}
	return entries
}

// tryKey tries each target that a hash leads to.
func tryKey(f *wasm.Func, hash, reading wasm.Var) {
	slot := f.Let(head(headSlots).Add(hash.And(head(headMask)).Mul(cell)))
	f.For(slot.Load32(0), slot.Load32(cell), cell, func(at wasm.Var) {
		f.If(at.Load32(0).Xor(hash).Le(targetMask), func() {
			target := f.Let(at.Load32(0).And(targetMask))
			f.IfElse(target.Load8(0).And(tagKindMask).Ne(tagList), func() { f.Do(try, target, reading) }, func() {
				f.If(target.Sub(cell).Load32(0).Eq(hash), func() { f.Do(tryList, target, reading) })
			})
		})
	})
}

// tryCommand tries the targets under the first words of a command, both as it is
// written and without its options.
func tryCommand(f *wasm.Func, reading wasm.Var) {
	argv, words := listOf(reading, listArgv), listOf(reading, listWords)
	f.ReturnIf(argv.empty(), 0)
	f.ReturnIf(argv.at(f, 0).unknown(), 0) // the host asks about such a program
	written := f.Let(f.Call(mixWord, seedWords, argv.first()))
	bare := f.Let(written)
	f.Do(tryKey, written, reading)
	f.For(1, head(headDepth), 1, func(i wasm.Var) {
		f.BreakIf(written.Or(bare).IsZero())
		f.Set(written, f.Call(extend, written, argv.Expr, i))
		f.Set(bare, f.Call(extend, bare, words.Expr, i))
		f.If(written, func() { f.Do(tryKey, written, reading) })
		f.If(wasm.All(bare, bare.Ne(written)), func() { f.Do(tryKey, bare, reading) })
	})
}

// extend returns the hash of a key with word i of a list added, or 0 if there is no such key.
func extend(f *wasm.Func, hash, at, i wasm.Var) {
	words := list{at.Expr}
	f.ReturnIf(wasm.Any(hasBit(head(headStems), hash.Shr(32-stemBits)).IsZero(), i.Ge(words.count())), 0)
	word := words.at(f, i)
	f.ReturnIf(word.unknown(), hash.Xor(doubtful))
	f.Return(f.Call(mixWord, hash, word.Var))
}

// tryReading tries every rule that could hold for a reading.
func tryReading(f *wasm.Func, reading wasm.Var) {
	f.SetGlobal(doubtsLeft, doubtsLeft.Get().Add(doubtsPerReading))
	f.SetGlobal(stoodIn, no)
	f.If(head(headAlways), func() { f.Do(tryList, head(headAlways), reading) })
	f.Do(tryCommand, reading)
	f.If(wasm.All(head(headRoot), f.Call(tryPathSets, 0, reading).And(head(headFileLists))), func() {
		f.Do(tryList, head(headUnknownFile), reading)
	})
	f.If(head(headTools), func() {
		listOf(reading, listTool).each(f, 0, func(tool node) { f.Do(tryKey, f.Call(mixWord, seedTool, tool.Var), reading) })
	})

	hosts, unknown := listOf(reading, listHosts), f.Let(0)
	f.ReturnIf(hosts.empty(), 0)
	hosts.each(f, 0, func(host node) {
		f.Set(unknown, unknown.Or(host.unknown()))
		f.Do(tryKey, f.Call(mixWord, seedHost, host.Var), reading)
	})
	f.Do(tryList, head(headAnyHost), reading)
	f.If(unknown, func() { f.Do(tryList, head(headUnknownHost), reading) })
}
