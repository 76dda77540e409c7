package codegen

import (
	"maps"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// The globs of paths form three tries, by segment: one from the root, one from
// the home directory and one from the workspace. Each file walks each once (see
// walk.go), and so learns all the sets of paths that it is in.
const (
	trieFlags     = cell * iota
	trieStretch   // the child for **, or 0
	trieSets      // a counted list of the sets of paths that end here
	trieEdges     // a list of edges,
	trieLeafEdges // and one of those that only the last segment of a path can take
	trieSieve     // see sieve
	trieLiterals  // from here on: a set of texts, then the child for each
)

// The flags of a node of a trie.
const (
	trieLoops    = 1 << iota // it stands for **, so it takes any segment
	trieFloating             // a ** is above it, so one path may reach it twice
	trieLeaf                 // it has no children

	// trieLists is the offset of a byte of the flags. It has a bit for each list of
	// files that a set at or below the node is used on; no other file walks there.
	trieLists = trieFlags + 1
)

// An edge leads from a node to the child for a glob.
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

type trie struct {
	children map[string]*trie
	sets     []*pathSet
}

// A pathSet is the globs of one condition. To a screen it is a test with no bank.
type pathSet struct {
	textTest
	triggers []*target
	lists    int // a bit for each list of files that it is used on
}

func (s *pathSet) usedOn(lists int) addr {
	s.lists |= lists
	return s.at
}

// The record of a set of paths.
const (
	pathSetTargets = cell * iota // the list to try on a reading that has such a file
	pathSetMark                  // scratch
	pathSetSize
)

type pathTries struct {
	root, home, workspace trie

	sets    []*pathSet
	byGlobs map[string]*pathSet
	nodes   int
}

// fileLists returns a bit for each list of files that op looks at.
func fileLists(op ruleset.Op) int {
	const dir, reads, lists, writes, deletes = 1 << (listDir / listSize), 1 << (listReads / listSize),
		1 << (listLists / listSize), 1 << (listWrites / listSize), 1 << (listDeletes / listSize)
	switch op {
	case ruleset.Cwd:
		return dir
	case ruleset.Reads:
		return reads
	case ruleset.Lists:
		return lists
	case ruleset.Writes:
		return writes | deletes
	case ruleset.Deletes:
		return deletes
	case ruleset.Touches:
		return reads | lists | writes | deletes
	}
	return 0
}

// pathSet returns the set for globs, which is at 0 if there are none.
func (m *image) pathSet(globs []string) *pathSet {
	if len(globs) == 0 {
		return &pathSet{}
	}
	p, key := &m.paths, strings.Join(globs, "\x00")
	if set, ok := p.byGlobs[key]; ok {
		return set
	}
	set := &pathSet{textTest: textTest{at: m.write(make([]byte, pathSetSize))}}
	p.sets, p.byGlobs[key] = append(p.sets, set), set
	for _, glob := range globs {
		anchor, rest, _ := strings.Cut(glob, "/")
		t := &p.root
		switch anchor {
		case "~":
			t = &p.home
		case ".":
			t = &p.workspace
		}
		for segment := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '/' }) {
			t = t.child(segment)
		}
		t.sets = append(t.sets, set)
	}
	return set
}

func (t *trie) child(segment string) *trie {
	if t.children == nil {
		t.children = map[string]*trie{}
	}
	if t.children[segment] == nil {
		t.children[segment] = &trie{}
	}
	return t.children[segment]
}

func (m *image) writePaths() {
	p := &m.paths
	if len(p.sets) == 0 {
		return
	}
	m.put(headRoot, m.writeTrie(&p.root, 0))
	m.put(headHome, m.writeTrie(&p.home, 0))
	m.put(headWorkspace, m.writeTrie(&p.workspace, 0))
	m.put(headPathNodes, p.nodes)
	m.put(headPathSets, len(p.sets))
	for _, set := range p.sets {
		m.put(set.at+pathSetTargets, m.candidates(set.triggers))
	}
}

func (m *image) writeTrie(t *trie, flags int) addr {
	m.paths.nodes++
	below := 0
	if flags != 0 {
		below = trieFloating
	}
	var (
		stretch          addr
		lists            int
		sets             []addr
		literals         []string
		children         []addr
		edges, leafEdges []edge
	)
	for _, segment := range slices.SortedFunc(maps.Keys(t.children), compareTexts) {
		child := t.children[segment]
		at := m.writeTrie(child, below|bit(segment == "**")*trieLoops)
		switch lists |= int(m.data[at+trieLists]); {
		case segment == "**":
			stretch = at
		case isGlob(segment) && len(child.children) == 0:
			leafEdges = append(leafEdges, edge{segment, at})
		case isGlob(segment):
			edges = append(edges, edge{segment, at})
		default:
			literals, children = append(literals, segment), append(children, at)
		}
	}
	if len(t.children) == 0 {
		flags |= trieLeaf
	}
	for _, set := range slices.Compact(t.sets) {
		sets, lists = append(sets, set.at), lists|set.lists
	}
	record := appendCells(nil, flags|lists<<8, stretch, m.counted(sets), m.edgeList(edges), m.edgeList(leafEdges), m.sieve(literals, sketchName))
	return m.write(appendCells(m.appendSet(record, literals), children...))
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
