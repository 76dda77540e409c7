package appserver

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/shell"
)

// The requests of App Server v2.
const (
	askCommand     = "item/commandExecution/requestApproval"
	askFileChange  = "item/fileChange/requestApproval"
	askPermissions = "item/permissions/requestApproval"
	askElicitation = "mcpServer/elicitation/request"
)

// review is the session's user: it puts r to the client.
func (t *thread) review(ctx context.Context, r approval.Request) (approval.ReviewDecision, error) {
	var params object
	method, read := askCommand, readCommandDecision
	switch r.Action.Kind {
	case abi.ApplyPatch:
		method, params, read = askFileChange, itemParams(&r), readPlainDecision
	case abi.RequestPermissions:
		method, params, read = askPermissions, permissionsParams(&r), readGrant
	case abi.MCPToolCall:
		method, params, read = askElicitation, toolParams(&r), readToolDecision
	default:
		params = commandParams(&r)
	}
	params["threadId"], params["turnId"], params["wasmapprove"] = t.id, r.TurnID, extras(&r)
	answer, err := t.client.call(ctx, method, params)
	if err != nil {
		return approval.ReviewDecision{}, err
	}
	return read(answer)
}

// extras returns what v2 has no field for.
func extras(r *approval.Request) object {
	o := object{"itemId": r.CallID, "unsandboxed": r.Unsandboxed, "coversRetry": r.CoversRetry, "retry": r.RetryReason != ""}
	if r.Files != nil {
		o["files"] = r.Files
	}
	return o
}

// reason is all that a client which knows only v2 will show, so it must say when
// an approval lifts the sandbox. The reason of an ordinary retry does.
func reason(r *approval.Request) string {
	var note string
	switch {
	case r.CoversRetry:
		note = "If the sandbox stops it, approving also lets it run again with no sandbox."
	case r.Unsandboxed && r.Context.Sandbox.Restricted() && (r.RetryReason == "" || r.Network != nil):
		note = "Approving lets it run with no sandbox."
	}
	return strings.TrimSpace(r.Why() + "\n" + note)
}

func itemParams(r *approval.Request) object {
	o := object{"itemId": r.CallID, "startedAtMs": r.StartedAt.UnixMilli()}
	with(o, "reason", reason(r))
	return o
}

// commandParams is also for network access and, as v2 has nothing closer, for
// reading files.
func commandParams(r *approval.Request) object {
	a, o := &r.Action, itemParams(r)
	o["kind"], o["environmentId"] = "command", cmp.Or(a.EnvironmentID, "local")
	with(o, "approvalId", r.ApprovalID)
	switch a.Kind {
	case abi.NetworkAccess:
	case abi.ReadFile:
		o["command"], o["cwd"], o["commandActions"] = "read_file "+shell.Join(a.Files), a.Cwd, readActions(a.Files)
	default:
		command := shell.Join(r.Command())
		o["command"], o["cwd"], o["commandActions"] = command, a.Cwd, []object{{"type": "unknown", "command": command}}
	}
	if r.Network != nil {
		o["networkApprovalContext"] = object{"host": r.Network.Host, "protocol": v2Protocol(r.Network.Protocol)}
		o["proposedNetworkPolicyAmendments"] = r.NetworkAmendments
	}
	if a.AdditionalPermissions != nil {
		o["additionalPermissions"] = profileOf(a.AdditionalPermissions)
	}
	if r.Prefix != nil {
		o["proposedExecpolicyAmendment"] = r.Prefix
	}
	var offer []any
	for _, d := range r.Decisions() {
		offer = append(offer, v2Decision(d))
	}
	o["availableDecisions"] = offer
	return o
}

// There may be a million of a readAction or of a shownArgument, so they are no objects.
type (
	readAction struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Name    string `json:"name"`
		Path    string `json:"path"`
	}
	shownArgument struct {
		Name        string  `json:"name"`
		DisplayName string  `json:"display_name"`
		Value       rawJSON `json:"value"`
	}
)

func readActions(files []string) []readAction {
	actions := make([]readAction, len(files))
	for i, file := range files {
		actions[i] = readAction{"read", shell.Join([]string{"read_file", file}), path.Base(file), file}
	}
	return actions
}

func permissionsParams(r *approval.Request) object {
	a, o := &r.Action, itemParams(r)
	o["environmentId"], o["cwd"], o["permissions"] = cmp.Or(a.EnvironmentID, "local"), a.Cwd, profileOf(a.Permissions)
	return o
}

// toolParams asks about a tool as Codex does: with a form that has no fields.
func toolParams(r *approval.Request) object {
	a := &r.Action
	shown := []shownArgument{}
	if arguments := gjson.ParseBytes(a.Arguments); arguments.IsObject() {
		for name, value := range arguments.ForEach {
			shown = append(shown, shownArgument{name.Str, name.Str, rawJSON(value.Raw)})
		}
	}
	meta := object{"codex_approval_kind": "mcp_tool_call", "tool_name": a.Tool, "tool_params": a.Arguments, "tool_params_display": shown}
	if r.Remember {
		meta["persist"] = []string{"session", "always"}
	}
	return object{
		"serverName": a.Server, "mode": "form", "_meta": meta,
		"message":         cmp.Or(r.Why(), `Allow the tool "`+a.ToolName()+`"?`),
		"requestedSchema": object{"type": "object", "properties": object{}},
	}
}

// profileOf returns p in the spelling of v2.
func profileOf(p *abi.Permissions) object {
	return object{"network": p.Network, "fileSystem": p.FileSystem}
}

// v2Protocol returns a session's name for a protocol in the spelling of v2.
func v2Protocol(name string) string {
	return strings.NewReplacer("_tcp", "Tcp", "_udp", "Udp").Replace(name)
}
