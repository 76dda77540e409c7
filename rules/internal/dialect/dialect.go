// Package dialect runs Codex's Starlark on go.starlark.net.
//
// The two differ in f-strings, escapes and type annotations, in whether strings
// count bytes or code points, and in how deep calls may nest. A file that loads
// here means what it means to Codex; where that cannot be promised, it is
// refused with a position.
//
// Two passes close the gap. The first masks in the text what the library cannot
// parse, and moves no token, so every position stays true. The second puts the
// meaning back into the syntax tree, as calls of hidden builtins. For speed, they
// do the same with runs of calls whose arguments are only data.
package dialect

import (
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Limits on a program.
const (
	// MaxSteps is a few seconds of work, and 500 steps for each of the most
	// rules that a bundle may have.
	MaxSteps = 100_000_000

	maxCalls      = 49   // nested calls, as in Codex
	maxTreeDepth  = 2000 // the library recurses along chains such as 1+1+1...
	maxNumberSize = 1000 // digits: the library reads them in quadratic time
	maxFStrings   = 20   // one within another
)

// Run runs a file on a thread that has run nothing else, and returns its globals.
// Errors are of type [*Error].
func Run(thread *starlark.Thread, file string, text []byte, builtins starlark.StringDict) (starlark.StringDict, error) {
	p, err := compile(file, text, builtins, true)
	if err != nil {
		return nil, err
	}
	return p.run(thread)
}

// A program is a file that is ready to run.
type program struct {
	*starlark.Program
	predeclared starlark.StringDict // with a check for each of the file's annotations
	tables      []table
}

func compile(file string, text []byte, builtins starlark.StringDict, findsTables bool) (*program, error) {
	m, err := mask(file, text, findsTables)
	if err != nil {
		return nil, err
	}
	opts := syntax.FileOptions{TopLevelControl: true, GlobalReassign: true, Recursion: true}
	tree, err := opts.Parse(file, m.text, 0)
	if err != nil {
		return nil, m.relocate(err)
	}
	p := &program{predeclared: maps.Clone(hiddenBuiltins()), tables: m.tables}
	maps.Copy(p.predeclared, builtins)
	r := rewriter{masked: m, predeclared: p.predeclared}
	if err := r.file(tree); err != nil {
		return nil, err
	}
	if p.Program, err = starlark.FileProgram(tree, p.predeclared.Has); err != nil {
		return nil, explain(err, p.predeclared)
	}
	if prints := inScope(r.prints, resolve.Universal); len(prints) > 0 {
		return nil, &Error{Pos: prints[0].NamePos, Msg: "undefined: print", Hint: "rules have no output; fail(value) shows a value"}
	}
	if len(inScope(r.callees, resolve.Predeclared)) < len(m.tables) { // the file has its own use for a builtin's name
		return compile(file, text, builtins, false)
	}
	return p, nil
}

// inScope leaves those of ids that were resolved to scope.
func inScope(ids []*syntax.Ident, scope resolve.Scope) []*syntax.Ident {
	return slices.DeleteFunc(ids, func(id *syntax.Ident) bool {
		b, ok := id.Binding.(*resolve.Binding)
		return !ok || b.Scope != scope
	})
}

func (p *program) run(thread *starlark.Thread) (globals starlark.StringDict, err error) {
	defer func() {
		// The library panics if asked for a list too long to address.
		if cause := recover(); cause != nil {
			file := p.Filename()
			err = &Error{Pos: syntax.MakePosition(&file, 0, 0), Msg: fmt.Sprint("evaluation failed: ", cause)}
		}
	}()
	thread.SetLocal(runnerKey, &tableRunner{tables: p.tables})
	thread.SetMaxExecutionSteps(MaxSteps)
	thread.OnMaxSteps = func(t *starlark.Thread) { t.Cancel(fmt.Sprintf("more than %d steps", MaxSteps)) }
	// ExecFile would freeze the globals, which never ends on deeply shared tuples.
	if globals, err = p.Init(thread, p.predeclared); err != nil {
		return nil, explain(err, p.predeclared)
	}
	return globals, nil
}
