package abi

import "encoding/json"

// An ActionKind says what an agent wants to do.
type ActionKind string

// The kinds of action.
const (
	ExecCommand        ActionKind = "exec_command"
	Execve             ActionKind = "execve"
	ApplyPatch         ActionKind = "apply_patch"
	ReadFile           ActionKind = "read_file"
	MCPToolCall        ActionKind = "mcp_tool_call"
	NetworkAccess      ActionKind = "network_access"
	RequestPermissions ActionKind = "request_permissions"
)

// An Action is one thing that an agent wants to do. Its Kind says which of the
// other fields apply.
type Action struct {
	Kind          ActionKind `json:"kind"`
	ID            string     `json:"id,omitempty"`
	Cwd           string     `json:"cwd,omitempty"`
	EnvironmentID string     `json:"environment_id,omitempty"`

	// ExecCommand. AdditionalPermissions also applies to Execve.
	Command               []string           `json:"command,omitempty"`
	SandboxPermissions    SandboxPermissions `json:"sandbox_permissions,omitempty"`
	AdditionalPermissions *Permissions       `json:"additional_permissions,omitempty"`
	PrefixRule            []string           `json:"prefix_rule,omitempty"`
	Justification         string             `json:"justification,omitempty"`
	TTY                   bool               `json:"tty,omitempty"`

	// Execve. Argv includes the name that the program is started under.
	Program    string   `json:"program,omitempty"`
	Argv       []string `json:"argv,omitempty"`
	ApprovalID string   `json:"approval_id,omitempty"`

	// ApplyPatch. Files also applies to ReadFile.
	Patch                  string   `json:"patch,omitempty"`
	Files                  []string `json:"files,omitempty"`
	PermissionsPreapproved bool     `json:"permissions_preapproved,omitempty"`

	// MCPToolCall. A tool of the agent's own has no Server.
	Server         string          `json:"server,omitempty"`
	Tool           string          `json:"tool,omitempty"`
	Arguments      json.RawMessage `json:"arguments,omitempty"`
	Annotations    json.RawMessage `json:"annotations,omitempty"`
	ApprovalPolicy json.RawMessage `json:"approval_policy,omitempty"`
	Reviewer       string          `json:"reviewer,omitempty"`

	// NetworkAccess.
	Host     string `json:"host,omitempty"`
	Protocol string `json:"protocol,omitempty"`
	Port     uint16 `json:"port,omitempty"`

	// RequestPermissions.
	Permissions *Permissions `json:"permissions,omitempty"`
	Reason      string       `json:"reason,omitempty"`
}

// ShellTool is the tool name of a command.
const ShellTool = "Bash"

// ToolName returns the name that tool conditions and hook matchers see.
func (a *Action) ToolName() string {
	switch {
	case a.Kind == ExecCommand, a.Kind == Execve:
		return ShellTool
	case a.Kind != MCPToolCall:
		return string(a.Kind)
	case a.Server == "":
		return a.Tool
	}
	return "mcp__" + a.Server + "__" + a.Tool
}

// SandboxPermissions says whether a command asks for more than the sandbox
// gives. The empty value means [UseDefault].
type SandboxPermissions string

// What a command may ask of the sandbox.
const (
	UseDefault                SandboxPermissions = "use_default"
	RequireEscalated          SandboxPermissions = "require_escalated"
	WithAdditionalPermissions SandboxPermissions = "with_additional_permissions"
)

// Permissions widen a sandbox.
type Permissions struct {
	Network    *NetworkPermissions `json:"network"`
	FileSystem *FilePermissions    `json:"file_system"`
}

// NetworkPermissions open the network.
type NetworkPermissions struct {
	Enabled bool `json:"enabled"`
}

// FilePermissions open paths, and all that is below them.
type FilePermissions struct {
	Read  []string `json:"read,omitempty"`
	Write []string `json:"write,omitempty"`
}

// A World is all that a decision may know of the machine. Paths are absolute
// and use forward slashes.
type World struct {
	Home      string
	Workspace string

	// Resolve returns path with its symbolic links followed, or path itself
	// where there are none. If it is nil, links are not followed.
	Resolve func(path string) string
}
