package slab

import (
	"slices"
	"strings"
	"testing"
)

func TestPiecesLastAndDoNotOverlap(t *testing.T) {
	var (
		numbers Of[int]
		text    Text
		lists   [][]int
		texts   []string
	)
	sizes := append(slices.Repeat([]int{0, 1, 7, 100}, 50), 2*size, 3)
	for i, n := range sizes {
		lists = append(lists, numbers.Clone(slices.Repeat([]int{i}, n)))
		texts = append(texts, text.Join(strings.Repeat("a", n), '=', strings.Repeat("b", i)))
	}
	for i := range lists {
		_ = append(lists[i], -1)
	}
	for i, n := range sizes {
		if !slices.Equal(lists[i], slices.Repeat([]int{i}, n)) {
			t.Errorf("list %d is %v", i, lists[i])
		}
		if texts[i] != strings.Repeat("a", n)+"="+strings.Repeat("b", i) {
			t.Errorf("text %d is %q", i, texts[i])
		}
	}
}
