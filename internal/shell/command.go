package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A call is a command whose words have been expanded.
type call struct {
	words  []word
	text   string // as the script has it, if it is in one
	parent int
	at     offset

	state         *state
	env           []binding
	in            *input
	writes, hosts []abi.Word // of its redirects

	inShell  bool // the script's shell runs it, so it may be a builtin or a function
	timed    bool // it follows the keyword time
	declares bool // it is export or the like, and its assignments have been followed
	unproven string
	unknown  bool
}

// simple reads a command with its assignments and redirects.
func (r *reader) simple(stmt *syntax.Stmt, cmd *syntax.CallExpr, c *call) outcome {
	base, first, guesses, s := len(r.stack), len(r.readings), r.guesses, c.state
	if c.timed {
		r.stack = append(r.stack, word{text: "time"})
	} else {
		c.text = r.commandText(stmt)
	}
	for _, a := range cmd.Assigns {
		// The shell expands the old value, but whoever wrote TMPDIR=x rm $TMPDIR/y means another.
		r.reassigned |= inheritedNamed(a.Name.Value) & inheritedTmpdir
	}
	for _, arg := range cmd.Args {
		r.base = base
		r.pushFields(arg, s, c.in)
	}
	c.words = slices.Clip(r.stack[base:])
	for _, a := range cmd.Assigns {
		value := r.assigned(a, s, c.in)
		if len(c.words) == 0 {
			s = r.set(s, a.Name.Value, value)
			continue
		}
		if s = s.bind(a.Name.Value, value); a.Name.Value != "IFS" || !c.words[0].is("read") {
			c.export(a.Name.Value, value)
		}
	}
	r.redirects(stmt, c)
	if len(r.readings) > first { // substitutions
		if c.in = c.in.clone(); c.in.piped[0] < c.in.piped[1] {
			first = c.in.piped[0]
		}
		c.in.piped = [2]int{first, len(r.readings)}
	}
	c.unknown = r.guesses != guesses

	result := either(s)
	if len(c.words) > 0 {
		result = r.command(c)
	} else if len(stmt.Redirs) > 0 {
		r.bareRedirects(stmt, c, false)
	}
	r.last, r.stack = *c, r.stack[:base]
	return result
}

// commandText returns a simple command with its redirects, but for the bodies of
// here-documents.
func (r *reader) commandText(stmt *syntax.Stmt) string {
	from, to := stmt.Cmd.Pos(), stmt.Cmd.End()
	if n := len(stmt.Redirs); n > 0 {
		if start := stmt.Redirs[0].Pos(); from.After(start) {
			from = start
		}
		if end := stmt.Redirs[n-1].Word.End(); end.After(to) {
			to = end
		}
	}
	return r.between(from, to)
}

// command adds the part for a command, and those for all that it runs.
func (r *reader) command(c *call) outcome {
	if !r.fits(len(c.words)) {
		return either(c.state)
	}
	if dirs := c.state.dirs; len(dirs) > 2 && r.work > freeWork/4 {
		// Each directory multiplies the readings, which a long script cannot afford.
		c.state = c.state.edit(func(t *state) { t.dirs = union(dirs[:1], []word{anywhere}) })
	}
	part := r.addPart(c)
	if len(c.words) == 0 {
		reading := abi.Reading{Dir: commonDir(c.state.dirs)}
		r.scan.reset(r, nil, nil, 0)
		r.scan.describe(&reading, c)
		r.addReading(&reading)
		return either(c.state)
	}
	name := identify(c.words[0])
	definable := c.inShell && !c.words[0].glob
	c.inShell = c.inShell && name.isExact()
	runs := r.readCommand(make([]run, 0, 1), part, &name, c)
	if len(r.saved) > 0 || r.unordered > 0 {
		runs = append(runs, r.runSaved(&name, c)...)
	}
	r.noteSaved(part, c)
	if c.text == "" {
		r.parts[part].Text = spell(r.readings[r.parts[part].Readings[0]].Argv)
	}
	if definable {
		if d := r.definition(c.words[0].text); d != nil {
			return r.callDefinition(d, part, c)
		}
	}
	result := either(c.state)
	if c.inShell && name.spec.builtin {
		result = r.builtin(part, c)
	}
	for _, b := range c.env {
		if listed(commandVariables, b.name) && !isHarmless(b.name, b.value) && !b.value.glob {
			runs = append(runs, run{script: b.value, at: nowhere, dirs: c.state.dirs})
		}
	}
	for i := range runs {
		if after := r.run(&runs[i], part, c); runs[i].inShell {
			result = after
		}
	}
	return result
}

// spell returns a command that is in no script as one would write it.
func spell(argv []abi.Word) string {
	var buf [256]byte
	text := buf[:0]
	for i, w := range argv {
		if i > 0 {
			text = append(text, ' ')
		}
		if w.Glob {
			text = append(text, w.Text...)
		} else {
			text = appendQuoted(text, w.Text)
		}
	}
	return string(text)
}

// maxAmbiguous is for how many unknown options every combination is read.
const maxAmbiguous = 3

// readCommand adds the readings of a command, and appends what it runs.
func (r *reader) readCommand(runs []run, part int, name *identity, c *call) []run {
	p, sc := &r.parts[part], &r.scan
	argv := r.words.Take(len(c.words))
	for i := range c.words {
		argv[i] = c.words[i].fact()
		p.Unknown = p.Unknown || argv[i].Glob
	}
	if name.computed {
		p.Unreadable = "the name of the program is computed"
	}
	program := name.program(c.state.dirs)
	p.ByName = program != "" && !strings.Contains(c.words[0].text, "..")
	p.InSystemDir = p.ByName && inSystemDir(c.words[0].text)

	reading := abi.Reading{Argv: argv}
	r.readArguments(&reading, name, c, 0)
	r.addSpellings(&reading, name, program)
	p.ForcedRm = name.spec.name == "rm" && (sc.has("-f") || sc.has("--force"))
	p.Transparent = sc.isTransparent() && len(name.others) == 0 && (!name.hasPath || p.InSystemDir)
	note(&p.Unreadable, sc.unreadable)
	runs = append(runs, sc.runs...)

	if dirs := sc.dirs; len(dirs) > 1 {
		for _, dir := range dirs {
			if pathFact(dir) != reading.Dir {
				there := reading
				there.Dir = pathFact(dir)
				r.addSpellings(&there, name, program)
			}
		}
	}
	// Each bit of a guess says that one unknown option takes the next word.
	for guess, n := 1, min(sc.ambiguous, maxAmbiguous); guess < 1<<n; guess++ {
		r.readArguments(&reading, name, c, guess)
		r.addSpellings(&reading, name, program)
		for _, other := range sc.runs {
			if r.spend(len(runs)) && !slices.ContainsFunc(runs, other.equal) {
				runs = append(runs, other)
			}
		}
	}
	return runs
}

// readArguments fills in one reading of a command from its Argv on, and leaves the
// details in r.scan.
func (r *reader) readArguments(reading *abi.Reading, name *identity, c *call, guess int) {
	sc := &r.scan
	sc.reset(r, name.spec, c.words, guess)
	sc.arguments()
	sc.findDirs(c.state.dirs)
	sc.findRuns(c)
	reading.Words, reading.Lead, reading.Dir = reading.Argv, cmp.Or(sc.lead, len(sc.words)), commonDir(sc.dirs)
	if len(sc.words) != len(reading.Argv) || len(sc.flags) > 0 {
		reading.Words = r.words.Clone(sc.words)
	}
	reading.Flags, reading.Synonyms = r.words.Clone(sc.flags), r.words.Clone(sc.synonyms)
	sc.describe(reading, c)
}

// addSpellings adds a reading under each name of its program.
func (r *reader) addSpellings(reading *abi.Reading, name *identity, program string) {
	r.addReading(reading)
	if name.hasPath {
		r.addRenamed(*reading, name.base, program)
	}
	for _, other := range name.others {
		r.addRenamed(*reading, other, "")
	}
}

// addRenamed adds a reading with another name for its program, which may be one
// with a subcommand.
func (r *reader) addRenamed(reading abi.Reading, name, program string) {
	head := []abi.Word{{Text: name}}
	if first, sub, ok := strings.Cut(name, " "); ok && program == "" {
		head = []abi.Word{{Text: first}, {Text: sub}}
	}
	reading.Argv, reading.Words = slices.Concat(head, reading.Argv[1:]), slices.Concat(head, reading.Words[1:])
	reading.Program, reading.Lead = program, reading.Lead+len(head)-1
	r.addReading(&reading)
}
