package shell

import (
	"cmp"
	"maps"
	"strings"
	"sync"
)

// A program is one line of the table of what programs do with their arguments.
// Only the name is needed. For example:
//
//	{name: "sed", implied: "-e -f", operands: "read...", modes: "-i: edit...", options: "-e|--expression= -f|--file=read -i?"}
//
// The first operand of sed is its script, unless -e or -f gives one. It reads the
// other operands, or with -i edits them. The value of -e is text, and that of -f
// a file that is read. The words read and edit are roles; see [role].
type program struct {
	// name is the program, or the program and its subcommands. Each word may have
	// alternatives: "npm|pnpm exec|x".
	name string

	// is gives a program's usual name, whose line says the rest: gsed is sed.
	is string

	// options lists options, with spaces between them. Each has its spellings, and
	// then = if it takes a value or ? if it may have one attached, and then the role
	// of the value unless that is plain text: "-f|--force -m= -o|--output=write".
	// An option that takes no value need only be here for its other spellings, for
	// its abbreviations, or if it may come before a subcommand or a wrapped command.
	options string

	// harmless lists more options: those that an allow sees through when they come
	// before a subcommand, or when they belong to a transparent wrapper.
	harmless string

	// operands lists the role of each operand. One role may have "..." to stand for
	// any number, and then a default: "text read...=.". A role with a + is for a file
	// that no operand names: "+write=.". With no list, all are guess.
	operands string

	// modes replaces operands, and the roles of options, if the command has some
	// option: "-c|-r: -f=write read...; -x: +write=.". The first that fits counts.
	modes string

	// implied lists options. If the command has none of them, its first operand
	// is the value of the first: "-e -f" for sed.
	implied string

	kind  kind
	style style
}

// A kind says how a program stands to the commands that it runs.
type kind uint8

const (
	wrapper     kind = iota // each needs an allow of its own, and so does the program
	transparent             // with harmless options, the program changes nothing
	runner                  // an allow for the program covers them
	remote                  // a wrapper, and they run in some other directory
	feeder                  // a wrapper that gives them arguments from its input
	interpreter             // a shell, whose arguments say where its script is
	foreign                 // a shell whose language is not parsed
)

// A style is a set of ways in which a program's arguments are unusual.
type style uint16

const (
	singleDash     style = 1 << iota // -name is one option, not four
	bundleFirst                      // the first argument is options even with no dash: tar xzf
	keyValue                         // options have no dash: dd of=file
	plusOptions                      // options may start with +
	expression                       // as find: ( ) ! and , are operators
	ownOptions                       // subcommands do not take the options of the program
	abbreviates                      // long options may be cut short, though it has subcommands
	assigns                          // NAME=value may come before the command that it runs
	sameShell                        // what it runs is run by the script's own shell
	shellByDefault                   // with no command, it runs a shell
	builtin                          // it has an effect on the shell; see reader.builtin
)

// A role says what a program does with an argument.
type role uint8

const (
	roleText     role = iota
	roleGuess         // a file that is read if it looks like a path; a host if it is a URL
	roleRead          // a file
	roleNames         // a file that is read, and names others that are
	roleFilter        // a pattern for the names of the files that are read, unless it starts with !
	roleList          // a file of which only the name and metadata are read
	roleWrite         // a file
	roleEdit          // a file that is read and written
	roleDelete        // a file
	roleMove          // a file that is read and deleted
	roleInto          // a file that is written, or a directory that gets the other operands
	roleSource        // a file that is read, or host:path
	roleTarget        // into, or host:path
	roleRevision      // a file that is read, or REV:path
	roleData          // text, or @file, or name=@file
	roleMount         // file:place, where the file is read
	roleHost          // a host or a URL
	roleRemote        // a host if it is a URL or host:path, and else text
	roleDir           // the directory that the program changes to
	roleAlsoDir       // a directory that it changes to for some of its work
	roleVariable      // the name of a shell variable that is set
	rolePatch         // a patch in Codex's format, here or on standard input
	roleScript        // a shell script
	roleConfig        // git's name=value, where some values are scripts
	roleExec          // an option only: a command up to ; or {} +, run on what is found
	roleSuffix        // an option only: attached text, or an empty word after it

	// From a word with one of these roles on, options are not the program's own.
	roleCommand // a command
	roleLine    // words that are joined into a shell script
	roleFile    // a file of code that is run, and then its arguments
	roleRest    // text
)

// roleSpellings has the roles as the table writes them, in their order.
const roleSpellings = `text guess read names filter list write edit delete move into source target revision data mount host remote
	dir alsodir variable patch script config exec suffix command line file rest`

func (r role) endsOptions() bool { return r >= roleCommand }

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
	when   string // options, as a list
	layout layout
}

// unlisted is the spec of a program that is not in the table.
var unlisted = spec{program: &program{}}

func tables() [][]program {
	return [][]program{shellTable, fileTable, textTable, gitTable, networkTable, buildTable, operationsTable}
}

// index has the specs by name. It is built when the first command is read.
var index = sync.OnceValue(func() map[string]*spec {
	root := &spec{subs: make(map[string]*spec, 1024)}
	for _, table := range tables() {
		for i := range table {
			root.insert(table[i].name, &table[i])
		}
	}
	return root.subs
})

// Prepare does the work that the first [Read] would, for a caller with an idle core.
func Prepare() { index() }

func (s *spec) insert(name string, p *program) {
	names, rest, _ := strings.Cut(name, " ")
	for name := range strings.SplitSeq(names, "|") {
		sub := s.subs[name]
		if sub == nil {
			if sub = (&spec{program: unlisted.program, name: name}); s.program != nil {
				sub.name, sub.parent = s.name, s
			}
			if s.subs == nil {
				s.subs = map[string]*spec{}
			}
			s.subs[name] = sub
		}
		if rest != "" {
			sub.insert(rest, p)
		} else {
			sub.program, sub.is, sub.builtin = p, p.is, p.style&builtin != 0
		}
	}
}

// lookup finds a program, or one with a subcommand, or returns nil.
func lookup(name string) *spec {
	first, sub, ok := strings.Cut(name, " ")
	s := index()[first]
	if s != nil && ok {
		return s.subs[sub]
	}
	return s
}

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
			s.modes = append(s.modes, mode{strings.ReplaceAll(when, "|", " "), s.parseLayout(roles)})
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
			text, o.takes, o.may, o.role = text[:i], text[i] == '=', text[i] == '?', roleNamed(text[i+1:])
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
