// Package automaton merges regular expressions and globs into one
// nondeterministic automaton.
//
// Patterns that begin alike share their first nodes, as words do in a trie. So
// the automaton is no larger than its patterns, and a text keeps few threads
// alive however many patterns there are. To search, start a thread at [Root]
// before every rune.
//
// Sharing is sound because a node stands for the texts that lead to it, and a
// later pattern only adds ways out of a node, never into it.
package automaton

import (
	"fmt"
	"iter"
	"math"
	"regexp/syntax"
	"slices"
)

// MaxStates bounds one pattern, with its counted repeats written out.
const MaxStates = 100_000

// ErrTooComplex says that a pattern is past [MaxStates].
var ErrTooComplex = fmt.Errorf("it has more than the limit of %d states; shorten its counted repeats", MaxStates)

// Root is the node where threads start.
const Root = 0

// Forever is the Limit of a loop that has none.
const Forever = math.MaxInt16

// An Automaton finds which of its patterns match in a text.
type Automaton struct {
	Nodes   []Node
	Classes [][]rune // each has the first and the last rune of some ranges, in order

	edges   []chained
	older   map[way]int32 // where the edges lead that are not the newest of their node
	merges  map[string]int32
	classes map[string]int32
	states  int // of the pattern that is being added
}

// A Node is a place where a thread can be.
type Node struct {
	// A thread may stay here for up to Limit runes of the class Loop. Of two
	// threads, the one that came later can do all that the other can.
	Loop  int32
	Limit int16

	Merges bool  // more than one thread may arrive at once
	newest int32 // of its edges, counting from 1
}

// An Edge is a way out of a node.
type Edge struct {
	Kind    Kind
	Arg, To int32
}

// A Kind says when an edge is taken.
type Kind uint8

// The kinds of edge.
const (
	Read   Kind = iota // by reading a rune of the class Arg
	Skip               // without reading, where the [syntax.EmptyOp] Arg holds
	Accept             // it leads nowhere: the pattern with the label Arg has matched
)

// The edges of a node are chained, from the newest back.
type chained struct {
	Edge
	older int32 // counting from 1
}

// A way is an edge, less where it leads.
type way struct {
	from, arg int32
	kind      Kind
}

// New returns an automaton that matches nothing.
func New() *Automaton {
	return &Automaton{Nodes: make([]Node, 1), older: map[way]int32{}, merges: map[string]int32{}, classes: map[string]int32{}}
}

// Size returns the number of edges, which bounds that of threads.
func (a *Automaton) Size() int { return len(a.edges) }

// Edges yields the edges of a node.
func (a *Automaton) Edges(node int32) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for i := a.Nodes[node].newest; i > 0 && yield(a.edges[i-1].Edge); {
			i = a.edges[i-1].older
		}
	}
}

// Add adds an expression in RE2 syntax.
func (a *Automaton) Add(expr string, label int32) error {
	re, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return err
	}
	a.states = 0
	a.link(a.after(Root, re, true), Edge{Kind: Accept, Arg: label})
	if a.states > MaxStates {
		return ErrTooComplex
	}
	return nil
}

var assertions = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

// after returns the node that a match of re leads to. If last is set, nothing
// follows re, and so its shortest match is enough.
func (a *Automaton) after(from int32, re *syntax.Regexp, last bool) int32 {
	if a.states > MaxStates {
		return from
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			from = a.child(from, Read, a.literal(r, re.Flags))
		}
	case syntax.OpConcat, syntax.OpCapture:
		for i, sub := range re.Sub {
			from = a.after(from, sub, last && i == len(re.Sub)-1)
		}
	case syntax.OpAlternate:
		ends := make([]int32, len(re.Sub))
		for i, sub := range re.Sub {
			ends[i] = a.after(from, sub, last)
		}
		return a.join(ends)
	case syntax.OpStar:
		return a.repeat(from, re.Sub[0], 0, -1, last)
	case syntax.OpPlus:
		return a.repeat(from, re.Sub[0], 1, -1, last)
	case syntax.OpQuest:
		return a.repeat(from, re.Sub[0], 0, 1, last)
	case syntax.OpRepeat:
		return a.repeat(from, re.Sub[0], re.Min, re.Max, last)
	default:
		if class, ok := a.classOf(re); ok {
			return a.child(from, Read, class)
		}
		return a.child(from, Skip, int32(assertions[re.Op]))
	}
	return from
}

// repeat is after for least to most matches of re, where -1 is any number.
func (a *Automaton) repeat(from int32, re *syntax.Regexp, least, most int, last bool) int32 {
	optional := most != least && from != Root && !last // at either end of a search, more adds nothing
	for range least {
		from = a.after(from, re, false)
	}
	if !optional {
		return from
	}
	if class, ok := a.classOf(re); ok {
		loop := Node{Loop: class, Limit: Forever}
		if most >= 0 {
			loop.Limit = int16(most - least)
		}
		at, _ := a.merge(loop, nil, from)
		return at
	}
	if most < 0 {
		head, isNew := a.merge(Node{}, appendShape(nil, re), from)
		if isNew {
			a.link(a.after(head, re, false), Edge{Kind: Skip, To: head})
		}
		return head
	}
	ends := []int32{from}
	for range most - least {
		from = a.after(from, re, false)
		ends = append(ends, from)
	}
	return a.join(ends)
}

// child returns the node that only the given edge of from leads to.
func (a *Automaton) child(from int32, kind Kind, arg int32) int32 {
	a.states++
	key, newest := way{from, arg, kind}, a.Nodes[from].newest
	if newest > 0 {
		if e := a.edges[newest-1]; e.Kind == kind && e.Arg == arg {
			return e.To
		}
		if to, ok := a.older[key]; ok {
			return to
		}
	}
	to := int32(len(a.Nodes))
	a.Nodes = append(a.Nodes, Node{})
	a.link(from, Edge{kind, arg, to})
	return to
}

// join returns a node that all of ends lead to.
func (a *Automaton) join(ends []int32) int32 {
	slices.Sort(ends)
	if ends = slices.Compact(ends); len(ends) == 1 || ends[0] == Root {
		return ends[0]
	}
	at, _ := a.merge(Node{}, nil, ends...)
	return at
}

// merge returns a node like n that each of from skips to. Those with the same
// body, which is what the node will repeat, are the same node.
func (a *Automaton) merge(n Node, body []byte, from ...int32) (at int32, isNew bool) {
	a.states++
	key := string(slices.Concat(appendKey(nil, n.Loop, int32(n.Limit), int32(len(from))), appendKey(nil, from...), body))
	if at, ok := a.merges[key]; ok {
		return at, false
	}
	at, n.Merges = int32(len(a.Nodes)), true
	a.Nodes, a.merges[key] = append(a.Nodes, n), at
	for _, node := range from {
		a.link(node, Edge{Kind: Skip, To: at})
	}
	return at, true
}

func (a *Automaton) link(from int32, e Edge) {
	n := &a.Nodes[from]
	if n.newest > 0 {
		old := a.edges[n.newest-1]
		a.older[way{from, old.Arg, old.Kind}] = old.To
	}
	a.edges = append(a.edges, chained{e, n.newest})
	n.newest = int32(len(a.edges))
}

// appendShape appends a key for an expression. Its String method is far slower.
func appendShape(key []byte, re *syntax.Regexp) []byte {
	key = appendKey(key, int32(re.Op), int32(re.Flags), int32(re.Min), int32(re.Max), int32(len(re.Sub)), int32(len(re.Rune)))
	key = appendKey(key, re.Rune...)
	for _, sub := range re.Sub {
		key = appendShape(key, sub)
	}
	return key
}
