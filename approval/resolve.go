package approval

import (
	"cmp"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/policy"
)

const timeoutMessage = "The review did not finish in time. That is no verdict on the action: try once more, or ask the user."

// resolve is the one place where a reviewer's decision gets its meaning.
func (c *call) resolve(by Source, d ReviewDecision, r *Request) {
	if problem := misfit(d, r); problem != "" {
		c.Outcome.Warning = problem
		d = ReviewDecision{Rejection: problem}
	}
	kind := c.Action.Kind
	switch {
	case d.Kind == Abort && by == ByGuardian && kind == abi.NetworkAccess:
		d = ReviewDecision{Rejection: cmp.Or(d.Rejection, "automatic approval review was cancelled")}
	case d.Kind == Abort && by == ByUser && kind == abi.MCPToolCall:
		d = ReviewDecision{Rejection: "user cancelled MCP tool call"}
	case d.approves() && kind == abi.RequestPermissions && isVoid(grantFor(&c.Action, d)):
		d = ReviewDecision{Rejection: "none of the permissions that were asked for was granted"}
	case d.approves() && by != ByUser:
		d = ReviewDecision{Kind: Approved, Grant: d.Grant.forTurn()}
	case by == ByUser:
		c.plan(d, r)
	}
	c.conclude(by, d)
	c.Outcome.CoversRetry = d.approves() && r.CoversRetry
}

func (d *ReviewDecision) approves() bool {
	switch d.Kind {
	case Approved, ApprovedForSession, ApprovedWithPrefix, ApprovedToolAlways:
		return true
	}
	return d.Kind == AmendedNetwork && d.Network.Action == AllowHost
}

// misfit returns why d is no answer to r, or "".
func misfit(d ReviewDecision, r *Request) string {
	switch {
	case d.Kind == ApprovedToolAlways && r.Action.Kind != abi.MCPToolCall:
		return "Error while requesting approval: an MCP amendment is no answer to " + string(r.Action.Kind)
	case d.Kind == ApprovedWithPrefix && !extends(d.Prefix, r.Prefix, &r.Verdict):
		return "the amendment `" + shell.Join(d.Prefix) + "` is neither the one proposed nor a longer prefix of the command"
	case d.Kind == AmendedNetwork && !slices.Contains(r.NetworkAmendments, NetworkAmendment{abi.CleanHost(d.Network.Host), d.Network.Action}):
		return networkWarning + "to " + string(d.Network.Action) + " `" + d.Network.Host + "` was not proposed"
	}
	return ""
}

// extends reports whether prefix is the proposed one, or has more words of a
// command that starts with that.
func extends(prefix, proposed []string, v *policy.Verdict) bool {
	n := len(proposed)
	if n == 0 || len(prefix) < n || !slices.Equal(prefix[:n], proposed) {
		return false
	}
	return len(prefix) == n ||
		slices.ContainsFunc(v.Parts, func(p policy.Part) bool { return startsWith(p.Reading.Argv, prefix) })
}

// plan notes what a user's decision is to add to the session.
func (c *call) plan(d ReviewDecision, r *Request) {
	switch {
	case d.Kind == ApprovedForSession:
		c.remember = c.keysToRemember()
	case d.Kind == ApprovedWithPrefix:
		c.amendment = &Amendment{Prefix: slices.Clone(d.Prefix)}
	case d.Kind == ApprovedToolAlways && r.Remember:
		c.amendment, c.remember = &Amendment{Tool: c.Action.ToolName()}, c.keysToRemember()
	case d.Kind == AmendedNetwork:
		c.amendment = &Amendment{Host: r.Network.Host, Protocol: r.Network.Protocol, Deny: !d.approves()}
		if c.amendment.Deny {
			c.remember = []key{deniedKey(r.Network.Host)}
		}
	}
}

// conclude makes an outcome of a decision that is known to fit.
func (c *call) conclude(by Source, d ReviewDecision) {
	o := &c.Outcome
	if d.approves() {
		c.approve(by, d)
		return
	}
	o.By, o.Decision = by, d
	o.Attempt, o.CoversRetry, o.Grant = Attempt{}, false, Grant{}
	switch d.Kind {
	case Abort:
		o.Status, o.Message = StatusAborted, cmp.Or(d.Rejection, ErrAborted.Error())
	case TimedOut:
		o.Status, o.Message = StatusTimedOut, cmp.Or(d.Rejection, timeoutMessage)
	default:
		o.Status, o.Message = StatusDenied, cmp.Or(d.Rejection, rejection(by, c.Action.Kind))
	}
}

func (c *call) approve(by Source, d ReviewDecision) {
	o := &c.Outcome
	o.Status, o.By, o.Decision, o.Attempt = StatusApproved, by, d, c.attempt()
	if c.Action.Kind == abi.RequestPermissions {
		o.Grant = grantFor(&c.Action, d)
	}
}

// rejection returns the text of a denial that has none.
func rejection(by Source, kind abi.ActionKind) string {
	switch {
	case by == ByHook:
		return "rejected by configuration"
	case by == ByGuardian:
		return "automatic approval review denied the action"
	case kind == abi.ApplyPatch:
		return "patch rejected by user"
	case kind == abi.MCPToolCall:
		return "user rejected MCP tool call"
	case kind == abi.Execve:
		return "User denied execution"
	}
	return "rejected by user"
}
