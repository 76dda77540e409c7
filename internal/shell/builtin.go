package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// builtin returns the effect of a builtin on its shell. The command's arguments
// are in r.scan.
func (r *reader) builtin(part int, c *call) outcome {
	s, name, args := c.state, c.words[0].text, c.words[1:]
	switch name {
	case "cd", "chdir", "pushd", "popd":
		return outcome{r.reach(r.changeDir(name, s)), s}
	case "exit":
		if len(args) == 0 || len(args) == 1 && !args[0].many {
			s = s.edit(func(t *state) { t.exited = true })
		}
	case "set":
		s = r.reach(r.setOptions(s, args))
	case "shift":
		s = r.reach(s.edit(func(t *state) { t.args = nil }))
	case "source", ".":
		s = r.reach(s.edit(func(t *state) { t.variables, t.errexit = nil, false }))
	case "read", "unset", "mapfile", "readarray", "getopts", "printf", "wait":
		s = r.setNamed(name, s, args)
	case "test", "[":
		r.checkTest(part, args)
	case "alias":
		for _, arg := range args {
			if name, text, ok := strings.Cut(arg.spelled(unknownExpansion), "="); ok {
				r.define(&definition{name: name, src: text})
			}
		}
	case "exec":
		if len(r.scan.runs) == 0 {
			r.unproven("the script redirects itself with exec")
			r.stdin = cmp.Or(c.in.shared(), r.stdin)
		}
	case "export", "declare", "typeset", "local", "readonly", "let": // quoted, or behind a wrapper
		if !c.declares {
			r.blind = true
			r.evaluated(joinWords(" ", args...).text)
			r.unproven("the script has " + name)
		}
	default:
		if len(args) > 0 && (name != "hash" || len(r.scan.flags) > 0) {
			r.unproven("the script changes its shell with " + name)
		}
	}
	return either(s)
}

// changeDir returns the state after cd, pushd or popd succeeds.
func (r *reader) changeDir(name string, s *state) *state {
	t := *s
	t.previous, t.dirs = s.dirs, nil
	operands := r.scan.operands
	switch {
	case name == "popd" && len(r.scan.args) == 1:
		t.dirs = s.pushed
	case name == "popd", len(operands) > 1, name == "pushd" && (len(r.scan.args) != 2 || len(operands) == 0 || strings.HasPrefix(operands[0].text, "+")):
	case len(operands) == 0:
		t.dirs = r.moveTo(s.dirs, r.variable(s, "HOME"))
	case operands[0].is("-"):
		t.dirs = s.previous
	default:
		t.dirs = r.moveTo(s.dirs, operands[0].word)
		if r.scan.has("-P") && r.world.Resolve != nil || r.reassigned&inheritedCDPath != 0 {
			t.dirs = union(t.dirs, []word{anywhere})
		}
	}
	if t.dirs == nil {
		t.dirs = []word{anywhere}
	}
	if name == "pushd" {
		t.pushed = union(s.dirs, s.pushed)
	} else if s.pushed != nil && len(r.scan.args) > 1 && name == "popd" {
		t.pushed = []word{anywhere}
	}
	r.spend(len(t.dirs[0].text))
	return &t
}

// setOptions returns the state after set. Only the options that make a script
// stricter or more talkative leave it proven.
func (r *reader) setOptions(s *state, args []word) *state {
	t := *s
	for i := 0; i < len(args); i++ {
		text := args[i].text
		if args[i].glob || len(text) < 2 || text == "--" || text[0] != '-' && text[0] != '+' {
			t.args, t.errexit = nil, t.errexit && !args[i].glob
			if args[i].glob {
				r.unproven("the script gives set an unknown word")
			}
			break
		}
		letters, named := strings.CutSuffix(text[1:], "o")
		long := ""
		if named && i+1 < len(args) {
			i++
			long = args[i].text
		}
		if strings.Trim(letters, "euxvE") != "" || long != "" && !listed(harmlessShellOptions, long) {
			r.unproven("the script changes its shell with set")
		}
		if strings.Contains(letters, "e") || long == "errexit" {
			t.errexit = text[0] == '-'
		}
	}
	return &t
}

const harmlessShellOptions = "errexit nounset pipefail xtrace verbose errtrace"

// setNamed returns the state after a builtin that takes the names of variables.
// The shell evaluates an index in such a name.
func (r *reader) setNamed(builtin string, s *state, args []word) *state {
	var names []word
	for _, u := range r.scan.uses {
		if u.role == roleVariable {
			names = append(names, u.word)
		}
	}
	switch builtin {
	case "read":
		names = append(names, word{text: "REPLY"})
	case "printf":
		if len(args) > 0 && args[0].mayBeOption() {
			names = append(names, unknown)
		} else if len(args) > 0 && hasCountVerb(args[0].text) {
			names = append(names, args[1:]...)
		}
	}
	for _, name := range names {
		if !name.glob && syntax.ValidName(name.text) {
			s = r.set(s, name.text, unknown)
			continue
		}
		r.blind = true
		r.evaluated(name.text)
		r.unproven(builtin + " may be given a variable that is not a plain name")
	}
	return s
}

// hasCountVerb reports whether a format has %n, which sets a variable.
func hasCountVerb(format string) bool {
	verbs := strings.Split(format, "%")[1:]
	return slices.ContainsFunc(verbs, func(v string) bool { return strings.HasPrefix(strings.TrimLeft(v, "-+ #.*'0123456789hlLjzt"), "n") })
}

// checkTest looks for an operand of test that may be taken for a variable's name.
func (r *reader) checkTest(part int, args []word) {
	for i, arg := range args {
		asks := i > 0 && (args[i-1].is("-v") || args[i-1].is("-R") || args[i-1].mayBeOption())
		if asks {
			r.evaluated(arg.text)
		}
		if arg.split || asks && (arg.glob || strings.Contains(arg.text, "[")) {
			note(&r.parts[part].Unproven, "test may evaluate one of its operands")
		}
	}
}
