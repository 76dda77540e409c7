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
	open = "run exec eval x dlx config alias foreach bisect rebase api watch"

	// These subcommands are a shell or an interpreter, whatever follows them.
	prompts = "shell sh ssh debug attach repl console c dbconsole dbshell tinker runner develop"
)

func among(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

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
	if among(simple, program) {
		return true
	}
	unbounded := more || runsOthers || slices.ContainsFunc(words, func(word string) bool { return among("-i -it -ti --interactive", word) })
	for i, word := range words[1:] {
		namesProgram := isSubcommand(word) && handover.Open([]string{word}) && (i > 0 || word != "env") // as in "go env"
		if namesProgram || among(prompts, word) && i < 2 || among(open, word) && unbounded {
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
