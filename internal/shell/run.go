package shell

import (
	"math"
	"slices"
)

// A run is a command, or a script, that a program runs.
type run struct {
	words  []word
	script word   // if there are no words
	args   []word // of the script, from $0
	at     offset

	dirs     []word
	env      []binding
	dialect  dialect
	inShell  bool // it may change the state of the script's own shell
	deferred bool // the script's own shell runs it later, as a trap
	keepsIO  bool // it has the program's input and redirects
	guessed  bool // its script may be none
}

func (n run) equal(other run) bool {
	return n.script == other.script && slices.Equal(n.words, other.words)
}

// nowhere is the offset of a command that is not among its parent's arguments.
var nowhere = offset{math.MaxInt, math.MaxInt}

// unknownExpansion takes the place of the unknown text in a script, so that the
// rest of it can be read.
const unknownExpansion = "${_}"

// run reads what the command of a part runs.
func (r *reader) run(n *run, part int, c *call) outcome {
	defer r.leave()
	s := c.state
	if part == 0 { // the shell that carries a script is no level of it
		r.depth--
		defer r.enter()
	}
	if !r.enter() {
		return either(s)
	}
	trail := r.trail
	if !n.inShell {
		r.trail = nil
		if n.deferred {
			defer r.unorder()()
			r.traps += n.script.text
			r.spend(len(r.traps))
		} else if s != &r.start || !slices.Equal(s.dirs, n.dirs) || n.args != nil {
			s = &state{dirs: n.dirs, args: n.args}
		}
	}
	var in *input
	if n.keepsIO {
		in = c.in
	}
	var result outcome
	switch {
	case n.words != nil:
		result = r.runCommand(n, part, c, s, in)
	case n.guessed:
		result = r.guessedScript(n, part, c, s)
	default:
		result = r.runScript(n, part, c, s, in)
	}
	if !n.inShell {
		r.trail = trail
	}
	return result
}

func (r *reader) runCommand(n *run, part int, c *call, s *state, in *input) outcome {
	inner := call{words: n.words, parent: part, at: n.at, state: s, in: in, inShell: n.inShell, unknown: c.unknown}
	if n.keepsIO {
		inner.writes, inner.hosts = c.writes, c.hosts
	}
	for _, b := range n.env {
		inner.export(b.name, b.value)
		if !isHarmless(b.name, b.value) {
			note(&r.parts[part].Unproven, inner.unproven)
		}
	}
	for _, b := range c.env {
		if !listed(commandVariables, b.name) { // which have been read already
			inner.env = append(inner.env, b)
		}
	}
	return r.command(&inner)
}

func (r *reader) runScript(n *run, part int, c *call, s *state, in *input) outcome {
	if n.script.glob || n.script.computed {
		note(&r.parts[part].Unreadable, "the text of its script is computed")
	}
	if n.script.text == unknownText {
		return either(s)
	}
	for _, b := range c.env {
		r.reassigned |= inheritedNamed(b.name)
		s = s.bind(b.name, b.value)
	}
	f := frame{src: n.script.spelled(unknownExpansion), owner: part, at: n.at, dialect: n.dialect, tested: n.inShell}
	result := r.script(f, s, in)
	if n.inShell {
		if why := r.parts[part].Unproven; why != "" {
			r.unproven(why)
		}
		if len(c.env) > 0 || n.script.glob {
			return either(r.reach(result.any().edit(func(t *state) { t.variables = nil })))
		}
	}
	return result
}
