package approval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A Hook is a hook written in the host's own Go. Among all hooks, any denial
// wins. An allow never answers a prompt of the managed layer.
type Hook struct {
	Name string

	// Event is [abi.PermissionRequest] if empty. At [abi.PreToolUse] a hook sees
	// every action that is not forbidden, and can only deny.
	Event abi.Event

	// BypassSandbox lets an allow answer an escalation or an unsandboxed retry.
	BypassSandbox bool

	// Run gives the hook's opinion, or the zero value for none. An error denies.
	Run func(ctx context.Context, in abi.HookInput) (abi.HookOutput, error)
}

func (h *Hook) runsAt(event abi.Event) bool { return cmp.Or(h.Event, abi.PermissionRequest) == event }

// runHooks runs the hooks of an event, and reports whether they settled the call.
func (c *call) runHooks(ctx context.Context, event abi.Event) bool {
	if !c.hasHooks(event) {
		return false
	}
	in, first := c.hookInput(event), len(c.Hooks)
	result := c.session.config.Policy.RunHooks(&c.Outcome.Verdict, in)
	if result.Decision != "" {
		answer := HookAnswer{Event: event, HookOutput: result.HookOutput, InBundle: true}
		if result.Rule != nil {
			answer.Name, answer.BypassSandbox = result.Rule.ID, result.Rule.BypassSandbox
		}
		c.Hooks = append(c.Hooks, answer)
	}
	if result.Decision != abi.HookDeny {
		c.runGoHooks(ctx, in)
	}
	return c.heed(c.Hooks[first:], &in)
}

func (c *call) hasHooks(event abi.Event) bool {
	return slices.ContainsFunc(c.Outcome.Verdict.Hooks, func(m policy.Match) bool { return cmp.Or(m.Rule.Event, abi.PermissionRequest) == event }) ||
		slices.ContainsFunc(c.session.config.Hooks, func(h Hook) bool { return h.runsAt(event) }) ||
		c.past != nil && len(c.past.Hooks) > 0
}

// sparesManagedHook reports whether only an allow of a lower layer keeps the action
// from a prompt, at which a managed hook might deny it.
func (c *call) sparesManagedHook() bool {
	v := &c.Outcome.Verdict
	mayDeny := func(m policy.Match) bool {
		return m.Layer.Level == policy.Managed && m.Rule.Event != abi.PreToolUse && m.Rule.Decision != abi.Allow
	}
	if !slices.ContainsFunc(v.Hooks, mayDeny) ||
		!slices.ContainsFunc(v.Matches, func(m policy.Match) bool { return m.Layer.Level != policy.Managed }) {
		return false
	}
	unmatched := *v
	unmatched.Decision, unmatched.BypassSandbox = abi.Unmatched, false
	return Require(&c.Action, &c.Context, &unmatched).Type != Skip
}

func (c *call) runGoHooks(ctx context.Context, in abi.HookInput) {
	if c.past != nil {
		for _, answer := range c.past.Hooks {
			if !answer.InBundle && answer.Event == in.Event {
				c.Hooks = append(c.Hooks, answer)
			}
		}
		return
	}
	if len(c.session.config.Hooks) == 0 || c.interrupted(ctx) {
		return
	}
	ctx, cancel := c.turn.within(ctx)
	defer cancel(nil)
	in.Facts = c.Outcome.Verdict.Facts
	for _, h := range c.session.config.Hooks {
		if !h.runsAt(in.Event) {
			continue
		}
		out := h.run(ctx, in)
		if out.Decision != "" {
			c.Hooks = append(c.Hooks, HookAnswer{Name: h.Name, Event: in.Event, HookOutput: out, BypassSandbox: h.BypassSandbox})
		}
		if out.Decision == abi.HookDeny {
			return
		}
	}
}

// run calls the hook, and makes a denial of any failure.
func (h *Hook) run(ctx context.Context, in abi.HookInput) abi.HookOutput {
	out, err := abi.HookOutput{}, errors.New("it has no Run")
	if h.Run != nil {
		out, err = h.Run(ctx, in)
	}
	if err == nil && out.Decision != "" && out.Decision != abi.HookAllow && out.Decision != abi.HookDeny {
		err = fmt.Errorf("unknown decision %q", out.Decision)
	}
	if err != nil {
		return abi.HookOutput{Decision: abi.HookDeny, Message: "hook " + h.Name + " failed: " + err.Error()}
	}
	return out
}

// heed settles the call by a denial, or else by the widest allow that may answer.
func (c *call) heed(answers []HookAnswer, in *abi.HookInput) bool {
	o := &c.Outcome
	var allow *HookAnswer
	for i := range answers {
		switch h := &answers[i]; {
		case h.Decision != abi.HookAllow:
			c.conclude(ByHook, ReviewDecision{Rejection: h.Message})
			o.Hook = h.Name
			return true
		case in.Event != abi.PermissionRequest, in.Escalated && !h.BypassSandbox, !h.InBundle && o.Verdict.ManagedPrompt():
		case allow == nil, h.BypassSandbox && !allow.BypassSandbox:
			allow = h
		}
	}
	if allow != nil {
		c.approve(ByHook, ReviewDecision{Kind: Approved})
		o.Hook, o.CoversRetry = allow.Name, allow.BypassSandbox && c.offersRetry()
	}
	return allow != nil
}

func (c *call) hookInput(event abi.Event) abi.HookInput {
	c.identify()
	in := abi.HookInput{
		Event: event, RunID: cmp.Or(c.ApprovalID, c.CallID), Cwd: c.Action.Cwd,
		Escalated: c.Outcome.Requirement.Escalates,
	}
	if c.retrying() {
		in.RunID += ":retry"
	}
	in.ToolName, in.ToolInput = hookPayload(&c.Action, c.Trigger)
	return in
}

// hookPayload returns an action in the form that Codex gives its hooks.
func hookPayload(a, trigger *abi.Action) (tool string, input []byte) {
	switch a.Kind {
	case abi.ExecCommand, abi.Execve:
		input = commandInput(hookCommand(a), a.Justification)
	case abi.NetworkAccess:
		description := "network-access " + targetOf(a)
		if trigger == nil {
			return abi.ShellTool, commandInput(description, description)
		}
		return abi.ShellTool, commandInput(hookCommand(trigger), description)
	case abi.ApplyPatch:
		if input = commandInput(a.Patch, ""); len(a.Files) > 0 {
			input = append(abi.AppendStrings(append(input[:len(input)-1], `,"files":`...), a.Files), '}')
		}
	case abi.ReadFile:
		input = append(abi.AppendStrings([]byte(`{"files":`), a.Files), '}')
	case abi.RequestPermissions:
		permissions, _ := json.Marshal(a.Permissions) // strings and booleans always marshal
		input = fmt.Appendf(appendOptional([]byte(`{"reason":`), a.Reason), `,"permissions":%s}`, permissions)
	case abi.MCPToolCall:
		if input = a.Arguments; len(input) == 0 {
			input = []byte("{}")
		}
	}
	return a.ToolName(), input
}

// hookCommand returns a command as the agent wrote it.
func hookCommand(a *abi.Action) string {
	if script, ok := scriptOf(a.Command); ok {
		return script
	}
	return shell.Join(commandOf(a))
}

func commandInput(command, description string) []byte {
	b := make([]byte, 0, len(command)+len(description)+48)
	b = abi.AppendString(append(b, `{"command":`...), command)
	if description != "" {
		b = abi.AppendString(append(b, `,"description":`...), description)
	}
	return append(b, '}')
}
