// Package ruleset holds rules as plain data: what package rules makes of
// Starlark source, and what is compiled into a module. It does not link
// Starlark, so a host can make rules of its own at little cost.
package ruleset

import "github.com/wasmapprove/wasmapprove/abi"

// A Rule is one call of a builtin. The compiler fills in When and Length, and
// of several host executables with one name it keeps the last.
type Rule struct {
	abi.Rule

	// Condition is nil for Codex's three kinds of rule, which have a Pattern.
	Condition *Condition
}

// An Op is a kind of condition, named as in the rules language.
type Op string

// The kinds of condition, each with the fields of [Condition] that it uses.
const (
	AllOf     Op = "all_of"     // Of; true if it is empty
	AnyOf     Op = "any_of"     // Of
	Not       Op = "not_"       // Of, one
	PipedFrom Op = "piped_from" // Of, one: it holds for a command whose output reaches this one

	Command  Op = "command"    // Words lead the program, subcommands and operands; Of has the five below
	Flag     Op = "flag"       // Globs: the command has such an option
	OnlyFlag Op = "only_flags" // Globs: the command has no other option
	Operands Op = "operands"   // Globs or Regex: the words after those of Command
	AtMost   Op = "at_most"    // Count: so many words, at most, follow those of Command
	Text     Op = "text"       // Regex: an argument, or standard input

	Argv   Op = "argv"   // Words: the command as written, whole or with More after them
	Option Op = "option" // Words[0] has the option's spellings; Globs or Regex: its values

	Reads   Op = "reads"   // Globs, Except: paths
	Lists   Op = "lists"   // likewise
	Writes  Op = "writes"  // likewise; to delete is to write, too
	Deletes Op = "deletes" // likewise
	Touches Op = "touches" // likewise: any of the four
	Cwd     Op = "cwd"     // likewise: where the command runs

	Host  Op = "host"  // Globs or Regex
	Tool  Op = "tool"  // Globs or Regex
	Field Op = "field" // Path; Globs, Regex, Equals, or none of them to ask if it is there
)

// A Condition says when a rule applies.
//
// Many conditions look at a list: operands, values, files, hosts, the elements
// of a JSON array. Each is read in the safe direction. Where holding makes the
// policy stricter, one item that fits is enough. Where it makes the policy
// looser (in an allow or an exemption, or under a Not in a restriction), there
// must be at least one item and all must fit. Flag and Text always mean "some".
type Condition struct {
	Op Op
	Of []*Condition

	// Words has the literal alternatives at each position.
	Words [][]string

	// Globs has *, ?, [a-z], [!a-z] and backslash escapes, and no braces.
	//
	// A glob for a path is clean and starts with "/", "~/" (home) or "./" (the
	// workspace), or is "~" or "."; there * stays within a segment, and a segment
	// ** stands for any number of them, none included. No Globs means any path.
	Globs  []string
	Except []string

	// Regex is in RE2 syntax, and may match anywhere unless it is anchored.
	Regex string

	// Path leads from the action's JSON to a value. An array on the way stands
	// for each of its elements, unless the next key is an index.
	Path []string

	// Equals has the values that a field may have, each as JSON: a string, a
	// number, true, false or null.
	Equals []string

	Count int
	More  bool
}
