package codegen

import (
	"slices"
	"strings"
)

// An edge leads from a node of a trie to the child for a glob.
const (
	edgeText = cell * iota
	edgeChild
	edgeMask // a segment can take it only if its ends, under this mask,
	edgeEnds // are these: its first byte, and its last three
	edgeSize
)

// A list of edges starts with these.
const (
	edgesBank     = cell * iota // if they are many: it has a test for each, with the child as its textHow
	edgesSieve                  // of the tails that the later edges end in,
	edgesUnsieved               // and the size of those before them
	edgesSize                   // of all
	edgesFirst
)

type edge struct {
	glob  string
	child addr
}

// tail returns the literal text that the glob ends in.
func (e edge) tail() string { return e.glob[strings.LastIndexAny(e.glob, special+"]")+1:] }

func (m *image) edgeList(edges []edge) addr {
	if len(edges) == 0 {
		return 0
	}
	slices.SortStableFunc(edges, func(a, b edge) int { return len(a.tail()) - len(b.tail()) })
	var tails []string
	for _, e := range edges {
		if len(e.tail()) >= 2 {
			tails = append(tails, e.tail())
		}
	}
	cells := []int{0, m.sieve(tails, sketchTail), (len(edges) - len(tails)) * edgeSize, len(edges) * edgeSize}
	for _, e := range edges {
		cells = append(cells, m.edge(e)...)
	}
	if len(edges) > fewGlobs {
		s := subject{where: edges[0].child}
		for _, e := range edges {
			m.put(m.place(m.textTest(s, nil, []string{e.glob}, ""))+operandAt(textHow), e.child)
		}
		cells[0] = m.placeBank(m.bank(s))
	}
	return m.record(cells...)
}

func (m *image) edge(e edge) []int {
	glob, tail := e.glob, e.tail()
	var mask, ends [cell]byte
	if !isGlob(glob[:1]) {
		mask[0], ends[0] = 0xff, glob[0]
	}
	for i := 1; i < cell && i <= len(tail); i++ {
		mask[cell-i], ends[cell-i] = 0xff, tail[len(tail)-i]
	}
	return []int{m.text(glob), e.child, int(chunk(string(mask[:]))), int(chunk(string(ends[:])))}
}

// A sieve spares a node most searches that would fail. For each sketch, it has a
// bit that says whether some text has that sketch.
const sieveSize = 256 / 8

func (m *image) sieve(texts []string, sketch func(string) byte) addr {
	sieve := make([]byte, sieveSize)
	for _, text := range texts {
		sieve[sketch(text)/8] |= 1 << (sketch(text) % 8)
	}
	return m.intern(sieve)
}

// The sketch of a name is its last byte, plus its length and its first byte times
// these. That of a tail is its last byte, plus the one before times the last.
const sketchLen, sketchFirst = 37, 11

func sketchName(name string) byte {
	return byte(len(name))*sketchLen + name[0]*sketchFirst + name[len(name)-1]
}

func sketchTail(tail string) byte { return tail[len(tail)-2]*sketchFirst + tail[len(tail)-1] }
