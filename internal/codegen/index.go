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
// Where a key has many targets, its entry is a tagList, the whole hash, and a list.
const (
	targetBits  = 26 // enough for abi.MaxBundleBytes
	targetMask  = 1<<targetBits - 1
	maxUnlisted = 2
	keysPerSlot = 2
	maxKeyWords = 4
)

// A key is a seed and then words, each mixed into the hash in turn.
const (
	seedWords = iota // the first words of a command
	seedDoubt        // a program: for its restrictions that an unknown word may stand in
	seedHost
	seedTool
)

const multiplier = uint64(0x9e3779b97f4a7c15)

// mix returns hash with a word mixed in. It is the twin of mixWord.
func mix(hash uint32, word string) uint32 {
	h := uint64(hash)<<32 | uint64(len(word))
	for i := 0; i == 0 || i < len(word); i += 8 {
		h = (h ^ h>>32 ^ chunk(word[i:])) * multiplier
	}
	return uint32((h ^ h>>32) * multiplier >> 32)
}

func mixWord(f *wasm.Func, hash, at wasm.Var) {
	word := node{at}
	p, left := f.Let(word.text()), f.Let(word.len())
	h := f.Let(hash.Extend().Shl(32).Or(left.Extend()))
	add := func(bytes wasm.Value) { f.Set(h, h.Xor(h.Shr(32)).Xor(bytes).Mul(multiplier)) }
	f.While(left.Gt(8), func() {
		add(p.Load64(0))
		f.Inc(p, 8)
		f.Inc(left, -8)
	})
	unused := wasm.Int(8).Sub(left).Mul(8).Extend()
	add(wasm.Select(left, p.Load64(0).Shl(unused).Shr(unused), 0))
	add(0)
	f.Return(h.Shr(32).Wrap())
}

// index is what has been filed so far.
type index struct {
	keyed                                     []uint64 // hash<<32 | target
	depth                                     int
	always, anyHost, unknownHost, unknownFile []addr
}

func (x *index) file(hash uint32, target addr) {
	x.keyed = append(x.keyed, uint64(hash)<<32|uint64(target))
}

// fileUnder files a target under each key that takes one alternative from each
// position.
func (x *index) fileUnder(hash uint32, positions [][]string, target addr) {
	if len(positions) == 0 {
		x.file(hash, target)
		return
	}
	for _, word := range positions[0] {
		x.fileUnder(mix(hash, word), positions[1:], target)
	}
}

// fileWords files a target under as many leading words as it can without having
// many more keys than words.
func (x *index) fileWords(positions [][]string, restricts bool, target addr) {
	budget := 8
	for _, alternatives := range positions {
		budget += len(alternatives)
	}
	depth, keys := 1, len(positions[0])
	for ; depth < min(len(positions), maxKeyWords); depth++ {
		if keys *= len(positions[depth]); keys > budget {
			break
		}
	}
	x.depth = max(x.depth, depth)
	x.fileUnder(seedWords, positions[:depth], target)
	if restricts && depth > 1 {
		x.fileUnder(seedDoubt, positions[:1], target)
	}
}

func (m *image) indexRule(e *entry) {
	switch {
	case e.tag == tagExecutable:
		m.index.fileWords(e.positions[:1], false, e.at)
	case e.tag == tagPrefix && e.Decision.Restricts():
		m.index.fileWords(e.positions[:ruleset.LeadingWords(e.positions)], true, e.at)
	case e.tag == tagPrefix:
		m.index.fileWords(e.positions, false, e.at)
	}
	for _, c := range e.clauses {
		m.indexClause(e, c)
	}
}

func (m *image) indexClause(e *entry, c clause) {
	x, restricts, threshold := &m.index, !loosensPolicy(e.Rule.Rule), abi.Yes
	if restricts {
		threshold = abi.Maybe
	}
	target := m.write(appendCells([]byte{tagClause, byte(threshold)}, e.at, c.at))
	switch rank(c.trigger) {
	case rankAlways:
		x.always = append(x.always, target)
	case rankTool:
		x.fileUnder(seedTool, [][]string{c.trigger.Globs}, target)
	case rankAnyHost:
		x.anyHost = append(x.anyHost, target)
	case rankHost:
		x.fileUnder(seedHost, [][]string{c.trigger.Globs}, target)
		if restricts {
			x.unknownHost = append(x.unknownHost, target)
		}
	case rankFile:
		set := m.pathSet(c.trigger.Globs)
		set.triggers, x.unknownFile = append(set.triggers, target), append(x.unknownFile, target)
	default:
		x.fileWords(c.trigger.Words, restricts, target)
	}
}

func (m *image) writeIndex() {
	x := &m.index
	m.put(headDepth, x.depth)
	m.put(headAlways, m.ruleList(x.always))
	m.put(headAnyHost, m.ruleList(x.anyHost))
	m.put(headUnknownHost, m.ruleList(x.unknownHost))
	m.put(headUnknownFile, m.ruleList(x.unknownFile))

	entries := m.gather(x.keyed)
	slots := make([][]int, 1<<bits.Len(uint(len(entries)/keysPerSlot)))
	for _, e := range entries {
		hash := int(e >> 32)
		slot := &slots[hash&(len(slots)-1)]
		*slot = append(*slot, hash&^targetMask|int(e&targetMask))
	}
	m.align()
	m.put(headMask, len(slots)-1)
	table := m.write(make([]byte, cell*(len(slots)+1)))
	m.put(headSlots, table)
	for i, slot := range slots {
		m.put(table+cell*i, len(m.data))
		m.data = appendCells(m.data, slot...)
	}
	m.put(table+cell*len(slots), len(m.data))
}

// gather puts one list in the place of the targets of each key that has many.
func (m *image) gather(keyed []uint64) (entries []uint64) {
	slices.Sort(keyed)
	keyed = slices.Compact(keyed)
	for len(keyed) > 0 {
		hash, n := keyed[0]>>32, 1
		for n < len(keyed) && keyed[n]>>32 == hash {
			n++
		}
		if n <= maxUnlisted {
			entries = append(entries, keyed[:n]...)
		} else {
			targets := make([]addr, n)
			for i := range targets {
				targets[i] = int(uint32(keyed[i]))
			}
			at := m.write(appendList(appendCells([]byte{tagList}, int(hash)), targets))
			entries = append(entries, hash<<32|uint64(at))
		}
		keyed = keyed[n:]
	}
	return entries
}

// appendList appends a list of rising targets: the varint of each step, then 0.
func appendList(b []byte, targets []addr) []byte {
	previous := 0
	for _, target := range targets {
		b, previous = appendVarint(b, target-previous), target
	}
	return append(b, 0)
}

func (m *image) ruleList(targets []addr) addr {
	if len(targets) == 0 {
		return 0
	}
	return m.write(appendList(nil, targets))
}

// tryList tries each target of a list on a reading.
func tryList(f *wasm.Func, p, reading wasm.Var) {
	target := f.Let(0)
	f.While(p.Load8(0), func() {
		f.Inc(target, readVarint(f, p))
		f.Do(try, target, reading)
	})
}

// tryKey tries each target that a hash leads to.
func tryKey(f *wasm.Func, hash, reading wasm.Var) {
	slot := f.Let(head(headSlots).Add(hash.And(head(headMask)).Mul(cell)))
	f.For(slot.Load32(0), slot.Load32(cell), cell, func(at wasm.Var) {
		f.If(at.Load32(0).Xor(hash).Le(targetMask), func() {
			target := f.Let(at.Load32(0).And(targetMask))
			f.IfElse(target.Load8(0).Ne(tagList), func() { f.Do(try, target, reading) }, func() {
				f.If(target.Load32(1).Eq(hash), func() { f.Do(tryList, target.Add(1+cell), reading) })
			})
		})
	})
}

// tryCommand tries the targets under the first words of a command, both as it is
// written and without its options.
func tryCommand(f *wasm.Func, reading wasm.Var) {
	argv, words := listOf(reading, listArgv), listOf(reading, listWords)
	written, bare, doubt := f.Let(seedWords), f.Let(seedWords), f.Let(0)
	step := func(l list, hash, i wasm.Var, try func()) {
		f.If(i.Lt(l.count()), func() {
			word := l.at(f, i)
			f.Set(doubt, doubt.Or(word.unknown()))
			f.Set(hash, f.Call(mixWord, hash, word.Var))
			try()
		})
	}
	f.For(0, head(headDepth), 1, func(i wasm.Var) {
		step(argv, written, i, func() { f.Do(tryKey, written, reading) })
		step(words, bare, i, func() {
			f.If(bare.Ne(written), func() { f.Do(tryKey, bare, reading) })
		})
	})
	f.If(wasm.All(doubt, argv.count()), func() { f.Do(tryKey, f.Call(mixWord, seedDoubt, argv.first()), reading) })
}

// tryReading tries every rule that could hold for a reading.
func tryReading(f *wasm.Func, reading wasm.Var) {
	f.Do(tryList, head(headAlways), reading)
	f.Do(tryCommand, reading)
	f.If(head(headRoot), func() { f.Do(tryFileRules, reading) })
	listOf(reading, listTool).each(f, 0, func(tool node) { f.Do(tryKey, f.Call(mixWord, seedTool, tool.Var), reading) })

	hosts, unknown := listOf(reading, listHosts), f.Let(0)
	f.ReturnIf(hosts.empty(), 0)
	hosts.each(f, 0, func(host node) {
		f.Set(unknown, unknown.Or(host.unknown()))
		f.Do(tryKey, f.Call(mixWord, seedHost, host.Var), reading)
	})
	f.Do(tryList, head(headAnyHost), reading)
	f.If(unknown, func() { f.Do(tryList, head(headUnknownHost), reading) })
}
