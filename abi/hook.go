package abi

import "encoding/json"

// A HookInput is what a hook is asked.
type HookInput struct {
	Event Event `json:"event"`

	// RunID is the id of the action. A retry has the same with ":retry" added.
	RunID string `json:"run_id"`

	// ToolName and ToolInput are the action in the form that Codex gives its
	// hooks: "Bash" and {"command":"git push"}, say.
	ToolName  string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`

	Cwd string `json:"cwd,omitempty"`

	// Escalated says that approval would give the action more than the sandbox
	// does: it is an escalation, or a retry without the sandbox.
	Escalated bool `json:"escalated,omitempty"`

	// Facts is what the rules were told, so that no hook parses shell again.
	Facts Facts `json:"facts"`
}

// AppendJSON appends in to dst as JSON.
func (in *HookInput) AppendJSON(dst []byte) []byte {
	dst = AppendString(append(dst, `{"event":`...), string(in.Event))
	dst = AppendString(append(dst, `,"run_id":`...), in.RunID)
	dst = AppendString(append(dst, `,"tool_name":`...), in.ToolName)
	dst = append(dst, `,"tool_input":`...)
	if dst = append(dst, in.ToolInput...); len(in.ToolInput) == 0 {
		dst = append(dst, "{}"...)
	}
	if in.Cwd != "" {
		dst = AppendString(append(dst, `,"cwd":`...), in.Cwd)
	}
	if in.Escalated {
		dst = append(dst, `,"escalated":true`...)
	}
	return append(in.Facts.AppendJSON(append(dst, `,"facts":`...)), '}')
}

// A HookDecision is a hook's opinion. The empty value is none.
type HookDecision string

// The opinions that a hook may have.
const (
	HookAllow HookDecision = "allow"
	HookDeny  HookDecision = "deny"
)

// A HookOutput is what a hook answers. The zero value is no opinion.
type HookOutput struct {
	Decision HookDecision `json:"decision,omitempty"`

	// Message tells the agent why it is denied.
	Message string `json:"message,omitempty"`
}
