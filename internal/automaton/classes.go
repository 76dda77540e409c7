package automaton

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
)

// classify sorts all runes into classes, so that no instruction and no context
// tells two runes of a class apart.
func (b *builder) classify() {
	b.accepts = make([][]int, len(b.prog.Inst))
	classes := map[string]int{}
	for _, first := range b.boundaries() {
		after := contextAfter(first)
		key := []byte{byte(after)}
		var readers []int
		for pc := range b.prog.Inst {
			if inst := &b.prog.Inst[pc]; readsRune(inst) && inst.MatchRune(first) {
				readers = append(readers, pc)
				key = binary.AppendUvarint(key, uint64(pc))
			}
		}
		class, ok := classes[string(key)]
		if !ok {
			class = len(classes)
			classes[string(key)] = class
			b.After = append(b.After, after)
			for _, pc := range readers {
				b.accepts[pc] = append(b.accepts[pc], class)
			}
		}
		if n := len(b.Ranges); n == 0 || b.Ranges[n-1].Class != class {
			b.Ranges = append(b.Ranges, Range{first, class})
		}
	}
}

// boundaries returns, in order, every rune that might be treated otherwise than
// the one before it.
func (b *builder) boundaries() []rune {
	bounds := []rune{0, '\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}
	for _, inst := range b.prog.Inst {
		if len(inst.Rune) == 1 { // a literal, whose case may be folded
			r := inst.Rune[0]
			bounds = append(bounds, r, r+1)
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				bounds = append(bounds, other, other+1)
			}
			continue
		}
		for pair := range slices.Chunk(inst.Rune, 2) {
			bounds = append(bounds, pair[0], pair[1]+1)
		}
	}
	slices.Sort(bounds)
	return slices.Compact(bounds)
}

func readsRune(inst *syntax.Inst) bool {
	switch inst.Op {
	case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
		return true
	}
	return false
}
