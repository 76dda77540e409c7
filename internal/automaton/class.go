package automaton

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
)

// classOf returns the class of the runes that re matches, if it matches one rune.
func (a *Automaton) classOf(re *syntax.Regexp) (class int32, ok bool) {
	switch re.Op {
	case syntax.OpCapture:
		return a.classOf(re.Sub[0])
	case syntax.OpLiteral:
		return a.literal(re.Rune[0], re.Flags), len(re.Rune) == 1
	case syntax.OpCharClass, syntax.OpNoMatch:
		return a.class(re.Rune...), true
	case syntax.OpAnyChar:
		return a.class(0, unicode.MaxRune), true
	case syntax.OpAnyCharNotNL:
		return a.class(0, '\n'-1, '\n'+1, unicode.MaxRune), true
	}
	return 0, false
}

func (a *Automaton) literal(r rune, flags syntax.Flags) int32 {
	ranges := append(make([]rune, 0, 8), r, r)
	if flags&syntax.FoldCase != 0 {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			ranges = append(ranges, other, other)
		}
		slices.Sort(ranges)
	}
	return a.class(ranges...)
}

func (a *Automaton) class(ranges ...rune) int32 {
	key := appendKey(make([]byte, 0, 64), ranges...)
	class, ok := a.classes[string(key)]
	if !ok {
		class = int32(len(a.Classes))
		a.Classes, a.classes[string(key)] = append(a.Classes, slices.Clone(ranges)), class
	}
	return class
}

func appendKey(key []byte, numbers ...int32) []byte {
	for _, n := range numbers {
		key = binary.LittleEndian.AppendUint32(key, uint32(n))
	}
	return key
}

// Openers returns ranges, in no order, that have every rune before which a thread
// from [Root] may come to anything, other than at the two ends of the text.
func (a *Automaton) Openers() (ranges []rune) {
	met := map[int32]bool{}
	for stack := []int32{Root}; len(stack) > 0; {
		node := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; met[node] {
			continue
		}
		if met[node] = true; a.Nodes[node].Limit > 0 {
			ranges = append(ranges, a.Classes[a.Nodes[node].Loop]...)
		}
		for e := range a.Edges(node) {
			switch {
			case e.Kind == Accept:
				return []rune{0, unicode.MaxRune}
			case e.Kind == Read:
				ranges = append(ranges, a.Classes[e.Arg]...)
			case syntax.EmptyOp(e.Arg)&(syntax.EmptyBeginText|syntax.EmptyEndText) == 0:
				stack = append(stack, e.To)
			}
		}
	}
	return ranges
}
