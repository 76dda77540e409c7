package approval

import (
	"strconv"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A Requirement says what must happen before an action is carried out. The zero
// value forbids it.
type Requirement struct {
	Type RequirementType `json:"type"`

	// Reason says why the action is forbidden or needs approval. It is empty for
	// a command that asks only because of the mode or the sandbox.
	Reason string `json:"reason,omitempty"`

	// BypassSandbox says that rules let the action run without the sandbox.
	BypassSandbox bool `json:"bypass_sandbox,omitempty"`

	// Escalates says that to approve the action is to widen or lift the sandbox.
	Escalates bool `json:"escalates,omitempty"`

	// Prefix is the proposed amendment: a prefix that the user may choose to
	// allow from now on.
	Prefix []string `json:"proposed_execpolicy_amendment,omitempty"`
}

// A RequirementType is one of the three things that an action may require.
type RequirementType uint8

// The types of requirement.
const (
	Forbidden RequirementType = iota
	NeedsApproval
	Skip
)

var requirementNames = [...]string{"forbidden", "needs_approval", "skip"}

func (t RequirementType) String() string { return nameOf(requirementNames[:], t) }

// MarshalText implements [encoding.TextMarshaler].
func (t RequirementType) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *RequirementType) UnmarshalText(text []byte) error {
	i, err := lookup("requirement", requirementNames[:], string(text))
	*t = RequirementType(i)
	return err
}

// Require adds the mode, the sandbox and the fallback for what no rule speaks
// of to the verdict v on the action a. It depends on nothing else.
func Require(a *abi.Action, c *Context, v *policy.Verdict) Requirement {
	if v.Decision == abi.Forbidden {
		return forbid(forbiddenReason(a, v))
	}
	switch a.Kind {
	case abi.ExecCommand, abi.Execve:
		return requireCommand(a, c, v)
	case abi.ApplyPatch:
		return requirePatch(a, c, v)
	case abi.ReadFile:
		return requireOrdinary(a, c.Mode, v)
	case abi.MCPToolCall:
		return requireTool(a, c, v)
	case abi.NetworkAccess:
		return requireNetwork(a, c, v)
	case abi.RequestPermissions:
		return requirePermissions(a, c, v)
	}
	return forbid("unknown kind of action " + strconv.Quote(string(a.Kind)))
}

func forbid(reason string) Requirement { return Requirement{Type: Forbidden, Reason: reason} }

// ask returns a prompt of class s, or its refusal if the mode rules it out.
func ask(m Mode, s Switch, reason string, escalates bool) Requirement {
	switch {
	case m.Allows(s):
		return Requirement{Type: NeedsApproval, Reason: reason, Escalates: escalates}
	case m == Never:
		return forbid("approval required by policy, but AskForApproval is set to Never")
	case s == AskRules:
		return forbid("approval required by policy rule, but AskForApproval::Granular.rules is false")
	}
	return forbid("approval required by policy, but AskForApproval::Granular." + s.String() + " is false")
}

// askByRule returns the prompt that a rule of v calls for.
func askByRule(a *abi.Action, m Mode, v *policy.Verdict, escalates bool) Requirement {
	return ask(m, AskRules, promptReason(a, v), escalates)
}

// requireOrdinary is for an action that the sandbox lets through.
func requireOrdinary(a *abi.Action, m Mode, v *policy.Verdict) Requirement {
	switch {
	case v.Decision == abi.Prompt:
		return askByRule(a, m, v, false)
	case v.Decision == abi.Unmatched && m == Untrusted:
		return Requirement{Type: NeedsApproval, Reason: "no rule allows " + subject(a, v, nil)}
	}
	return Requirement{Type: Skip}
}
