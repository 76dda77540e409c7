// Package automaton turns a regular expression into a deterministic automaton.
//
// The automaton is anchored: it recognises the matches that begin where it is
// started. To search, start it at every position and keep one thread for each
// state that is alive. That is still linear in the text, and it avoids the
// exponential number of states that an unanchored automaton needs for such
// everyday expressions as `a.{0,50}b` and `a.*b|c.*d|e.*f`.
package automaton

import (
	"encoding/binary"
	"errors"
	"iter"
	"regexp/syntax"
	"slices"
)

// Bounds on an automaton. Its table has a cell for each state and class.
const (
	MaxStates  = 10_000
	MaxClasses = 255
)

// ErrTooComplex says that an expression needs more states or classes than the
// bounds allow.
var ErrTooComplex = errors.New("the regex is too complex; shorten its counted repeats, or split it with any_of")

// The two states that end a thread.
const (
	Dead = iota
	Match
)

// A Context is what stands before a position, as far as ^ and \b care.
type Context uint8

// The contexts.
const (
	AtStart Context = iota
	AfterNewline
	AfterWord
	AfterOther
	Contexts // how many there are
)

// example has a rune that stands for each context.
var example = [Contexts]rune{-1, '\n', 'a', ' '}

func contextAfter(r rune) Context {
	switch {
	case r == '\n':
		return AfterNewline
	case syntax.IsWordChar(r):
		return AfterWord
	}
	return AfterOther
}

// A DFA is an anchored automaton over classes of runes.
type DFA struct {
	Ranges []Range       // in order, from rune 0 on
	After  []Context     // for each class, the context that follows it
	Start  [Contexts]int // for each context, the first state
	States []State       // the first two are Dead and Match, and are empty
}

// A Range gives the class of the runes from First up to the next Range.
type Range struct {
	First rune
	Class int
}

// A State is a row of the table.
type State struct {
	Next  []int // by class
	Final bool  // there is a match if the text ends here
}

// Compile returns the automaton for an expression in RE2 syntax.
func Compile(expr string) (*DFA, error) {
	re, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	prog, err := syntax.Compile(re.Simplify())
	if err != nil {
		return nil, err
	}
	b := builder{prog: prog, ids: map[string]int{}, visited: make([]int, len(prog.Inst))}
	b.States, b.kernels = make([]State, Match+1), make([]kernel, Match+1)
	if b.classify(); len(b.After) > MaxClasses {
		return nil, ErrTooComplex
	}
	for c := range Contexts {
		if c == AtStart || prog.StartCond()&syntax.EmptyBeginText == 0 {
			b.Start[c] = b.state([]uint32{uint32(prog.Start)}, c)
		}
	}
	for len(b.States) < len(b.kernels) {
		if len(b.kernels) > MaxStates {
			return nil, ErrTooComplex
		}
		b.States = append(b.States, b.row(b.kernels[len(b.States)]))
	}
	return &b.DFA, nil
}

// A kernel is what a state stands for: the instructions that threads have
// reached, before any that read nothing are followed.
type kernel struct {
	pcs    []uint32
	before Context
}

type builder struct {
	DFA
	prog    *syntax.Prog
	accepts [][]int // for each instruction, the classes that it reads
	kernels []kernel
	ids     map[string]int
	key     []byte

	visited []int // for each instruction, the last search that met it
	search  int
}

// state returns the state for a kernel, and queues it if it is new.
func (b *builder) state(pcs []uint32, before Context) int {
	if len(pcs) == 0 {
		return Dead
	}
	if !b.looksBack(pcs) {
		before = AfterOther
	}
	slices.Sort(pcs)
	pcs = slices.Compact(pcs)
	b.key = append(b.key[:0], byte(before))
	for _, pc := range pcs {
		b.key = binary.AppendUvarint(b.key, uint64(pc))
	}
	id, ok := b.ids[string(b.key)]
	if !ok {
		id = len(b.kernels)
		b.ids[string(b.key)] = id
		b.kernels = append(b.kernels, kernel{pcs, before})
	}
	return id
}

// looksBack reports whether a thread at one of pcs may test its context before it
// reads on. If none does, one state serves for all contexts.
func (b *builder) looksBack(pcs []uint32) bool {
	const ahead = syntax.EmptyEndLine | syntax.EmptyEndText
	for _, inst := range b.reach(pcs, ahead) {
		if inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^ahead != 0 {
			return true
		}
	}
	return false
}

func (b *builder) row(k kernel) State {
	row := State{Next: make([]int, len(b.After))}
	_, row.Final = b.closure(k, -1)
	for after := AfterNewline; after < Contexts; after++ {
		readers, matched := b.closure(k, example[after])
		targets := make(map[int][]uint32)
		for _, pc := range readers {
			for _, class := range b.accepts[pc] {
				if b.After[class] == after {
					targets[class] = append(targets[class], b.prog.Inst[pc].Out)
				}
			}
		}
		for class := range row.Next {
			switch {
			case b.After[class] != after:
			case matched:
				row.Next[class] = Match
			default:
				row.Next[class] = b.state(targets[class], after)
			}
		}
	}
	return row
}

// closure returns the instructions of a kernel that would read the next rune, and
// whether a match ends before it.
func (b *builder) closure(k kernel, next rune) (readers []uint32, matched bool) {
	for pc, inst := range b.reach(k.pcs, syntax.EmptyOpContext(example[k.before], next)) {
		if inst.Op == syntax.InstMatch {
			return nil, true
		}
		if readsRune(inst) {
			readers = append(readers, pc)
		}
	}
	return readers, false
}

// reach yields the instructions that threads at pcs come to without reading, where
// the given assertions hold.
func (b *builder) reach(pcs []uint32, holds syntax.EmptyOp) iter.Seq2[uint32, *syntax.Inst] {
	return func(yield func(uint32, *syntax.Inst) bool) {
		b.search++
		for stack := slices.Clone(pcs); len(stack) > 0; {
			pc := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if b.visited[pc] == b.search {
				continue
			}
			b.visited[pc] = b.search
			inst := &b.prog.Inst[pc]
			if !yield(pc, inst) {
				return
			}
			switch inst.Op {
			case syntax.InstAlt, syntax.InstAltMatch:
				stack = append(stack, inst.Out, inst.Arg)
			case syntax.InstCapture, syntax.InstNop:
				stack = append(stack, inst.Out)
			case syntax.InstEmptyWidth:
				if syntax.EmptyOp(inst.Arg)&^holds == 0 {
					stack = append(stack, inst.Out)
				}
			}
		}
	}
}
