package codegen

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/internal/automaton"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// An automaton begins like a state that has no threads (see scan.go), and stands
// for that state. Its nodes follow, each a link or a fork.
const (
	automatonOpeners = stateThreads + cell*iota // a class: with no thread alive, other ASCII is passed over
	automatonRoot
)

// A link is a node that can only read one class, or only accept. It is a cell with
// the class or the label, and these bits.
const (
	linkBit     = 1 << 31
	linkJumps   = 1 << 30 // the next cell has the address of the next node, and is not that node
	linkAccepts = 1 << 29
)

// A fork is any other node. Its edges come in runs: first those that read
// nothing, then a bucket for each value of a rune's low bits.
const (
	forkLoop    = cell * iota // a class, or 0
	forkLimit                 // how many runes of it a thread may stay for, and in the top byte the mask of those bits
	forkMark                  // scratch: where it is among the forks of a step
	forkSkips                 // where each run starts,
	forkBuckets               // and where the last ends

	forkMask   = forkLimit + 3
	maxBuckets = 32
)

// An arc is an edge of a fork.
const (
	arcTest = cell * iota // a class, or the assertions that must hold, or arcAccepts
	arcTo                 // a node, or a label
	arcSize

	arcAccepts = 1 << 8
)

// A class has a bit for each ASCII rune, then a table with the first and the last
// rune of each range beyond.
const classRanges = utf8.RuneSelf / 8

func (m *image) class(ranges []rune) addr {
	var beyond []int
	ascii := make([]byte, classRanges)
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= min(pair[1], utf8.RuneSelf-1); r++ {
			ascii[r/8] |= 1 << (r % 8)
		}
		if pair[1] >= utf8.RuneSelf {
			beyond = append(beyond, int(pair[0]), int(pair[1]))
		}
	}
	return m.intern(appendTable(ascii, beyond))
}

func inClass(f *wasm.Func, class wasm.Expr, r wasm.Var) wasm.Var {
	in := f.Let(hasBit(class, r.And(utf8.RuneSelf-1)))
	f.If(r.Ge(utf8.RuneSelf), func() { f.Set(in, f.Call(floor, class.Add(classRanges), r).Load32(cell).Ge(r)) })
	return in
}

// A layout places the nodes of an automaton.
type layout struct {
	*automaton.Automaton
	classes  []addr
	residues []uint32 // for each class, a bit for each value that its runes have modulo maxBuckets
	places   []int32  // of each node
	edges    []automaton.Edge
}

func (m *image) automaton(a *automaton.Automaton) addr {
	l := layout{Automaton: a, places: make([]int32, len(a.Nodes))}
	for _, ranges := range a.Classes {
		l.classes, l.residues = append(l.classes, m.class(ranges)), append(l.residues, residues(ranges))
	}
	at := m.write(appendCells(make([]byte, automatonOpeners), m.class(a.Openers())))
	for range 2 { // the first time, only to learn the places
		m.data = m.data[:at+automatonRoot]
		for node := range int32(len(a.Nodes)) {
			l.places[node] = int32(len(m.data))
			m.data = l.appendNode(m.data, node)
		}
	}
	m.put(headThreads, max(m.get(headThreads), a.Size()+1))
	return at
}

func residues(ranges []rune) (set uint32) {
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= min(pair[1], pair[0]+maxBuckets); r++ {
			set |= 1 << (r % maxBuckets)
		}
	}
	return set
}

// only returns the edge of a node that is no more than one edge.
func (l *layout) only(node int32) (only automaton.Edge, ok bool) {
	for e := range l.Edges(node) {
		if ok {
			return only, false
		}
		only, ok = e, true
	}
	return only, ok && !l.Nodes[node].Merges
}

// target returns the node that an edge to node might as well lead to.
func (l *layout) target(node int32) int32 {
	if e, ok := l.only(node); ok && e.Kind == automaton.Skip && e.Arg == 0 {
		return e.To
	}
	return node
}

func (l *layout) appendNode(b []byte, node int32) []byte {
	e, ok := l.only(node)
	switch {
	case l.target(node) != node:
		return b
	case !ok || e.Kind == automaton.Skip:
		return l.appendFork(b, node)
	case e.Kind == automaton.Accept:
		return binary.LittleEndian.AppendUint32(b, linkBit|linkAccepts|uint32(e.Arg))
	case l.target(e.To) == node+1:
		return binary.LittleEndian.AppendUint32(b, linkBit|uint32(l.classes[e.Arg]))
	}
	b = binary.LittleEndian.AppendUint32(b, linkBit|linkJumps|uint32(l.classes[e.Arg]))
	return appendCells(b, l.place(e))
}

func (l *layout) place(e automaton.Edge) addr { return int(l.places[l.target(e.To)]) }

func (l *layout) appendFork(b []byte, node int32) []byte {
	l.edges = slices.AppendSeq(l.edges[:0], l.Edges(node))
	reads := 0
	for _, e := range l.edges {
		reads += bit(e.Kind == automaton.Read)
	}
	n, loop, buckets := l.Nodes[node], 0, min(maxBuckets, 1<<bits.Len(uint(reads/3)))
	if n.Limit > 0 {
		loop = l.classes[n.Loop]
	}
	at := len(b)
	b = append(appendCells(b, loop, int(n.Limit)|(buckets-1)<<24, 0), make([]byte, cell*(buckets+2))...)
	start := func(run int) { binary.LittleEndian.PutUint32(b[at+forkSkips+cell*run:], uint32(len(b))) }

	start(0)
	for _, e := range l.edges {
		switch e.Kind {
		case automaton.Skip:
			b = appendCells(b, int(e.Arg), l.place(e))
		case automaton.Accept:
			b = appendCells(b, arcAccepts, int(e.Arg))
		}
	}
	every := uint32((1<<maxBuckets - 1) / (uint64(1)<<buckets - 1)) // the residues of the first bucket
	for i := range buckets {
		start(1 + i)
		for _, e := range l.edges {
			if e.Kind == automaton.Read && l.residues[e.Arg]&(every<<i) != 0 {
				b = appendCells(b, l.classes[e.Arg], l.place(e))
			}
		}
	}
	start(1 + buckets)
	return b
}

// eachArc runs body for each arc of the run whose start is in the cell at run.
func eachArc(f *wasm.Func, run wasm.Expr, body func(test, to wasm.Expr)) {
	f.For(run.Load32(0), run.Load32(cell), arcSize, func(arc wasm.Var) { body(arc.Load32(arcTest), arc.Load32(arcTo)) })
}
