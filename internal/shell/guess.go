package shell

import "strings"

// guessRuns adds what a program that is not in the table may run, by the habits of
// launchers. Any command may follow --, exec or do. One that starts with a listed
// program may be the value of -c, or come anywhere after a word such as run. One
// that is unmistakable may come anywhere. An allow for the program covers them all.
func (sc *scan) guessRuns() {
	if at := sc.dashes.argv; at > 0 {
		sc.guessCommand(sc.args[at:])
	}
	announced := false
	for i, w := range sc.args {
		rest := sc.args[i+1:]
		switch name, value, valued := strings.Cut(w.text, "="); {
		case w.text == "--":
			return
		case isScriptOption(name) && valued:
			sc.guessScript(w.with(value))
		case len(rest) == 0:
		case isScriptOption(name):
			sc.guessScript(rest[0])
		case announced && isListedProgram(w), i > 0 && isUnmistakable(w, rest[0]):
			sc.guessCommand(sc.args[i:])
			return
		case announced:
		case (w.text == "do" || lastPiece(w.text) == "exec") && !isListedProgram(rest[0]):
			sc.guessCommand(rest)
			sc.guessScript(rest[0])
			announced = true
		default:
			announced = announcesCommand(w.text)
		}
	}
}

func isScriptOption(name string) bool {
	return name == "-c" || name == "--command" || name == "--cmd" || name == "--exec" || name == "--run"
}

// lastPiece returns the exec of dev:exec and of host-exec.
func lastPiece(text string) string {
	return text[max(strings.LastIndexByte(text, ':'), strings.LastIndexByte(text, '-'))+1:]
}

func announcesCommand(text string) bool {
	switch lastPiece(text) {
	case "exec", "run", "do", "launch", "spawn", "record", "wrap":
		return text[0] != '-' // not --dry-run
	}
	return false
}

// isListedProgram reports whether the table has w, and not as a word of the shell's own.
func isListedProgram(w word) bool {
	s := identify(w).spec
	return s != &unlisted && s.program.style&(builtin|sameShell) == 0
}

// isUnmistakable reports whether two words are like "git push" or "sh -c". Those of
// "rm -f" are not: many a program has an rm of its own.
func isUnmistakable(name, next word) bool {
	s := lookup(name.text[strings.LastIndexByte(name.text, '/')+1:])
	return s != nil && (s.subs[next.text] != nil || s.kind == interpreter && hasLetter([]word{next}, "c"))
}

// guessCommand adds words that may be a command, unless they start like a file or an option.
func (sc *scan) guessCommand(words []word) {
	if len(words) == 0 || words[0].glob || strings.HasPrefix(words[0].text, "-") {
		return
	}
	if !looksLikePath(words[0]) || identify(words[0]).spec != &unlisted {
		sc.addRun(run{words: words, keepsIO: true})
	}
}

// guessScript adds a word that may be a script, if it starts with a listed program.
func (sc *scan) guessScript(script word) {
	if name, _, ok := strings.Cut(script.text, " "); ok && isListedProgram(script.with(name)) {
		sc.addRun(run{script: script, dialect: posix})
	}
}
