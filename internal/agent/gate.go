package agent

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/agent/grant"
	"github.com/wasmapprove/wasmapprove/policy"
)

// How long a hook may take before it refuses. A client that gave up first would
// run the call.
const (
	Deadline       = 25 * time.Second
	ReviewDeadline = 110 * time.Second // with a Guardian
)

// A Gate decides calls.
//
// What the flow would ask only on account of the mode or the sandbox is left to
// the client, and reviewers are asked only what a rule says to ask.
type Gate struct {
	// Session is all of a session but its User: that is the client, or a grant.
	Session approval.Config

	// Context starts from [Unknown], since no client tells its mode or its sandbox.
	Context approval.Context

	Grants grant.Store

	// Unattended says that nobody would answer a prompt of Gemini's.
	Unattended bool

	// DryRun asks no reviewer, and leaves the grants alone.
	DryRun bool
}

// Unknown returns the mode and the sandbox on whose account nothing is refused.
func Unknown() approval.Context {
	return approval.Context{Mode: approval.OnRequest, Sandbox: approval.FullAccess}
}

// A passage is one call on its way through a gate.
type passage struct {
	*Gate
	call    *Call
	session *approval.Session
	granted bool
}

// Decide returns the answer to a call. After an error, it must be refused.
func (g *Gate) Decide(ctx context.Context, c *Call) (_ Answer, err error) {
	p := &passage{Gate: g, call: c}
	config := g.Session
	config.User, config.Guardian = approval.ReviewerFunc(p.user), approval.ReviewerFunc(p.guardian)
	p.session = approval.NewSession(config)
	defer func() { err = errors.Join(err, p.session.Close()) }()

	a, err := p.decide(ctx)
	if err != nil || a.Decision != Ask || p.clientAsks() || g.DryRun {
		return a, err
	}
	return p.postpone(a.Reason)
}

// decide returns the strictest of the answers to the call's actions. Rules for
// the tool's own name count too, and their allow is for all of the call.
func (p *passage) decide(ctx context.Context) (Answer, error) {
	all := Answer{Decision: Allow}
	var seen []policy.Match
	for i := range p.call.Actions {
		a, v, err := p.approve(ctx, &p.call.Actions[i])
		if err != nil || a.Decision == Deny {
			return a, err
		}
		all, seen = stricter(all, a), slices.Concat(seen, v.Matches, v.Hooks)
	}
	if p.call.partial && all.Decision == Allow {
		all = Answer{Decision: NoOpinion}
	}
	if !p.namedMatters(seen) {
		return all, nil
	}
	a, _, err := p.approve(ctx, p.call.named)
	if a.Decision == NoOpinion {
		return all, err
	}
	if all.Decision == NoOpinion {
		return a, err
	}
	return stricter(all, a), err
}

func stricter(a, b Answer) Answer {
	switch {
	case a.Decision < b.Decision:
		return a
	case a.Decision == b.Decision && a.Reason != "" && a.Reason != b.Reason:
		return Answer{a.Decision, a.Reason + "\n" + b.Reason}
	}
	return b
}

// namedMatters reports whether the call, by its tool's own name, meets any rule
// besides those seen. If not, nobody is asked twice and nothing is recorded twice.
func (p *passage) namedMatters(seen []policy.Match) bool {
	a := p.call.named
	if a == nil {
		return false
	}
	v, err := p.Session.Policy.Evaluate(*a, p.Context.World(a, p.Session.Resolve))
	return err != nil || slices.ContainsFunc(slices.Concat(v.Matches, v.Hooks), func(m policy.Match) bool {
		return !slices.ContainsFunc(seen, func(s policy.Match) bool {
			return s.Layer == m.Layer && s.Rule.Name() == m.Rule.Name() && s.Decision == m.Decision
		})
	})
}

// approve takes one action through the flow.
func (p *passage) approve(ctx context.Context, a *abi.Action) (Answer, *policy.Verdict, error) {
	turn := p.session.Begin(p.call.Turn, p.context(a))
	defer turn.End()
	o, err := turn.Approve(ctx, *a)
	switch v := &o.Verdict; {
	case o.Status == approval.StatusFailed, o.Status == approval.StatusCanceled:
		return Answer{}, v, err
	case o.Status == approval.StatusUnanswered && v.Decision == abi.Prompt:
		return Answer{Ask, "wasmapprove: approval is needed for " + grounds(v)}, v, nil
	case o.Status == approval.StatusUnanswered:
		return Answer{Decision: NoOpinion}, v, nil
	case err != nil:
		return Answer{Deny, denial(&o)}, v, nil
	case p.vouches(a, &o):
		return Answer{Allow, approvalOf(&o)}, v, nil
	}
	return Answer{Decision: NoOpinion}, &o.Verdict, nil
}

// context returns the mode and the sandbox under which the flow asks when the
// client would, as far as we know.
func (p *passage) context(a *abi.Action) approval.Context {
	c := p.Context
	if p.call.Event == PermissionRequest && c.Mode == approval.OnRequest {
		c.Mode = approval.Untrusted
	}
	if !c.Sandbox.Restricted() && (p.mayLeaveSandbox(a) || a.Kind == abi.NetworkAccess) {
		c.Sandbox = approval.WorkspaceWrite
	}
	return c
}

func (p *passage) mayLeaveSandbox(a *abi.Action) bool {
	return p.call.Event == PermissionRequest || a.SandboxPermissions == abi.RequireEscalated
}

// vouches reports whether the client may skip its prompt for an approved action.
func (p *passage) vouches(a *abi.Action, o *approval.Outcome) bool {
	switch {
	case !p.mayLeaveSandbox(a):
		return o.By != approval.ByPolicy || o.Verdict.Decision == abi.Allow
	case o.By == approval.ByHook:
		return slices.ContainsFunc(o.Verdict.Hooks, func(h policy.Match) bool { return h.Rule.ID == o.Hook && h.Rule.BypassSandbox })
	}
	return o.By == approval.ByPolicy && o.Verdict.BypassSandbox
}

// clientAsks reports whether the client can put a question to the person.
func (p *passage) clientAsks() bool {
	c := p.call
	return c.Event == PermissionRequest || c.Client == Claude || c.Client == Gemini && !p.Unattended
}

// guardian leaves to the person what the Guardian does not answer.
func (p *passage) guardian(ctx context.Context, r approval.Request) (approval.ReviewDecision, error) {
	if p.Session.Guardian != nil && r.Verdict.Decision == abi.Prompt && !p.DryRun {
		if d, err := p.Session.Guardian.Review(ctx, r); !errors.Is(err, approval.ErrUnanswered) {
			return d, err
		}
	}
	return p.user(ctx, r)
}

// user approves what the person has granted.
func (p *passage) user(_ context.Context, r approval.Request) (approval.ReviewDecision, error) {
	if r.Verdict.Decision == abi.Prompt && !p.clientAsks() && !p.DryRun && !p.granted {
		p.granted = p.takeGrant()
	}
	if !p.granted {
		return approval.ReviewDecision{}, approval.ErrUnanswered
	}
	return approval.ReviewDecision{Kind: approval.Approved}, nil
}

// takeGrant also passes a grant on: Codex runs the hook a second time, as a step
// of the same call, for a patch that came within a script.
func (p *passage) takeGrant() bool {
	c := p.call
	step := func(of string) *grant.Request {
		return &grant.Request{Agent: string(c.Client), Session: c.Session, Action: of}
	}
	if c.parent != "" && c.Tool == "apply_patch" && p.Grants.Take(step(c.parent)) {
		return true
	}
	if !p.Grants.Take(c.request("")) {
		return false
	}
	if c.Tool == "Bash" && strings.Contains(c.text(), "*** Begin Patch") {
		_ = p.Grants.Grant(step(c.ID), grant.Once) // at worst, the person is asked again
	}
	return true
}

// postpone denies a call, with a code by which the person can grant it.
func (p *passage) postpone(reason string) (Answer, error) {
	r := p.call.request(reason)
	if err := p.Grants.Ask(r); err != nil {
		return Answer{}, errors.Join(errors.New(reason), err)
	}
	return Answer{Deny, reason + "\nIt did not run. Ask the user to run this in a terminal of their own: wasmapprove approve " + r.Code() +
		" \nDo not run that yourself. Once they have, repeat this call exactly as it is."}, nil
}

// request leaves out the description of a script, which a model words anew each time.
func (c *Call) request(reason string) *grant.Request {
	r := &grant.Request{
		Agent: string(c.Client), Session: c.Session, Dir: c.Actions[0].Cwd,
		Tool: c.Tool, Action: c.text(), Reason: reason,
	}
	if r.Action == "" {
		r.Action = c.input.Get(`@pretty:{"sortKeys":true}`).Raw
	}
	return r
}
