package approval

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A Check is one question to a policy, and one line of "check --batch".
type Check struct {
	Action  abi.Action `json:"action"`
	Context Context    `json:"context"`
}

// ParseCheck reads {"action":...,"context":...}. What the line's context leaves
// out comes from defaults, and cwd stands in for the action's.
func ParseCheck(line []byte, defaults Context, cwd string) (Check, error) {
	line = bytes.TrimLeft(bytes.TrimPrefix(line, []byte("\ufeff")), " \t\r\n")
	if err := abi.CheckJSON(line); err != nil {
		return Check{}, err
	}
	c := Check{Context: defaults}
	var action gjson.Result
	err := members(gjson.ParseBytes(line), func(key string, value gjson.Result) error {
		switch key {
		case "action":
			action = value
			return nil
		case "context":
			return c.Context.merge(value)
		}
		return errUnknownKey
	})
	if err != nil {
		return Check{}, err
	}
	if action.Type == gjson.Null {
		return Check{}, errors.New(`missing "action"`)
	}
	if c.Action, err = abi.ParseAction(line[action.Index:][:len(action.Raw)]); err != nil {
		return Check{}, err
	}
	if _, _, err := routing(&c.Action, &c.Context); err != nil {
		return Check{}, fmt.Errorf("action: %w", err)
	}
	c.Action.Cwd = cmp.Or(c.Action.Cwd, cwd, c.Context.Workspace)
	return c, nil
}

// Decide evaluates the action and returns what it requires. It runs no hook and
// asks nobody. resolve follows symbolic links, and may be nil.
func (c *Check) Decide(p *policy.Policy, resolve func(string) string) (policy.Verdict, Requirement, error) {
	v, err := p.Evaluate(c.Action, c.Context.World(&c.Action, resolve))
	if err != nil {
		return policy.Verdict{}, forbid(err.Error()), err
	}
	return v, requireWithLinks(&c.Action, &c.Context, &v, resolve), nil
}

// Preview takes the action as far as it goes in a new session with nobody to ask:
// through the rules and the policy's hooks. Where a reviewer would be asked, the
// status is [StatusUnanswered]. The error is that of [Turn.Approve].
//
// A program that only previews does not link the code generator, which a session
// needs for its amendments.
func (c *Check) Preview(p *policy.Policy, resolve func(string) string) (Outcome, error) {
	turn := NewSession(Config{Policy: p, Resolve: resolve}).Begin("", c.Context)
	defer turn.End()
	var step call
	turn.prepare(&step, DecisionRecord, &c.Action)
	defer step.release()
	step.decide(context.Background())
	return step.Outcome, step.Outcome.err(step.cause)
}

// UnmarshalJSON sets the fields that data names, and keeps the others. A null
// is the same as an absent key; an unknown key is an error.
func (c *Context) UnmarshalJSON(data []byte) error {
	if err := abi.CheckJSON(data); err != nil {
		return err
	}
	return c.merge(gjson.ParseBytes(data))
}

func (c *Context) merge(object gjson.Result) error {
	if object.Type == gjson.Null {
		return nil
	}
	return members(object, func(key string, value gjson.Result) error {
		switch key {
		case "approval_policy":
			return set(&c.Mode, value, modeFromJSON)
		case "sandbox":
			return setText(&c.Sandbox, value, parseSandbox)
		case "workspace":
			return setText(&c.Workspace, value, absolute)
		case "home":
			return setText(&c.Home, value, absolute)
		case "approvals_reviewer":
			return setText(&c.Reviewer, value, parseRoute)
		case "strict_auto_review":
			return set(&c.Strict, value, boolean)
		case "permissions":
			return set(&c.Permissions, value, permissionsFromJSON)
		case "keep_sandbox":
			return set(&c.KeepSandbox, value, boolean)
		case "skill_roots":
			return set(&c.SkillRoots, value, directories)
		case "mcp_approval_modes":
			return set(&c.ToolModes, value, decode)
		}
		return errUnknownKey
	})
}

// AppendResult appends the answer to c as one JSON object, with no line end.
// Where a prompt has no reason of its own, it shows the action's justification.
func (c *Check) AppendResult(dst []byte, v *policy.Verdict, r *Requirement) []byte {
	dst = append(dst, `{"decision":"`...)
	dst = append(dst, v.Decision.String()...)
	dst = append(dst, `","matches":[`...)
	for i := range v.Matches {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendMatch(dst, &v.Matches[i])
	}
	dst = append(dst, `],"requirement":{"type":"`...)
	dst = append(dst, r.Type.String()...)
	switch r.Type {
	case Skip:
		dst = strconv.AppendBool(append(dst, `","bypass_sandbox":`...), r.BypassSandbox)
	case NeedsApproval:
		dst = appendOptional(append(dst, `","reason":`...), cmp.Or(r.Reason, c.Action.Justification))
		dst = append(dst, `,"proposed_execpolicy_amendment":`...)
		if r.Prefix == nil {
			dst = append(dst, "null"...)
		} else {
			dst = abi.AppendStrings(dst, r.Prefix)
		}
	default:
		dst = abi.AppendString(append(dst, `","reason":`...), r.Reason)
	}
	return append(dst, "}}"...)
}

func appendMatch(dst []byte, m *policy.Match) []byte {
	source := m.Rule.Source()
	dst = abi.AppendString(append(dst, `{"rule":`...), cmp.Or(m.Rule.ID, source))
	dst = append(append(dst, `,"decision":"`...), m.Decision.String()...)
	dst = abi.AppendStrings(append(dst, `","command":`...), m.Command)
	dst = abi.AppendString(append(dst, `,"source":`...), source)
	dst = appendOptional(append(dst, `,"justification":`...), m.Rule.Justification)
	return append(dst, '}')
}

// AppendError appends the answer to a line that could not be decided.
func AppendError(dst []byte, err error) []byte {
	return append(abi.AppendString(append(dst, `{"error":`...), err.Error()), '}')
}
