package approval

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

func requireTool(a *abi.Action, c *Context, v *policy.Verdict) Requirement {
	mode, _, err := routing(a, c)
	switch {
	case err != nil:
		return forbid(err.Error())
	case v.Decision != abi.Unmatched, a.Server == "":
		return requireOrdinary(a, mode, v)
	case !toolAsks(toolMode(a, c), a.Annotations), mode == Never && !c.Sandbox.Restricted():
		return Requirement{Type: Skip}
	case mode == Never:
		return forbid("MCP tool call requires approval, but approval policy is never")
	}
	return Requirement{Type: NeedsApproval, Reason: "Allow the " + a.Server + ` MCP server to run tool "` + a.Tool + `"?`}
}

// routing returns the mode and the route for a: the context's, unless a is a
// call of an MCP tool and has its own.
func routing(a *abi.Action, c *Context) (Mode, Route, error) {
	mode, route := c.Mode, c.Reviewer
	if a.Kind != abi.MCPToolCall {
		return mode, route, nil
	}
	if err := mode.UnmarshalJSON(a.ApprovalPolicy); err != nil {
		return 0, 0, fmt.Errorf("approval_policy: %w", err)
	}
	if a.Reviewer == "" {
		return mode, route, nil
	}
	route, err := parseRoute(a.Reviewer)
	return mode, route, err
}

func toolMode(a *abi.Action, c *Context) ToolMode {
	if m, ok := c.ToolModes[a.Server+"/"+a.Tool]; ok {
		return m
	}
	return c.ToolModes[a.Server]
}

func toolAsks(m ToolMode, annotations []byte) bool {
	if m == ToolApprove {
		return false
	}
	var readOnly, destructive, openWorld gjson.Type
	gjson.ParseBytes(annotations).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "readOnlyHint", "read_only_hint":
			readOnly = value.Type
		case "destructiveHint", "destructive_hint":
			destructive = value.Type
		case "openWorldHint", "open_world_hint":
			openWorld = value.Type
		}
		return true
	})
	switch {
	case m == ToolWrites:
		return readOnly != gjson.True
	case m != ToolAuto, destructive == gjson.True:
		return true
	}
	return readOnly != gjson.True && (destructive != gjson.False || openWorld != gjson.False)
}
