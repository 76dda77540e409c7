// Package shell reads a command, and the scripts inside it, without running
// anything.
//
// One principle guides it: a restriction applies to everything the script may
// run, and an allow applies only to what the script is proven to run. So a [Reader]
// finds every command that it can, in every reading, and says apart from that
// what keeps each command from being proven.
//
// A script is followed as a shell would run it, but over what is known instead
// of over values: a word may be only a pattern, and a command may be in one of
// several directories. What programs do with their arguments is data, in the
// files named table_*.go; table.go has the notation.
package shell

import "github.com/wasmapprove/wasmapprove/abi"

// Version rises with each release that reads some script differently.
const Version = 1

// A Script is all that is known about one command and what it runs.
type Script struct {
	// Parts has the command itself, then the commands that it runs, each after
	// its parent and its substitutions, and otherwise in source order. The body of
	// a loop or a function is here once for each way in which it may run.
	Parts []Part

	// Readings has the readings of all parts, in the order of the parts.
	Readings []abi.Reading
}

// A Part is one command.
type Part struct {
	// Parent is the index of the command that runs this one (a shell, a
	// wrapper, xargs, find), or -1. Commands in substitutions, loops and
	// functions belong to the shell that runs them.
	Parent int

	// Text is the command as the script has it.
	Text string

	// Readings is the half-open range of Script.Readings that are this part's.
	// The first is the command as written. Restrictions see them all.
	Readings [2]int

	// ArgvAt and WordsAt are how many of the Argv, and of the Words, of the
	// parent come before this command or its script. An allow for the parent
	// that names more than so many covers this command too. Both are 0 below a
	// runner such as "uv run", which any allow of its own hands over whole, and
	// math.MaxInt if the command is not in the parent's arguments.
	ArgvAt, WordsAt int

	// Unproven says why no allow may cover the command, as in "it writes to a
	// file with >". For a shell it also speaks of the syntax of its script, and
	// then an allow that names the script itself still covers it.
	Unproven string

	// Unreadable says why it is unknown what the command runs, as in "the name
	// of the program is computed". Such a command is never allowed.
	Unreadable string

	// ByName says that the second reading is the command by its base name, with
	// Program set, so that an allow for the name may cover it if a
	// host_executable rule lists the path. InSystemDir says that it may also do
	// so if there is no such rule. An allow sees no other reading but the first.
	ByName, InSystemDir bool

	// Transparent says that the command changes nothing (timeout, bash -c), so
	// it is allowed if it runs other commands and all of them are.
	Transparent bool

	// Unknown says that the command has a word, an assignment or a redirect
	// whose value is not known, so that it may not leave the sandbox.
	Unknown bool

	// Lent says that the part is no command, but a file that the sandbox is to
	// open to one. Restrictions see it, and it needs no allow.
	Lent bool

	// ForcedRm says that the command is rm with a force option.
	ForcedRm bool
}
