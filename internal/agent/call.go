package agent

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// A Call is one use of a tool, as a hook is told of it.
type Call struct {
	Client Client
	Event  Event

	Session, Turn, ID string // any may be empty
	Cwd               string
	Tool              string // in the client's own words

	// Actions is what the call does. It is empty if there is nothing to decide.
	Actions []abi.Action

	parent     string // the id of the call that this one is a step of
	transcript string
	input      gjson.Result
	named      *abi.Action // the call as a tool with arguments, if Actions says it otherwise
	partial    bool        // Actions is not all that it does, so to allow them is not to allow it
}

// Unread returns a call of which nothing is known yet, so that it can be refused.
func (c Client) Unread() *Call { return &Call{Client: c, Event: c.BeforeUse()} }

// Parse reads the input of a hook. Even with an error, it returns a call that
// can be refused.
func (c Client) Parse(payload []byte) (*Call, error) {
	call := c.Unread()
	if err := call.parse(bytes.TrimPrefix(payload, []byte("\ufeff"))); err != nil {
		return call, fmt.Errorf("malformed hook input: %w", err)
	}
	return call, nil
}

func (c *Call) parse(payload []byte) error {
	if err := abi.CheckJSON(payload); err != nil {
		return err
	}
	var event Event
	var server, tool string
	for key, value := range gjson.ParseBytes(payload).ForEach {
		switch key.Str {
		case "hook_event_name":
			event = Event(value.Str)
		case "session_id":
			c.Session = value.Str
		case "turn_id", "prompt_id":
			c.Turn = value.Str
		case "tool_use_id":
			c.ID = value.Str
		case "parent_tool_use_id":
			c.parent = value.Str
		case "transcript_path":
			c.transcript = value.Str
		case "cwd":
			c.Cwd = value.Str
		case "tool_name":
			c.Tool = value.Str
		case "tool_input":
			c.input = value
		case "mcp_context":
			if c.Client == Gemini { // the others have the server in the tool's name
				server, tool = value.Get("server_name").Str, value.Get("tool_name").Str
			}
		}
	}
	switch {
	case event.idle():
		return nil
	case event == "":
		return errors.New(`want an object with "hook_event_name"`)
	case !c.Client.decides(event):
		return fmt.Errorf("%s has no event %.40q: is the hook set up for the right agent?", c.Client.Title(), event)
	}
	c.Event = event
	return c.describe(server, tool)
}

// describe fills in the actions.
func (c *Call) describe(server, tool string) (err error) {
	switch {
	case c.Tool == "":
		return errors.New(`want a string "tool_name"`)
	case !c.input.Exists():
		return errors.New(`want a "tool_input"`)
	case !filepath.IsAbs(c.Cwd):
		return errors.New(`want an absolute path in "cwd"`)
	}
	c.Cwd = workspace.Resolve(c.Cwd) // as the workspace is, or it would seem to be outside
	named := c.asTool(server, tool)
	if named.Server == "" {
		if c.Actions, err = c.builtin(); err != nil {
			return err
		}
	}
	switch {
	case len(c.Actions) == 0:
		c.Actions = []abi.Action{named}
	case c.text() == "":
		c.named = &named
	}
	return nil
}

// text returns the script or the patch that is the whole of the call, or "".
func (c *Call) text() string {
	switch a := &c.Actions[0]; a.Kind {
	case abi.ExecCommand:
		return a.Command[len(a.Command)-1]
	case abi.ApplyPatch:
		return a.Patch
	}
	return ""
}
