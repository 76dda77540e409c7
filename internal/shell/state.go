package shell

import "slices"

// Past these bounds, the rest is unknown.
const (
	maxDirs      = 8
	maxVariables = 64
)

// A state is what is known of a shell at one point of its script. It never
// changes: a command that has an effect returns another.
type state struct {
	dirs     []word // where the shell may be, the likeliest first
	previous []word // where cd - may lead; none if that is unknown
	pushed   []word // where popd may lead

	variables []binding
	args      []word // $0, $1...; nil if they are unknown

	errexit bool
	exited  bool // this point is never reached
}

type binding struct {
	name  string
	value word
}

// An outcome is the state after a command, if it succeeds and if it fails.
type outcome struct{ ok, failed *state }

func either(s *state) outcome { return outcome{s, s} }

func (o outcome) any() *state { return o.ok.or(o.failed) }

func (o outcome) or(other outcome) outcome {
	return outcome{o.ok.or(other.ok), o.failed.or(other.failed)}
}

// or returns what holds whichever of two states the shell is in.
func (s *state) or(t *state) *state {
	switch {
	case s == t, t.exited:
		return s
	case s.exited:
		return t
	}
	both := &state{dirs: union(s.dirs, t.dirs), pushed: union(s.pushed, t.pushed), errexit: s.errexit && t.errexit}
	if s.previous != nil && t.previous != nil {
		both.previous = union(s.previous, t.previous)
	}
	if slices.Equal(s.args, t.args) {
		both.args = s.args
	}
	if both.variables = s.variables; !slices.Equal(s.variables, t.variables) {
		both.variables = slices.DeleteFunc(slices.Clone(s.variables), func(b binding) bool { return !slices.Contains(t.variables, b) })
	}
	return both
}

// union returns the directories of both lists.
func union(a, b []word) []word {
	for _, dir := range b {
		if len(a) >= maxDirs {
			dir = anywhere
		}
		if !slices.Contains(a, dir) {
			a = append(slices.Clip(a), dir)
		}
	}
	return a
}

func (s *state) lookup(name string) (word, bool) {
	for i := range s.variables {
		if s.variables[i].name == name {
			return s.variables[i].value, true
		}
	}
	return unknown, false
}

// edit returns a copy of s with a change.
func (s *state) edit(change func(*state)) *state {
	t := *s
	change(&t)
	return &t
}

// bind returns s with a value for a variable.
func (s *state) bind(name string, value word) *state {
	return s.edit(func(t *state) {
		t.variables = slices.DeleteFunc(slices.Clone(s.variables), func(b binding) bool { return b.name == name })
		if value != unknown {
			t.variables = append(t.variables[max(0, len(t.variables)+1-maxVariables):], binding{name, value})
		}
	})
}

// reach records that the current shell gets into a state, and returns it.
func (r *reader) reach(s *state) *state {
	if r.trail != nil {
		r.trail = r.trail.or(s)
	}
	return s
}

// track runs body, and returns what holds at every point of it. That is all
// there is to say after code that break, continue or return may leave anywhere.
func (r *reader) track(s *state, body func()) *state {
	outer := r.trail
	r.trail = s
	body()
	s, r.trail = r.trail, outer
	return r.reach(s)
}

// subshell runs body, whose effects do not reach the current shell.
func (r *reader) subshell(body func()) {
	outer := r.trail
	r.trail = nil
	body()
	r.trail = outer
}

// repeat reads the body of a loop until it has seen it in every state in which
// it may start, and returns the state after the loop.
func (r *reader) repeat(s *state, body func(*state)) *state {
	defer r.unorder()()
	for {
		after := r.track(s, func() { body(s) })
		moved := len(after.dirs) > len(s.dirs) && !slices.Contains(s.dirs, anywhere)
		if r.err != nil || s.exited || !moved && len(after.variables) == len(s.variables) && len(after.args) == len(s.args) && after.errexit == s.errexit {
			return after
		}
		if moved {
			after = after.edit(func(t *state) { t.dirs = union(s.dirs, []word{anywhere}) })
		}
		s = after
	}
}
