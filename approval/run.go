package approval

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// An Attempt says how to carry out an action.
type Attempt struct {
	// Number is 1, or 2 for the retry.
	Number int `json:"number"`

	// Unsandboxed says that the host need not confine the attempt. Otherwise it
	// must, in the context's sandbox widened by Permissions.
	Unsandboxed bool             `json:"unsandboxed,omitempty"`
	Permissions *abi.Permissions `json:"permissions,omitempty"`
}

// A Result is how an attempt went.
type Result struct {
	ExitCode int

	// Output is what was printed, or the end of it. It is searched for signs that
	// the sandbox stopped the attempt.
	Output string

	// Network is the connection that the sandbox blocked, if the host knows of one
	// that a reviewer could approve.
	Network *NetworkContext

	// Final rules out a retry: the host cannot repeat the attempt, or it ran too
	// long for that to be wise.
	Final bool
}

// denied reports whether r looks like the sandbox's doing.
func (r *Result) denied() bool {
	const exitSIGSYS = 128 + 31
	if r.ExitCode == 0 {
		return false
	}
	output := strings.ToLower(r.Output)
	signs := []string{
		"operation not permitted", "permission denied", "read-only file system",
		"seccomp", "sandbox", "landlock", "failed to write file",
	}
	return r.ExitCode == exitSIGSYS || r.Network != nil ||
		slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
}

// Run approves a and has try carry it out. If the sandbox stops a command or a
// patch, and a retry is approved, it calls try once more. The outcome is that of
// the last approval.
//
// The error is nil if the last attempt was made, whatever its exit code. It is
// try's own, or a refusal: of the action, of its retry, or of a connection that
// it needed. try must stop when its context is done.
func (t *Turn) Run(ctx context.Context, a abi.Action, try func(context.Context, Attempt) (Result, error)) (Outcome, error) {
	id := a.ID
	if id == "" {
		id = t.session.newID()
	}
	var first call
	t.prepare(&first, DecisionRecord, &a)
	first.CallID = id
	err := first.run(ctx)
	o := first.Outcome
	for err == nil {
		var result Result
		result, err = t.execute(ctx, &execution{id: id, action: &a, attempt: o.Attempt}, try)

		var c call
		t.prepare(&c, AttemptRecord, &a)
		c.CallID, c.Attempted = id, attempted(&o, &result, err)
		c.reconsider(ctx)
		refused := c.commit(ctx)
		if c.Outcome.Status == StatusFinished {
			break
		}
		c.Outcome.Amendment, c.Outcome.Warning = cmp.Or(c.Outcome.Amendment, o.Amendment), cmp.Or(c.Outcome.Warning, o.Warning)
		o, err = c.Outcome, refused
	}
	return o, err
}

func attempted(o *Outcome, r *Result, err error) *Attempted {
	at := &Attempted{Attempt: o.Attempt, ExitCode: r.ExitCode, Covered: o.CoversRetry}
	switch {
	case err != nil:
		at.Error = err.Error()
	case !o.Attempt.Unsandboxed && !r.Final && r.denied():
		at.Denied = true
		if n := r.Network; n != nil {
			at.Network = &NetworkContext{Host: abi.CleanHost(n.Host), Protocol: abi.CleanProtocol(n.Protocol)}
		}
	}
	return at
}

// reconsider decides whether an attempt is followed by another.
func (c *call) reconsider(ctx context.Context) {
	at, o := c.Attempted, &c.Outcome
	if !at.Denied || at.Attempt.Number != 1 || !c.retries(at.Network != nil) {
		o.Status = StatusFinished
		return
	}
	if !c.evaluate() {
		return
	}
	r := &o.Requirement
	if at.Network != nil && c.refusesHost(at.Network) {
		*r = forbid(c.retryReason())
	}
	if r.Type == Forbidden {
		o.Status, o.Message = StatusForbidden, r.Reason
		return
	}
	*r = Requirement{Type: NeedsApproval, Reason: r.Reason, Escalates: true}
	if at.Covered && at.Network == nil && !c.Context.Strict {
		c.approve(ByFirstApproval, ReviewDecision{Kind: Approved})
		return
	}
	if c.Action.Kind == abi.ExecCommand && !o.Verdict.Decision.Restricts() {
		r.Prefix = propose(&c.Action, &o.Verdict, c.Context.Mode, true)
	}
	c.review(ctx)
}

// retries reports whether the mode has a retry for an action that the sandbox
// stopped, at a connection or otherwise.
func (c *call) retries(network bool) bool {
	kind, mode := c.Action.Kind, c.Context.Mode
	if !mode.Allows(AskSandbox) || c.Context.KeepSandbox && !network {
		return false
	}
	// Under OnRequest it is for the agent to ask again, with an escalation.
	return kind == abi.ApplyPatch || kind == abi.ExecCommand && (mode != OnRequest || network)
}

func (c *call) retrying() bool { return c.Attempted != nil }

// offersRetry reports whether an approval of this first attempt can cover a second.
func (c *call) offersRetry() bool {
	return !c.retrying() && !c.Context.Strict && !c.unsandboxed() && c.retries(false)
}

func (c *call) retryReason() string {
	switch {
	case !c.retrying():
		return ""
	case c.Attempted.Network != nil:
		return `Network access to "` + c.Attempted.Network.Host + `" is blocked by policy.`
	}
	return "command failed; retry without sandbox?"
}

// unsandboxed reports whether the action, if approved, runs with no sandbox.
func (c *call) unsandboxed() bool {
	a, r := &c.Action, &c.Outcome.Requirement
	if !c.Context.Sandbox.Restricted() {
		return true
	}
	return !c.Context.KeepSandbox && (r.BypassSandbox || c.retrying() ||
		a.Kind == abi.ExecCommand && a.SandboxPermissions == abi.RequireEscalated ||
		a.Kind == abi.Execve && c.Outcome.Verdict.Decision == abi.Prompt)
}

func (c *call) attempt() Attempt {
	at := Attempt{Number: 1, Unsandboxed: c.unsandboxed()}
	if c.retrying() {
		at.Number = 2
	}
	if a := &c.Action; !at.Unsandboxed {
		at.Permissions = c.Context.Permissions
		if a.Kind == abi.ExecCommand || a.Kind == abi.Execve {
			at.Permissions = union(at.Permissions, narrow(a.AdditionalPermissions, a.AdditionalPermissions, a.Cwd))
		}
	}
	return at
}
