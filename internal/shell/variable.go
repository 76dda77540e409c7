package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// isHarmlessName is for the variables that may be put in the environment of an
// allowed command: they choose no code to run, no file and no server.
var isHarmlessName = longList(`LANG LANGUAGE LC_* TZ TERM COLUMNS LINES CI NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE COLORTERM
	DEBUG VERBOSE LOG_LEVEL NODE_ENV NODE_NO_WARNINGS NODE_DISABLE_COLORS RUST_BACKTRACE RUST_LOG RUST_TEST_THREADS
	CARGO_TERM_COLOR CARGO_INCREMENTAL CGO_ENABLED GOOS GOARCH GOMAXPROCS GO111MODULE GOTRACEBACK PYTHONUNBUFFERED
	PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONIOENCODING PYTHONUTF8 PYTHONFAULTHANDLER GIT_TERMINAL_PROMPT
	GIT_OPTIONAL_LOCKS GREP_COLOR GREP_COLORS LS_COLORS TIME_STYLE TF_LOG TF_IN_AUTOMATION DO_NOT_TRACK DEBIAN_FRONTEND`)

// commandVariables hold a command that other programs run.
const commandVariables = `*PAGER *EDITOR VISUAL BROWSER *_ASKPASS GIT_SSH GIT_SSH_COMMAND GIT_EXTERNAL_DIFF
	GIT_PROXY_COMMAND RSYNC_RSH PROMPT_COMMAND`

// isWeighty is for those that alter later commands even if the script does not export
// them: the shell uses them itself, or they are often exported already.
var isWeighty = longList(commandVariables + ` *PATH *HOME IFS ENV SHELL* BASH* ZSH* ZDOTDIR PS0 PS1 PS2 PS3 PS4 PROMPT* PWD OLDPWD
	TMPDIR TMPPREFIX GLOBIGNORE EXECIGNORE POSIXLY_CORRECT OPTIND *RANDOM SECONDS LINENO HIST* FUNCNEST UID EUID GID EGID USERNAME
	PPID GROUPS FUNCNAME PIPESTATUS DIRSTACK EPOCH* *NULLCMD ARGV0 STTY _ LD_* DYLD_* XDG_* GIT_* GH_* SSH_* GPG_* LESS* NODE_* NPM_*
	YARN_* PYTHON* PIP_* UV_* CONDA_* VIRTUAL_ENV PERL* RUBY* GEM_* BUNDLE_* CARGO_* RUST* GO* JAVA_* CC CXX AWS_* AZURE_*
	CLOUDSDK_* DOCKER_* KUBE* HELM_* TF_* PG* MYSQL_* DATABASE_URL WASMAPPROVE_* *CONFIG* *_OPTIONS *OPTS *FLAGS *_PROXY *_proxy
	npm_* path cdpath fpath manpath module_path argv options commands functions aliases histchars`)

// secretVariables are those that, by their names, hold a secret.
const secretVariables = "*_KEY *_KEY_* *APIKEY *TOKEN *SECRET* *PASSWORD* *PASSWD* *_PASS *CREDENTIAL* *DATABASE_URL"

// environment is listed by a command whose unknown words may hold such a secret.
const environment = "/proc/self/environ"

// isHarmless reports whether a variable with that value changes nothing that matters.
func isHarmless(name string, value word) bool {
	switch {
	case strings.HasSuffix(name, "PAGER"):
		return value.is("") || value.is("cat")
	case name == "GIT_EDITOR":
		return value.is("true") || value.is(":")
	}
	return isHarmlessName(name)
}

// inherited is a set of the variables whose value is taken for granted until
// the script sets them.
type inherited uint8

const (
	inheritedHome inherited = 1 << iota
	inheritedPWD
	inheritedTmpdir
	inheritedIFS
	inheritedCDPath
)

func inheritedNamed(name string) inherited {
	if i := slices.Index([]string{"HOME", "PWD", "TMPDIR", "IFS", "CDPATH"}, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// variable returns what is known of $name.
func (r *reader) variable(s *state, name string) word {
	if v, ok := s.lookup(name); ok && !r.blind {
		return v
	}
	if isNumber(name) {
		return s.argument(name)
	}
	r.guesses++
	switch which := inheritedNamed(name) &^ r.reassigned; {
	case which == inheritedHome && r.world.Home != "":
		return word{text: r.world.Home}
	case which == inheritedPWD && len(s.dirs) == 1:
		return s.dirs[0]
	case which == inheritedTmpdir:
		return word{text: "/tmp", glob: true, blankless: true}
	case listed("? $ # RANDOM PPID UID", name):
		return number
	case listed(secretVariables, name):
		r.sawSecret = true
	}
	return unknown
}

// argument returns what is known of $1 and its like.
func (s *state) argument(digits string) word {
	n, err := strconv.Atoi(digits)
	if err != nil || s.args == nil {
		return unknown
	}
	for i, arg := range s.args {
		switch {
		case i == n && !arg.split:
			arg.many = false
			return arg
		case arg.many:
			return unknown
		}
	}
	return word{}
}

// set returns the state after the script sets one of the shell's variables.
func (r *reader) set(s *state, name string, value word) *state {
	if !isHarmless(name, value) && isWeighty(name) {
		r.unproven("the script sets " + name)
	}
	if old, known := s.lookup(name); known && old != value && r.spend(len(r.traps)) && strings.Contains(r.traps, name) {
		note(&r.parts[r.owner].Unreadable, "a trap uses "+name+", which changes")
	}
	r.reassigned |= inheritedNamed(name)
	value.many, value.split = false, false
	r.spend(len(s.variables))
	return r.reach(s.bind(name, value))
}

// assigned returns the value that an assignment gives.
func (r *reader) assigned(a *syntax.Assign, s *state, in *input) word {
	if !syntax.ValidName(a.Name.Value) { // as in ./a=[b]
		r.misread("a command is taken for an assignment")
	}
	if a.Index != nil || a.Array != nil {
		r.opaque(a, "an array", s, in)
		return unknown
	}
	value := r.value(a.Value, s, in)
	if a.Append {
		value = joinWords("", r.variable(s, a.Name.Value), value)
		r.spend(len(value.text))
	}
	return value
}

// export gives a command a variable in its environment.
func (c *call) export(name string, value word) {
	c.env = append(c.env, binding{name, value})
	if !isHarmless(name, value) {
		note(&c.unproven, "it sets "+name)
	}
}

// declaration reads export, local, declare and their like.
func (r *reader) declaration(d *syntax.DeclClause, c *call) outcome {
	variant, s := d.Variant.Value, c.state
	c.words, c.declares = []word{{text: variant}}, true
	for _, a := range d.Args {
		if a.Name == nil { // an option, or an assignment that is quoted or computed
			w := r.value(a.Value, c.state, c.in)
			c.words = append(c.words, w)
			r.evaluated(w.text)
			r.unproven("the script has " + variant + " with an option or a computed name")
			r.blind = r.blind || w.glob || !listed("-x -r -g -p -a -A", w.text)
			continue
		}
		name, value := a.Name.Value, r.variable(s, a.Name.Value)
		if a.Naked && a.Index == nil {
			c.words = append(c.words, word{text: name})
		} else {
			if value = r.assigned(a, c.state, c.in); a.Value != nil && slices.ContainsFunc(a.Value.Parts, hasBareBrace) {
				value = unknown // unlike a plain assignment, this one has its braces expanded
			}
			c.words = append(c.words, joinWords("=", word{text: name}, value))
		}
		if variant != "export" {
			r.unproven("the script has " + variant)
		} else if c.export(name, value); c.unproven != "" {
			r.unproven("the script exports " + name)
		}
		s = r.set(s, name, value)
	}
	r.command(c)
	return either(s)
}

func hasBareBrace(part syntax.WordPart) bool {
	lit, ok := part.(*syntax.Lit)
	return ok && strings.Contains(lit.Value, "{")
}
