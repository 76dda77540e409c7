package approval

import (
	"encoding/json"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/patch"
	"github.com/wasmapprove/wasmapprove/internal/shell"
)

// An event is one of Codex's request events. Its type says which keys it has.
type event struct {
	Type          string `json:"type"`
	Kind          string `json:"kind,omitempty"`
	CallID        string `json:"call_id,omitempty"`
	ApprovalID    string `json:"approval_id,omitempty"`
	TurnID        string `json:"turn_id"`
	EnvironmentID string `json:"environmentId,omitempty"`
	StartedAt     *int64 `json:"started_at_ms,omitempty"`
	Cwd           string `json:"cwd,omitempty"`
	Reason        string `json:"reason,omitempty"`

	Command               []string            `json:"command,omitempty"`
	Network               *NetworkContext     `json:"network_approval_context,omitempty"`
	Prefix                []string            `json:"proposed_execpolicy_amendment,omitempty"`
	NetworkAmendments     []NetworkAmendment  `json:"proposed_network_policy_amendments,omitempty"`
	AdditionalPermissions *abi.Permissions    `json:"additional_permissions,omitempty"`
	Decisions             []ReviewDecision    `json:"available_decisions,omitempty"`
	Parsed                []map[string]string `json:"parsed_cmd,omitempty"`

	Changes     map[string]*fileChange `json:"changes,omitempty"`
	Files       []string               `json:"files,omitempty"`
	Permissions *abi.Permissions       `json:"permissions,omitempty"`

	Server      string       `json:"server_name,omitempty"`
	ID          string       `json:"id,omitempty"`
	Elicitation *Elicitation `json:"request,omitempty"`

	Unsandboxed bool `json:"runs_unsandboxed,omitempty"`
	CoversRetry bool `json:"covers_unsandboxed_retry,omitempty"`
}

// MarshalJSON returns r as the event with which Codex asks: exec_approval_request,
// apply_patch_approval_request, elicitation_request or request_permissions. The
// keys runs_unsandboxed and covers_unsandboxed_retry, and the type
// read_file_approval_request, are added.
func (r Request) MarshalJSON() ([]byte, error) {
	var started int64
	if !r.StartedAt.IsZero() {
		started = r.StartedAt.UnixMilli()
	}
	a := &r.Action
	e := event{CallID: r.CallID, TurnID: r.TurnID, StartedAt: &started, Reason: r.Why(), Unsandboxed: r.Unsandboxed, CoversRetry: r.CoversRetry}
	switch a.Kind {
	case abi.ApplyPatch:
		e.Type, e.Changes = "apply_patch_approval_request", fileChanges(a)
	case abi.ReadFile:
		e.Type, e.Files = "read_file_approval_request", inDirAll(a.Cwd, a.Files)
	case abi.RequestPermissions:
		e.Type, e.EnvironmentID, e.Cwd, e.Permissions = "request_permissions", environmentOf(a), a.Cwd, a.Permissions
	case abi.MCPToolCall:
		form, err := r.toolForm()
		if err != nil {
			return nil, err
		}
		e = event{Type: "elicitation_request", TurnID: r.TurnID, Server: a.Server, ID: "mcp_tool_call_approval_" + r.CallID, Elicitation: form}
	default:
		e.Type, e.Kind, e.ApprovalID, e.EnvironmentID = "exec_approval_request", "command", r.ApprovalID, environmentOf(a)
		e.Command, e.Cwd, e.AdditionalPermissions = r.Command(), a.Cwd, a.AdditionalPermissions
		e.Network, e.NetworkAmendments, e.Prefix, e.Decisions = r.Network, r.NetworkAmendments, r.Prefix, r.Decisions()
		e.Parsed = []map[string]string{{"type": "unknown", "cmd": shell.Join(e.Command)}}
	}
	return json.Marshal(e)
}

// toolForm returns the empty form by which a user approves an MCP tool.
func (r *Request) toolForm() (*Elicitation, error) {
	_, arguments := hookPayload(&r.Action, nil)
	meta := map[string]any{"codex_approval_kind": "mcp_tool_call", "tool_params": json.RawMessage(arguments)}
	if r.Remember {
		meta["persist"] = []string{"session", "always"}
	}
	data, err := json.Marshal(meta)
	return &Elicitation{Mode: "form", Meta: data, Message: r.Why(), Schema: json.RawMessage(`{"type":"object","properties":{}}`)}, err
}

// A fileChange is what a patch does to one file.
type fileChange struct {
	kind     string // add, delete or update
	movePath *string
	body     []byte
}

func (c *fileChange) MarshalJSON() ([]byte, error) {
	if c.kind == "update" {
		return json.Marshal(map[string]any{"type": c.kind, "unified_diff": string(c.body), "move_path": c.movePath})
	}
	return json.Marshal(map[string]string{"type": c.kind, "content": string(c.body)})
}

// fileChanges cuts a patch into the text for each file, to be shown. What a
// deleted file holds is not known.
func fileChanges(a *abi.Action) map[string]*fileChange {
	changes := map[string]*fileChange{}
	for _, file := range a.Files {
		changes[shell.InDir(a.Cwd, file)] = &fileChange{kind: "update"}
	}
	current := new(fileChange)
	for line := range strings.Lines(a.Patch) {
		verb, name, isHeader := patch.Header(line)
		switch {
		case !isHeader && current.kind == "add":
			current.body = append(current.body, strings.TrimPrefix(line, "+")...)
		case !isHeader:
			current.body = append(current.body, line...)
		case verb == "Move to":
			current.movePath = new(shell.InDir(a.Cwd, name))
		case verb == "Add File", verb == "Delete File", verb == "Update File":
			current = &fileChange{kind: strings.ToLower(strings.TrimSuffix(verb, " File"))}
			changes[shell.InDir(a.Cwd, name)] = current
		}
	}
	return changes
}
