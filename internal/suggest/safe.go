package suggest

import (
	"path"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/internal/handover"
)

// What is known about programs beyond package handover.
const (
	// A rule may name one of these alone.
	simple = "ls cat head tail wc grep cd pwd echo printf true which stat file du df diff cmp tr cut nl tree date" +
		" basename dirname realpath sleep jq pytest mypy ruff black flake8 tsc eslint prettier jest vitest gofmt"

	// What follows one of these is no subcommand, so only a whole command is named.
	operands = "rm rmdir mv cp dd ln tee shred truncate touch mkdir chmod chown chgrp kill pkill killall" +
		" curl wget nc scp rsync tar zip unzip sed find fd rg sort"

	// These take commands on their input, and can start a shell for them.
	interactive = "psql mysql sqlite3 mongosh redis-cli vi vim nvim emacs ed less man gdb lldb tmux screen script sftp ftp telnet"

	// These run a program of the project's, which a rule must name.
	runners = "npm pnpm yarn bun uv poetry pipenv pdm hatch bundle"

	// After one of these subcommands, any code may follow.
	open = "run exec eval x dlx config alias foreach bisect rebase api watch invoke command script cmd"

	// These subcommands only have others below them, among which are such ones.
	groups = "compose container service stack submodule tool package plugin workspace workspaces"

	// The clients of clouds have too many subcommands that run code somewhere to list them.
	// A rule for one must go as far as a verb that only looks.
	clouds = "aws az gcloud gsutil oci doctl ibmcloud aliyun heroku fly flyctl"
	looks  = "list ls get describe show view status logs tail info version"

	// With no operand, any other program may be an interpreter that reads its input.
	complete = "make ninja just rake tox nox gradle gradlew mvn ctest rspec rubocop phpunit pyright" +
		" whoami id uname hostname ps free uptime nproc clear"

	// These subcommands are a shell or an interpreter, whatever follows them.
	prompts = "shell sh ssh debug attach repl console c dbconsole dbshell tinker runner develop session connect"
)

func among(list, word string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return true
		}
	}
	return false
}

// hasPart is among for each part of a subcommand such as "start-session".
func hasPart(list, word string) bool {
	return isSubcommand(word) &&
		slices.ContainsFunc(strings.FieldsFunc(word, func(r rune) bool { return r == '-' || r == ':' }), func(part string) bool { return among(list, part) })
}

// shortest returns how many of the words a prefix must have, or 0 if none is safe.
func shortest(words []string) int {
	program := path.Base(words[0])
	switch {
	case among(simple, program):
		return 1
	case isModuleTool(words):
		return 3
	case among(operands, program), len(words) < 2, !isSubcommand(words[1]):
		return 0
	case len(words) > 2 && isSubcommand(words[2]):
		return 3
	}
	return 2
}

func isModuleTool(words []string) bool {
	return len(words) > 2 && strings.HasPrefix(path.Base(words[0]), "python") && words[1] == "-m" &&
		(among(simple, words[2]) || words[2] == "unittest")
}

func isSubcommand(word string) bool {
	return word != "" && word[0] >= 'a' && !strings.ContainsFunc(word, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != ':'
	})
}

// safe reports whether a rule for n may name words, and with more, all that follows.
func (n *need) safe(words []string, more bool) bool {
	program := path.Base(words[0])
	runsOthers := n.wraps || handover.Open(words[:1])
	switch {
	case handover.Banned(words), handover.Open(words), among(interactive, program):
		return false
	case isModuleTool(words):
		return true
	case runsOthers && !among(runners, program):
		return false
	case runsOthers && len(words) > 2 && words[1] == "run":
		return isSubcommand(words[2]) && !handover.Open(words[2:3]) && !among(operands, words[2])
	}
	return among(simple, program) || saysEnough(words, more) && runsNoCode(words[1:], more || runsOthers)
}

// saysEnough reports whether words go far enough to tell what their program is to do.
func saysEnough(words []string, more bool) bool {
	program, args := path.Base(words[0]), words[1:]
	switch {
	case len(args) == 1 && among("--version --help", args[0]):
		return true
	case !slices.ContainsFunc(args, func(word string) bool { return !strings.HasPrefix(word, "-") }):
		return among(complete, program) || strings.HasPrefix(words[0], "./")
	case among(clouds, program):
		lead := slices.IndexFunc(args, func(word string) bool { return !isSubcommand(word) })
		if lead >= 0 {
			args = args[:lead]
		}
		return slices.ContainsFunc(args, func(word string) bool { return hasPart(looks, word) })
	}
	return !more || !among(groups, args[0]) || len(args) > 1 && isSubcommand(args[1])
}

// runsNoCode reports whether no subcommand among args hands over a shell, or, where
// more may follow, takes code.
func runsNoCode(args []string, more bool) bool {
	more = more || slices.ContainsFunc(args, func(word string) bool { return among("-i -it -ti --interactive", word) })
	for i, word := range args {
		namesProgram := isSubcommand(word) && handover.Open([]string{word}) && (i > 0 || word != "env") // as in "go env"
		if namesProgram || hasPart(prompts, word) && i < 2 || hasPart(open, word) && more {
			return false
		}
	}
	return true
}

// safeTool reports whether the name of a tool does not say that it runs code.
func safeTool(name string) bool {
	name = strings.ToLower(name)
	return !slices.ContainsFunc(strings.Fields("exec shell bash eval command terminal script repl python run code monitor process"),
		func(word string) bool { return strings.Contains(strings.ReplaceAll(name, "reply", ""), word) })
}
