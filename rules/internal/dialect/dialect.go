// Package dialect runs Codex's Starlark on go.starlark.net.
//
// The two differ in f-strings, escapes and type annotations, in whether strings
// count bytes or code points, and in how deep calls may nest. A file that loads
// here means what it means to Codex; where that cannot be promised, it is
// refused with a position.
//
// Two passes close the gap. The first masks in the text what the library cannot
// parse, and moves no token, so every position stays true. The second puts the
// meaning back into the syntax tree, as calls of hidden builtins.
package dialect

import (
	"fmt"
	"maps"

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
	p, err := compile(file, text, builtins)
	if err != nil {
		return nil, err
	}
	return p.run(thread)
}

// A program is a file that is ready to run.
type program struct {
	*starlark.Program
	file        string
	predeclared starlark.StringDict // with a check for each of the file's annotations
}

func compile(file string, text []byte, builtins starlark.StringDict) (*program, error) {
	m, err := mask(file, text)
	if err != nil {
		return nil, err
	}
	p := &program{file: file, predeclared: maps.Clone(hiddenBuiltins())}
	maps.Copy(p.predeclared, builtins)
	r := rewriter{masked: m, predeclared: p.predeclared}
	tree, err := r.tree()
	if err != nil {
		return nil, err
	}
	if p.Program, err = starlark.FileProgram(tree, p.predeclared.Has); err != nil {
		return nil, explain(err, p.predeclared)
	}
	for _, id := range r.prints {
		if b, ok := id.Binding.(*resolve.Binding); ok && b.Scope == resolve.Universal {
			return nil, &Error{Pos: id.NamePos, Msg: "undefined: print", Hint: "rules have no output; fail(value) shows a value"}
		}
	}
	return p, nil
}

func (p *program) run(thread *starlark.Thread) (globals starlark.StringDict, err error) {
	defer func() {
		// The library panics if asked for a list too long to address.
		if cause := recover(); cause != nil {
			err = &Error{Pos: syntax.MakePosition(&p.file, 0, 0), Msg: fmt.Sprint("evaluation failed: ", cause), Hint: "a list or a range may be far too long"}
		}
	}()
	thread.SetMaxExecutionSteps(MaxSteps)
	thread.OnMaxSteps = func(t *starlark.Thread) { t.Cancel(fmt.Sprintf("more than %d steps", MaxSteps)) }
	// ExecFile would freeze the globals, which never ends on deeply shared tuples.
	if globals, err = p.Init(thread, p.predeclared); err != nil {
		return nil, explain(err, p.predeclared)
	}
	return globals, nil
}
