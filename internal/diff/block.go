package diff

import (
	"path"
	"slices"

	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A block is the commands that take one word from each position. No position is
// empty, and each is sorted. Blocks share their positions, which never change.
type block [][]string

// single returns the block of one command.
func single(words []string) block {
	b := make(block, len(words))
	for i := range words {
		b[i] = words[i : i+1]
	}
	return b
}

func (b block) first() []string {
	words := make([]string, len(b))
	for i := range b {
		words[i] = b[i][0]
	}
	return words
}

func (b block) size() float64 {
	n := 1.0
	for _, words := range b {
		n *= float64(len(words))
	}
	return n
}

// minus returns the rest of b, less a block within it: at most one block for each
// position.
func (b block) minus(inner block) (rest []block) {
	for i := range b {
		if len(inner[i]) < len(b[i]) {
			rest = append(rest, slices.Concat(inner[:i], block{without(b[i], inner[i])}, b[i+1:]))
		}
	}
	return rest
}

func without(words, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(w string) bool { return has(sorted, w) })
}

func has(sorted []string, word string) bool {
	_, found := slices.BinarySearch(sorted, word)
	return found
}

// keep narrows position i to the alternatives, if its first word is one of them.
func (b block) keep(i int, alternatives []string) bool {
	if !slices.Contains(alternatives, b[i][0]) {
		return false
	}
	if len(b[i]) > 1 {
		sorted := slices.Clone(alternatives)
		slices.Sort(sorted)
		b[i] = slices.DeleteFunc(slices.Clone(b[i]), func(w string) bool { return !has(sorted, w) })
	}
	return true
}

// ofProgram returns b with only its first program, if pattern starts with that.
// Programs are never taken together, since each reads its arguments in its own way.
func (b block) ofProgram(pattern [][]string) (inner block, ok bool) {
	program := b[0][0]
	if len(pattern) == 0 || !slices.Contains(pattern[0], program) && !slices.Contains(pattern[0], path.Base(program)) {
		return nil, false
	}
	return slices.Concat(block{b[0][:1]}, b[1:]), true
}

// startingWith returns the part of b that starts with pattern, if that has the
// first command of b.
func (b block) startingWith(pattern [][]string) (block, bool) {
	for i := 1; i < len(pattern); i++ {
		if i >= len(b) || !slices.Contains(pattern[i], b[i][0]) {
			return nil, false
		}
	}
	inner, ok := b.ofProgram(pattern)
	for i := 1; ok && i < len(pattern); i++ {
		inner.keep(i, pattern[i])
	}
	return inner, ok
}

// resembling is for a restriction that has matched the first command of b, in
// whatever order. It returns a part of b that it matches for the same reason.
func (b block) resembling(pattern [][]string) (block, bool) {
	inner, ok := b.ofProgram(pattern)
	if !ok {
		return nil, false
	}
	lead, at := ruleset.LeadingWords(pattern), 1
	for _, alternatives := range pattern[1:lead] {
		for ; at < len(b) && ruleset.IsOption(b[at][0]); at++ {
			inner[at] = b[at][:1]
		}
		if at == len(b) || !inner.keep(at, alternatives) {
			return nil, false
		}
		at++
	}
	for _, alternatives := range pattern[lead:] {
		i := 1
		for i < len(b) && (i < at && !ruleset.IsOption(b[i][0]) || !inner.keep(i, alternatives)) {
			i++
		}
		if i == len(b) {
			return nil, false
		}
	}
	return inner, true
}
