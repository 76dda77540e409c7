package policy

import (
	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
)

// A Level is the standing of a layer.
type Level uint8

// The levels. An exemption lifts the rules of its own level, and Builtin ones.
const (
	User    Level = iota // also what a session's amendments are
	Managed              // no other level loosens it or answers its prompts
	Project
	Builtin // the embedded packs, as part of the user's layer
)

// A Layer is one bundle of a policy.
type Layer struct {
	Name   string // for messages
	Level  Level
	Bundle *bundle.Bundle
}

// A Verdict is what the rules say about an action. The zero value allows
// nothing.
type Verdict struct {
	// Decision is the strictest restriction that applies. Without one it is
	// Allow if every part is allowed, and otherwise Unmatched.
	Decision abi.Decision

	// BypassSandbox says that every part is allowed by a rule that lifts the
	// sandbox, and that no part has an unknown word.
	BypassSandbox bool

	// Matches has the rules that apply, by part and then in source order.
	Matches []Match

	// Exempted has the restrictions that would apply but for an exemption.
	Exempted []Match

	// Parts has each command of a script and each file of a patch or a permission,
	// or else the action as its one part.
	Parts []Part

	// Hooks has the hooks that apply, by layer and then in source order: an
	// allow if it holds for every part, any other if it holds or may hold for one.
	Hooks []Match

	// Facts is what the modules were told, less the action's JSON.
	Facts abi.Facts
}

// A Match is a rule that applies to a part of an action.
type Match struct {
	// Rule is shared and must not be changed. For what cannot be read it is a
	// rule of the policy's own, with the id [Unreadable].
	Rule *abi.Rule

	// Decision is the rule's, or Prompt if the match is Doubtful.
	Decision abi.Decision

	// Doubtful says that an unknown word stands where the rule is decided.
	Doubtful bool

	// Command is the reading that matched; for a prefix rule, the matched
	// prefix. It is empty if the part is no command, and must not be changed.
	Command []string

	Part  int // index in Verdict.Parts
	Layer *Layer

	order uint64 // of the layer, then of the rule
}

// Unreadable is the id of the rule that asks about what cannot be read.
const Unreadable = "shell.unreadable"

// A Part is one command or one file of an action.
type Part struct {
	// Parent is the index of the command that runs this one, or -1.
	Parent int

	// Text is the command as the script has it, or the file, host or tool.
	Text string

	// Reading is the part as written.
	Reading *abi.Reading

	// Decision is for the part and all that it runs.
	Decision abi.Decision

	// Note says why an allow that matched did not apply, or why none could.
	Note string

	// Transparent says that the command only runs others, as "bash -c" does.
	Transparent bool

	// Segment says that the part is a command in its own right, for which to write
	// an allow: only transparent commands stand above it, and it is not one that
	// runs others.
	Segment bool

	// Unknown says that the command has a word whose value is not known, so that
	// no rule can let it leave the sandbox.
	Unknown bool

	// Amendable says that a prefix rule of all the part's words would allow it.
	Amendable bool

	// Dangerous says that the part is, or runs, a forced rm that no rule covers.
	Dangerous bool
}
