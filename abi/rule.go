package abi

import "strconv"

// A RuleKind is the builtin that made a rule.
type RuleKind string

// The kinds of rule. The first three are Codex's.
const (
	PrefixRule     RuleKind = "prefix_rule"
	NetworkRule    RuleKind = "network_rule"
	HostExecutable RuleKind = "host_executable"
	ConditionRule  RuleKind = "rule"
	Exemption      RuleKind = "exempt"
	Hook           RuleKind = "hook"
)

// An Event is the moment at which a hook runs.
type Event string

// The events.
const (
	PermissionRequest Event = "permission_request" // approval is needed
	PreToolUse        Event = "pre_tool_use"       // any action; the hook can only deny
)

// A Rule is what a module says about one of its rules.
type Rule struct {
	Kind RuleKind `json:"kind"`

	// ID is the id of a rule, the id that an exemption lifts, the name of a
	// hook, or the name of a host executable.
	ID string `json:"id,omitempty"`

	// Decision is Allow or Forbidden for a declarative hook. It is Unmatched
	// for a hook with a module, an exemption and a host executable.
	Decision      Decision `json:"decision,omitempty"`
	Justification string   `json:"justification,omitempty"`
	BypassSandbox bool     `json:"bypass_sandbox,omitempty"`
	Event         Event    `json:"event,omitempty"`

	// Pattern has the alternatives at each position of a prefix rule. A network
	// rule has its host there and a host executable its paths, at one position.
	Pattern [][]string `json:"pattern,omitempty"`

	// When is the condition of any other kind of rule, as source text.
	When string `json:"when,omitempty"`

	// Length is how many leading words of a command the rule is sure to name.
	Length int `json:"length,omitempty"`

	File string `json:"file"`
	Line int    `json:"line"`
}

// Source returns where r is written, as file:line. For a rule that is in no file
// it returns "built-in".
func (r *Rule) Source() string {
	if r.File == "" && r.Line == 0 {
		return "built-in"
	}
	return r.File + ":" + strconv.Itoa(r.Line)
}

// Name returns the id of r, or its source if it has none.
func (r *Rule) Name() string {
	if r.ID != "" {
		return r.ID
	}
	return r.Source()
}

// Traits is what a host must know of a rule module before it calls it.
type Traits struct {
	// RestrictsCommands says that some restriction may apply to a command, so
	// that a script that cannot be read must ask.
	RestrictsCommands bool `json:"restricts_commands,omitempty"`

	// NamesScripts says that some rule has -c or -lc as its second word, and so
	// may be about the shell that carries a script.
	NamesScripts bool `json:"names_scripts,omitempty"`

	// ReadsFields says that the module needs [Facts.Action].
	ReadsFields bool `json:"reads_fields,omitempty"`
}
