package shell

import (
	"errors"
	"iter"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A dialect says how a shell may differ from bash, as which all are parsed.
type dialect uint8

const (
	bash dialect = iota
	posix
	zsh
)

// A frame is a script, and the command that runs it.
type frame struct {
	src     string
	owner   int // the part
	at      offset
	dialect dialect
	base    int // where the words of the current command start on the stack

	tested     bool // a failure here does not end the script, even under set -e
	enclosed   bool // within $( ) or <( )
	backquoted bool
	misparsed  bool // the tree may lack commands that a shell would run
}

// An offset is where a command starts in the Argv and the Words of its parent.
type offset struct{ argv, words int }

// unproven keeps allows away from the current script.
func (r *reader) unproven(why string) { note(&r.parts[r.owner].Unproven, why) }

// text returns a node as the script has it.
func (r *reader) text(n syntax.Node) string { return r.between(n.Pos(), n.End()) }

func (r *reader) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(r.src))
	return r.src[min(int(from.Offset()), end):end]
}

// script reads the commands of a script.
func (r *reader) script(f frame, s *state, in *input) outcome {
	outer, first, result := r.frame, len(r.parts), either(s)
	r.frame = f
	file, err := r.parse(f.src)
	if err != nil {
		note(&r.parts[f.owner].Unreadable, "the script does not parse ("+err.Error()+")")
		r.salvageLines(s, in)
	} else {
		r.checkText(file)
		result = r.list(file.Stmts, s, in.shared())
		if r.misparsed {
			r.salvageHidden(first, s, in)
		}
	}
	r.frame = outer
	return result
}

func (r *reader) parse(src string) (*syntax.File, error) {
	if len(src) > abi.MaxScriptBytes {
		r.exceed("a script is longer than %d MiB", abi.MaxScriptBytes>>20)
	}
	if !r.spend(stepCost + len(src)) {
		return nil, r.err
	}
	file, err := r.parseWithin(src)
	if errors.Is(err, errDeep) {
		if file = r.parseAroundComments(src); file == nil {
			r.tooDeep()
		}
		return file, r.err
	}
	return file, err
}

// nodes yields a tree in source order, without what lies below the nodes for
// which leaf is true. Unlike syntax.Walk it does not recurse, as a long chain of
// operators is a deep tree.
func nodes(root syntax.Node, leaf func(syntax.Node) bool) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		for todo := []syntax.Node{root}; len(todo) > 0; {
			top := len(todo) - 1
			n := todo[top]
			if todo = todo[:top]; !yield(n) {
				return
			}
			if leaf != nil && leaf(n) {
				continue
			}
			syntax.Walk(n, func(child syntax.Node) bool {
				if child != n && child != nil {
					todo = append(todo, child)
				}
				return child == n
			})
			slices.Reverse(todo[top:])
		}
	}
}
