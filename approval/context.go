package approval

import (
	"cmp"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/shell"
)

// A Context is what a decision depends on besides the action and the rules.
// The zero value asks about everything; [DefaultContext] has the usual settings.
// Paths are absolute and use forward slashes.
type Context struct {
	Mode    Mode    `json:"approval_policy"`
	Sandbox Sandbox `json:"sandbox"`

	// Workspace is the root of the project. If empty, it is the action's Cwd.
	// The home directory, or one above it, counts as no workspace.
	Workspace string `json:"workspace,omitempty"`
	Home      string `json:"home,omitempty"`

	// Reviewer says who answers prompts.
	Reviewer Route `json:"approvals_reviewer,omitempty"`

	// Strict sends every prompt to the Guardian, and with them the commands and
	// patches that would need no approval.
	Strict bool `json:"strict_auto_review,omitempty"`

	// Permissions is what the sandbox lets through beyond its kind, such as more
	// writable roots. A session adds what it has granted.
	Permissions *abi.Permissions `json:"permissions,omitempty"`

	// KeepSandbox says that the sandbox hides something from commands, so that no
	// rule or approval may lift it.
	KeepSandbox bool `json:"keep_sandbox,omitempty"`

	// SkillRoots are the directories that hold skills. To start a program from
	// one of them asks, under [AskSkills].
	SkillRoots []string `json:"skill_roots,omitempty"`

	// ToolModes says when MCP tools ask. A key is "server/tool", or "server" for
	// the rest of that server's tools.
	ToolModes map[string]ToolMode `json:"mcp_approval_modes,omitempty"`
}

// DefaultContext returns the mode [OnRequest] with the sandbox [WorkspaceWrite].
func DefaultContext() Context { return Context{Mode: OnRequest, Sandbox: WorkspaceWrite} }

// World returns what the rules are told of the machine when they judge a.
func (c *Context) World(a *abi.Action, resolve func(string) string) abi.World {
	return abi.World{Home: c.Home, Workspace: c.workspace(a), Resolve: resolve}
}

func (c *Context) workspace(a *abi.Action) string {
	dir := shell.InDir("", cmp.Or(c.Workspace, a.Cwd))
	if rest, ok := strings.CutPrefix(shell.InDir("", c.Home), dir); ok && (rest == "" || rest[0] == '/') || strings.HasSuffix(dir, "/") {
		return ""
	}
	return dir
}

// A Sandbox is the confinement in which the host carries actions out.
type Sandbox uint8

// The sandboxes.
const (
	ReadOnly       Sandbox = iota
	WorkspaceWrite         // the workspace is writable
	FullAccess             // there is no sandbox
	External               // the host itself is confined, and cannot lift that
)

var sandboxNames = [...]string{"read-only", "workspace-write", "danger-full-access", "external"}

func parseSandbox(text string) (Sandbox, error) {
	i, err := lookup("sandbox", sandboxNames[:], text)
	return Sandbox(i), err
}

// Restricted reports whether the host must confine what it runs.
func (s Sandbox) Restricted() bool { return s != FullAccess && s != External }

func (s Sandbox) String() string { return nameOf(sandboxNames[:], s) }

// MarshalText implements [encoding.TextMarshaler].
func (s Sandbox) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads "read-only", "workspace-write", "danger-full-access" or "external".
func (s *Sandbox) UnmarshalText(text []byte) (err error) {
	*s, err = parseSandbox(string(text))
	return err
}

// A Route says who is meant to answer prompts.
type Route uint8

// The routes.
const (
	ToUser     Route = iota
	AutoReview       // to the Guardian, under OnRequest and granular modes
)

var routeNames = [...]string{"user", "auto_review"}

func parseRoute(text string) (Route, error) {
	if text == "guardian_subagent" {
		return AutoReview, nil
	}
	i, err := lookup("reviewer", routeNames[:], text)
	return Route(i), err
}

func (r Route) String() string { return nameOf(routeNames[:], r) }

// MarshalText implements [encoding.TextMarshaler].
func (r Route) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads "user" or "auto_review" (or its old name, "guardian_subagent").
func (r *Route) UnmarshalText(text []byte) (err error) {
	*r, err = parseRoute(string(text))
	return err
}

// A ToolMode says when an MCP tool that no rule speaks of asks.
type ToolMode uint8

// The modes of a tool.
const (
	ToolAuto    ToolMode = iota // unless its annotations call it harmless; answers can be remembered
	ToolWrites                  // unless it is read-only
	ToolPrompt                  // always
	ToolApprove                 // never
)

var toolModeNames = [...]string{"auto", "writes", "prompt", "approve"}

func (m ToolMode) String() string { return nameOf(toolModeNames[:], m) }

// MarshalText implements [encoding.TextMarshaler].
func (m ToolMode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *ToolMode) UnmarshalText(text []byte) error {
	i, err := lookup("MCP approval mode", toolModeNames[:], string(text))
	*m = ToolMode(i)
	return err
}
