package shell

import (
	"slices"
	"strings"
)

// isLauncher is for the programs that are known to run another, but not where they take it.
var isLauncher = longList(`abduco annotate-output authbind bsub c8 catatonit choom compute-sanitizer cross-env-shell daemon dbus-launch
	distcc dockerize dtach emconfigure emmake envconsul envuidgid fakechroot firebase foot gamemoderun ghostty gnice gnohup godotenv gopass
	grc gstdbuf icecc intercept-build kcov keep-one-running kitty ksu ktrace landrun lckdo likwid-pin lima logsave mangohud memusage minijail0
	multitime ncu newrelic-admin nq nsjail nsys nvprof nyc opentelemetry-instrument optirun orb pasta pew phase pledge pm2 pm2-runtime primusrun
	qemu-* qrsh qsub rootlesskit run-one run-this-one s6-envdir salloc salt salt-ssh scan-build setlock setuser softlimit start-server-and-test
	systemd-cat systemd-socket-activate taskpolicy terminator timelimit torify truss urxvt vex vglrun wine wine64 with-contenv
	x-terminal-emulator xfce4-terminal zlogin`)

// guessRuns adds what a program that is not in the table may run, by the habits of
// launchers. Any command may follow --, exec or do. One that starts with a listed
// program may be the value of -c, or come anywhere after a launcher or a word such as
// run. One that is unmistakable may come anywhere. An allow for the program covers them all.
func (sc *scan) guessRuns(program string) {
	if at := sc.dashes.argv; at > 0 && at < len(sc.args) {
		sc.guessCommand(sc.args[at:])
		sc.guessScript(sc.args[at])
	}
	launcher := isLauncher(program)
	announced := launcher
	for i, w := range sc.args {
		rest := sc.args[i+1:]
		switch name, value, valued := strings.Cut(w.text, "="); {
		case w.text == "--":
			return
		case isScriptOption(name) && valued:
			sc.guessScript(w.with(value))
		case launcher && strings.Contains(w.text, " "):
			sc.guessScript(w)
		case len(rest) == 0:
		case isScriptOption(name) && !launcher:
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
	if words[0].glob || strings.HasPrefix(words[0].text, "-") {
		return
	}
	if !looksLikePath(words[0]) || identify(words[0]).spec != &unlisted {
		sc.addRun(run{words: words, keepsIO: true})
	}
}

// guessScript adds a word that may be a script, if it starts with a listed program.
func (sc *scan) guessScript(script word) {
	if name, _, ok := strings.Cut(script.text, " "); ok && isListedProgram(script.with(name)) {
		sc.addRun(run{script: script, dialect: posix, guessed: true})
	}
}

// guessedScript reads a word that may as well be prose. So only what can be read of
// it counts, and it has no effect on the rest of the script.
func (r *reader) guessedScript(n *run, part int, c *call, s *state) outcome {
	first, owner, before := len(r.parts), r.parts[part], r.progress
	r.saved, r.awaited = slices.Clone(r.saved), nil
	r.runScript(n, part, c, s, nil)
	before.err, before.work = r.err, r.work
	r.parts[part], r.progress = owner, before
	for i := first; i < len(r.parts); i++ {
		r.parts[i].Unreadable = ""
	}
	return either(s)
}
