package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A definition is a function or an alias of the script's.
type definition struct {
	name   string
	body   *syntax.Stmt // of a function
	src    string       // the script that has the body, or the text of an alias
	active bool         // it is being read
}

const maxDefinitions = 256

func (r *reader) definition(name string) *definition {
	for _, d := range slices.Backward(r.definitions) {
		if d.name == name {
			if d.active && d.body == nil { // an alias is not expanded within itself
				return nil
			}
			return d
		}
	}
	return nil
}

func (r *reader) define(d *definition) {
	r.unproven("the script defines " + d.name)
	if len(r.definitions) == maxDefinitions {
		note(&r.parts[r.owner].Unreadable, "the script defines too many functions")
		return
	}
	r.definitions = append(r.definitions, d)
}

// defineFunction reads a function once for any arguments, since it may be called
// in ways that cannot be seen.
func (r *reader) defineFunction(f *syntax.FuncDecl, s *state, in *input) {
	d := &definition{body: f.Body, src: r.src}
	if f.Name != nil {
		d.name = f.Name.Value
	}
	r.define(d)
	r.subshell(func() { r.functionBody(d, s.edit(func(t *state) { t.args, t.variables = nil, nil }), in) })
}

func (r *reader) functionBody(d *definition, s *state, in *input) {
	src, tested := r.src, r.tested
	r.src, r.tested, d.active = d.src, true, true
	r.statement(d.body, s, in.shared())
	r.src, r.tested, d.active = src, tested, false
}

// callDefinition reads a function or an alias with the arguments of a call.
func (r *reader) callDefinition(d *definition, part int, c *call) outcome {
	defer r.leave()
	if d.active {
		note(&r.parts[part].Unreadable, "the function "+d.name+" calls itself")
	}
	if !r.enter() || d.active {
		return either(c.state)
	}
	inner := c.state.edit(func(t *state) { t.args = slices.Concat([]word{unknown}, c.words[1:]) })
	return either(r.track(c.state, func() {
		if d.body != nil {
			r.functionBody(d, inner, c.in)
			return
		}
		d.active = true
		r.script(frame{src: d.src + ` "$@"`, owner: part, at: nowhere, dialect: r.dialect, tested: true}, inner, c.in)
		d.active = false
	}))
}
