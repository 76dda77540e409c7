package codegen

import (
	"cmp"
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

// A branch is what is left of a glob below some node of a trie.
type branch struct {
	segment, rest string // the first is empty if the glob ends at the node
	set           *pathSet
}

// next returns b as it is one node further down.
func (b branch) next() branch {
	b.segment, b.rest, _ = strings.Cut(strings.TrimLeft(b.rest, "/"), "/")
	return b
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
	pathSetTargets = cell * iota // the list to try on a reading that has such a file,
	pathSetLists                 // if that is in one of these lists
	pathSetMark                  // scratch
	pathSetSize
)

type pathTries struct {
	root, home, workspace []branch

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
		*t = append(*t, branch{rest: rest, set: set})
	}
	return set
}

func (m *image) writePaths() {
	p := &m.paths
	if len(p.sets) == 0 {
		return
	}
	m.put(headRoot, m.writeTrie(p.root, 0))
	m.put(headHome, m.writeTrie(p.home, 0))
	m.put(headWorkspace, m.writeTrie(p.workspace, 0))
	m.put(headPathNodes, p.nodes)
	m.put(headPathSets, len(p.sets))
	for _, set := range p.sets {
		m.put(set.at+pathSetTargets, m.candidates(set.triggers))
	}
}

// writeTrie writes the node that some branches lead to, and all below it.
func (m *image) writeTrie(branches []branch, flags int) addr {
	m.paths.nodes++
	ends, children := fork(branches)
	below := 0
	if flags != 0 {
		below = trieFloating
	}
	var (
		stretch          addr
		lists            int
		sets             []addr
		literals         []string
		literalChildren  []addr
		edges, leafEdges []edge
	)
	for _, child := range children {
		segment := child[0].segment
		at := m.writeTrie(child, below|bit(segment == "**")*trieLoops)
		switch lists |= int(m.data[at+trieLists]); {
		case segment == "**":
			stretch = at
		case isGlob(segment) && m.data[at+trieFlags]&trieLeaf != 0:
			leafEdges = append(leafEdges, edge{segment, at})
		case isGlob(segment):
			edges = append(edges, edge{segment, at})
		default:
			literals, literalChildren = append(literals, segment), append(literalChildren, at)
		}
	}
	if len(children) == 0 {
		flags |= trieLeaf
	}
	for _, end := range slices.Compact(ends) {
		sets, lists = append(sets, end.set.at), lists|end.set.lists
	}
	record := appendCells(nil, flags|lists<<8, stretch, m.counted(sets), m.edgeList(edges), m.edgeList(leafEdges), m.sieve(literals, sketchName))
	return m.write(appendCells(m.appendSet(record, literals), literalChildren...))
}

// fork moves branches one node down. It returns those that end, and the others by
// their segments, in the order of a set.
func fork(branches []branch) (ends []branch, children [][]branch) {
	for i := range branches {
		branches[i] = branches[i].next()
	}
	slices.SortFunc(branches, func(a, b branch) int { return cmp.Or(compareTexts(a.segment, b.segment), a.set.at-b.set.at) })
	for len(branches) > 0 {
		n := 1
		for n < len(branches) && branches[n].segment == branches[0].segment {
			n++
		}
		if branches[0].segment == "" {
			ends = branches[:n]
		} else {
			children = append(children, branches[:n])
		}
		branches = branches[n:]
	}
	return ends, children
}
