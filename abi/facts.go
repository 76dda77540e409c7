package abi

import "encoding/json"

// Limits on the facts of one action. A megabyte of one-letter commands is within them.
const (
	MaxReadings = 600_000
	MaxWords    = 600_000 // of one command
)

// Facts is what a rule module is told about an action.
type Facts struct {
	Tool      string    `json:"tool"`
	Home      string    `json:"home,omitempty"`
	Workspace string    `json:"workspace,omitempty"`
	Readings  []Reading `json:"readings"`

	// Action is the action's own JSON, for conditions on its fields.
	Action json.RawMessage `json:"action,omitempty"`
}

// A Reading is one way to understand one part of an action: a command as it is
// written, the same command by its base name, a file of a patch. Every rule is
// tried on every reading.
type Reading struct {
	// Argv is the command, unquoted. It is empty if the part is no command.
	Argv []Word `json:"argv,omitempty"`

	// Program is the absolute path that Argv[0] is the base name of, if the
	// command was written with one.
	Program string `json:"program,omitempty"`

	// Words is Argv without options and their values: the program, its
	// subcommands, its operands.
	Words []Word `json:"words,omitempty"`

	// Lead counts the Words that have only harmless options before them. It is
	// 2 for "git --no-pager log" and 1 for "git -c core.pager=x log".
	Lead int `json:"lead,omitempty"`

	// Flags has each option on its own, with abbreviations spelled out: "-rf"
	// gives "-r" and "-f". An option with a value is here twice, as "-m" and as
	// "-m=text". So is an unknown word that could be an option, once. Synonyms
	// has their other spellings in the same form: "-R", "--recursive", "--force".
	Flags    []Word `json:"flags,omitempty"`
	Synonyms []Word `json:"synonyms,omitempty"`

	// Stdin is the known text that the command reads from a here-document, a
	// here-string or a pipe.
	Stdin string `json:"stdin,omitempty"`

	// Piped is the half-open range of Facts.Readings whose output reaches this
	// command, through a pipe or a substitution.
	Piped [2]int `json:"piped,omitzero"`

	// The files, by clean absolute path. Dir is where a command runs. Lists are
	// files of which only names and metadata are read.
	Dir     Word   `json:"dir,omitzero"`
	Reads   []Word `json:"reads,omitempty"`
	Lists   []Word `json:"lists,omitempty"`
	Writes  []Word `json:"writes,omitempty"`
	Deletes []Word `json:"deletes,omitempty"`

	// Hosts are in lower case, with no port and no final dot.
	Hosts []Word `json:"hosts,omitempty"`
}

// A Word is text that is known, or else known only to fit a glob. In JSON it is
// a string, or {"glob": text}.
//
// A glob has *, ?, [a-z] and backslash escapes. "src/*.go" is one, and so is
// what is known of "v$N": "v*". In a path, * stays within a segment and skips
// a leading dot, as in a shell, and a segment ** stands for an unknown stretch:
// "$DIR/.env" is "/**/.env".
type Word struct {
	Text string
	Glob bool
}

// A Truth says how far a condition holds. All of several is their min, any of
// several is their max, and the opposite of t is Yes-t.
type Truth uint8

// The degrees of truth. Only Yes counts for an allow.
const (
	No     Truth = iota
	Maybe        // an unknown word could make it hold: a restriction keeps allows away
	Likely       // an unknown word stands where it is decided: a restriction asks
	Yes
)

// A Hit says that a rule holds, or may hold, for a reading.
type Hit struct {
	Reading int
	Rule    Handle
	Truth   Truth
}

// A Handle names a rule within its module. Handles rise in the order of the
// sources, and none is zero.
type Handle uint32
