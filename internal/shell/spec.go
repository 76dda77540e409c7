package shell

import (
	"cmp"
	"maps"
	"strings"
	"sync"
)

// A spec is a line of the table, made ready when a script first needs it.
type spec struct {
	*program
	name    string // the first word of the name that it was found by
	is      string
	parent  *spec
	subs    map[string]*spec
	builtin bool

	once    sync.Once
	style   style // with that of the parent
	options map[string]*option
	layout  layout
	modes   []mode
	implied []*option
}

type option struct {
	names      []string
	takes, may bool // a value; an attached value
	extra      int  // how many values come before that one
	role       role
	harmless   bool
}

// A layout gives operands their roles.
type layout struct {
	roles    []role
	repeated int    // the index of the role that takes any number, or -1
	fallback string // its operand if it has none
	always   []use
	options  map[*option]role
}

type mode struct {
	when   []string // options
	layout layout
}

// unlisted is the spec of a program that is not in the table.
var unlisted = spec{program: &program{}}

// ready returns s with its lists parsed.
func (s *spec) ready() *spec {
	s.once.Do(s.compile)
	return s
}

func (s *spec) compile() {
	s.style, s.options = s.program.style, map[string]*option{}
	if s.parent != nil {
		if s.style |= s.parent.ready().style &^ (ownOptions | plusOptions); s.parent.style&ownOptions == 0 {
			maps.Copy(s.options, s.parent.options)
		}
	} else if s.subs == nil {
		s.style |= abbreviates
	}
	s.addOptions(s.program.options, false)
	s.addOptions(s.harmless, true)
	s.layout = s.parseLayout(s.operands)
	for text := range strings.SplitSeq(s.program.modes, ";") {
		if when, roles, ok := strings.Cut(text, ":"); ok {
			s.modes = append(s.modes, mode{strings.Fields(strings.ReplaceAll(when, "|", " ")), s.parseLayout(roles)})
		}
	}
	for name := range strings.FieldsSeq(s.program.implied) {
		s.implied = append(s.implied, s.options[name])
	}
}

func (s *spec) addOptions(list string, harmless bool) {
	for text := range strings.FieldsSeq(list) {
		o := &option{harmless: harmless}
		if i := strings.IndexAny(text, "=?"); i >= 0 {
			o.extra = strings.Count(text[i+1:], "=")
			text, o.takes, o.may, o.role = text[:i], text[i] == '=', text[i] == '?', roleNamed(text[i+1+o.extra:])
		}
		o.names = strings.Split(text, "|")
		for _, name := range o.names {
			s.options[name] = o
		}
	}
}

func (s *spec) parseLayout(list string) layout {
	l := layout{repeated: -1}
	for text := range strings.FieldsSeq(cmp.Or(list, "guess...")) {
		name, value, _ := strings.Cut(text, "=")
		name, repeats := strings.CutSuffix(name, "...")
		switch name[0] {
		case '-':
			if l.options == nil {
				l.options = map[*option]role{}
			}
			l.options[s.options[name]] = roleNamed(value)
		case '+':
			l.always = append(l.always, use{role: roleNamed(name[1:]), word: word{text: value}})
		default:
			if repeats {
				l.repeated, l.fallback = len(l.roles), value
			}
			l.roles = append(l.roles, roleNamed(name))
		}
	}
	return l
}

// roleNamed panics for a name that is none, which the tests of the table find.
func roleNamed(name string) role {
	i := 0
	for known := range strings.FieldsSeq(roleSpellings) {
		if known == name || name == "" {
			return role(i)
		}
		i++
	}
	panic("shell: the table has the unknown role " + name)
}

// roleAt returns the role of operand i of n.
func (l *layout) roleAt(i, n int) role {
	switch fromEnd := len(l.roles) - (n - i); {
	case l.repeated < 0 && i >= len(l.roles):
		return roleText
	case l.repeated < 0, i < l.repeated:
		return l.roles[i]
	case fromEnd > l.repeated && i > l.repeated:
		return l.roles[fromEnd]
	}
	return l.roles[l.repeated]
}

// complete returns the one long option that starts with prefix, and its name.
func (s *spec) complete(prefix string) (found *option, full string) {
	if s.style&abbreviates == 0 || len(prefix) < len("--x") || prefix[1] != '-' {
		return nil, prefix
	}
	for name, o := range s.options {
		switch {
		case !strings.HasPrefix(name, prefix):
		case found != nil && found != o:
			return nil, prefix
		case found == nil || name < full:
			found, full = o, name
		}
	}
	return found, cmp.Or(full, prefix)
}
