package shell

import (
	"slices"
	"strings"
)

// findRuns lists what the command runs.
func (sc *scan) findRuns(c *call) {
	for i := range sc.runs { // of find -exec, which had to wait for the roots
		sc.fillFound(&sc.runs[i])
	}
	for i := range sc.uses {
		switch u := &sc.uses[i]; u.role {
		case roleScript:
			sc.addRun(run{script: u.word, at: u.at, dialect: posix, deferred: c.inShell && sc.spec.builtin})
		case roleConfig:
			sc.config(u.word)
		case roleProgram:
			sc.namedProgram(u.word, u.at)
		}
	}
	switch {
	case sc.spec.style&dashes != 0:
		sc.afterDashes()
	case sc.spec == &unlisted:
		if name := identify(sc.args[0]); name.spec == &unlisted {
			sc.guessRuns(name.base)
		}
	}
	tail, kind := &sc.tail, sc.spec.kind
	inShell := c.inShell && sc.spec.style&sameShell != 0 && (sc.spec.name != "time" || c.timed)
	switch {
	case kind == interpreter || kind == foreign:
		sc.shell(c)
	case tail.role == roleCommand && kind == feeder:
		sc.addRun(run{words: sc.fed(sc.tailWords(), c.in), at: tail.at})
	case tail.role == roleCommand:
		sc.addRun(run{words: sc.tailWords(), at: tail.at, env: sc.env, inShell: inShell, keepsIO: true})
	case tail.role == roleLine && kind == feeder:
		sc.parallel()
	case tail.role == roleLine:
		sc.addRun(run{script: joinWords(" ", sc.tailWords()...), at: tail.at, dialect: sc.r.dialect, inShell: inShell, keepsIO: true})
	case tail.role == roleFile && sc.spec.builtin:
		sc.scriptFile(c)
	case len(sc.runs) == 0 && sc.spec.style&shellByDefault != 0:
		sc.scriptOnStdin(c, posix)
	}
}

// namedProgram adds the command of a program that is named apart from its arguments.
// Those follow the image in "docker run --entrypoint", and else the launcher's options.
func (sc *scan) namedProgram(name word, at offset) {
	if strings.Contains(name.text, " ") { // which docker compose splits
		sc.addRun(run{script: name, at: at, dialect: posix})
	}
	var args []word
	switch {
	case name.text == "":
		return
	case len(sc.operands) > 0:
		args = sc.args[sc.operands[0].at.argv+1:]
	case sc.dashes.argv > 0:
		args = sc.args[sc.dashes.argv:]
	case sc.tail.role != roleText:
		args = sc.tailWords()
	}
	sc.addRun(run{words: slices.Concat([]word{name}, args), at: at, keepsIO: true})
}

// afterDashes adds the command that follows --, which is how most launchers take
// it. That is a guess if the program has another command before.
func (sc *scan) afterDashes() {
	switch at := sc.dashes; {
	case at.argv == 0 || at.argv == len(sc.args):
	case sc.tail.role == roleText:
		sc.addRun(run{words: sc.args[at.argv:], at: at, keepsIO: true})
	case sc.tail.at != at:
		sc.guessCommand(sc.args[at.argv:])
	}
}

func (sc *scan) addRun(n run) {
	if n.dirs == nil {
		n.dirs = sc.dirs
	}
	switch sc.spec.kind {
	case runner:
		if n.at != nowhere {
			n.at = offset{}
		}
	case remote:
		n.dirs = []word{anywhere}
	}
	sc.runs = append(sc.runs, n)
}

// tailWords returns the arguments from the tail on.
func (sc *scan) tailWords() []word {
	words := sc.args[sc.tail.at.argv:]
	if words[0] != sc.tail.word { // it was attached to an option
		words = slices.Concat([]word{sc.tail.word}, words[1:])
	}
	return words
}

// isTransparent reports whether the command does nothing but run another.
func (sc *scan) isTransparent() bool {
	switch own := sc.tail.at; {
	case len(sc.runs) != 1, sc.runs[0].at == nowhere, sc.spec.kind != transparent && sc.spec.kind != interpreter:
		return false
	case sc.lead != 0 && sc.lead <= own.words, sc.spec.kind == interpreter && !sc.isPlainShell():
		return false
	default:
		return !slices.ContainsFunc(sc.args[1:own.argv], func(w word) bool { return w.many || w.mayBeOption() })
	}
}

// isPlainShell reports whether a shell is of a dialect that is understood, and is
// given no option by name that changes it.
func (sc *scan) isPlainShell() bool {
	for i := range sc.uses {
		if u := &sc.uses[i]; u.option != nil && (u.glob || !listed(harmlessShellOptions, u.text)) {
			return false
		}
	}
	name := sc.spec.name
	return name == "bash" || name == "sh" || name == "zsh" || name == "dash"
}

// shell finds the script of a shell.
func (sc *scan) shell(c *call) {
	d := posix
	switch sc.spec.name {
	case "bash":
		d = bash
	case "zsh":
		d = zsh
	}
	own := sc.args
	if sc.tail.role != roleText {
		own = own[:sc.tail.at.argv]
	}
	inline, onStdin := hasLetter(own[1:], "c"), hasLetter(own[1:], "s")
	switch {
	case sc.spec.kind == foreign:
		if len(sc.args) > 1 || c.in != nil && c.in.fed {
			sc.unreadable = "scripts for " + sc.spec.name + " are not parsed"
		}
	case !inline && (sc.tail.role == roleText || sc.tail.is("-") || onStdin):
		sc.scriptOnStdin(c, d)
	case sc.tail.role == roleText:
	case inline && sc.tail.is("-") && len(own)+1 < len(sc.args): // which ends the options
		sc.addRun(run{script: sc.args[len(own)+1], at: nowhere, dialect: d})
	case inline:
		n := run{script: sc.tail.word, at: sc.tail.at, dialect: d, keepsIO: true}
		if args := sc.args[n.at.argv+1:]; len(args) > 0 {
			n.args = args
		}
		sc.tail.role = roleRest
		sc.addRun(n)
	default:
		sc.scriptFile(c)
	}
}

// hasLetter reports whether one of a shell's options has a letter.
func hasLetter(options []word, letter string) bool {
	return slices.ContainsFunc(options, func(w word) bool {
		return len(w.text) > 1 && (w.text[0] == '-' || w.text[0] == '+') && w.text[1] != '-' && strings.Contains(w.text, letter)
	})
}

// scriptFile looks at the file that a shell is told to run. One that is on disk
// is an ordinary operand.
func (sc *scan) scriptFile(c *call) {
	switch file := sc.tail.word; {
	case file.is("/dev/stdin"), file.is("/dev/fd/0"), file.is("/proc/self/fd/0"):
		sc.scriptOnStdin(c, sc.r.dialect)
	case strings.HasPrefix(file.text, "/dev/fd/"):
		sc.unreadable = "its script is the output of another command"
	case !sc.spec.builtin && (file.text == unknownText && (file.split || sc.tail.at.argv+1 < len(sc.args))):
		sc.unreadable = "an unknown word could give it a script"
	}
}

func (sc *scan) scriptOnStdin(c *call, d dialect) {
	switch {
	case c.in == nil || !c.in.fed:
	case c.in.text.text == unknownText:
		sc.unreadable = "its script is the output of another command"
	default:
		sc.addRun(run{script: c.in.text, at: nowhere, dialect: d})
	}
}

// config finds the command in a setting that git is given with -c.
func (sc *scan) config(setting word) {
	const commandSettings = `core.pager core.editor core.sshcommand core.fsmonitor core.askpass sequence.editor diff.external
		pager.* *.textconv *.command *.cmd *.clean *.smudge *.driver *.program *.helper`
	name, text, _ := strings.Cut(setting.text, "=")
	script, isScript := strings.CutPrefix(text, "!")
	alias, isAlias := strings.CutPrefix(strings.ToLower(name), "alias.")
	if !isAlias || !sc.r.spend(len(sc.args)) {
		if listed(commandSettings, strings.ToLower(name)) && !listed("true false cat", text) && text != "" {
			sc.addRun(run{script: setting.with(script), at: nowhere, dialect: posix})
		}
		return
	}
	if i := slices.IndexFunc(sc.args, func(w word) bool { return strings.EqualFold(w.text, alias) }); i > 0 {
		if !isScript {
			script = "git " + script
		}
		sc.addRun(run{script: setting.with(script + ` "$@"`), args: sc.args[i:], at: nowhere, dialect: posix})
	}
}
