package approval

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A call is one step on its way through the flow. It fills in its record, and
// changes nothing else until it commits.
type call struct {
	Record

	session *Session
	turn    *Turn   // nil in a replay
	past    *Record // nil but in a replay
	cause   error   // of a failure or a cancellation

	execution *execution // that wants network access
	owned     *prompt    // that others may be waiting on

	// What committing is to add to the session.
	remember  []key
	amendment *Amendment
}

// run decides on an action and commits to that.
func (c *call) run(ctx context.Context) error {
	defer c.release()
	c.decide(ctx)
	return c.commit(ctx)
}

// decide takes an action from the rules to an outcome.
func (c *call) decide(ctx context.Context) {
	if !c.evaluate() {
		return
	}
	o := &c.Outcome
	switch {
	case o.Requirement.Type == Forbidden:
		o.Status, o.Message = StatusForbidden, o.Requirement.Reason
	case c.runHooks(ctx, abi.PreToolUse):
	case o.Requirement.Type == Skip && !c.strict() && c.sparesManagedHook() && c.runHooks(ctx, abi.PermissionRequest):
	case c.Action.Kind == abi.NetworkAccess:
		c.decideNetwork(ctx)
	case o.Requirement.Type == Skip && !c.strict():
		c.approve(ByPolicy, ReviewDecision{})
	default:
		c.review(ctx)
	}
}

// evaluate gets the verdict and the requirement, and reports whether it could.
func (c *call) evaluate() bool {
	o, resolve := &c.Outcome, c.resolver()
	o.Verdict, c.cause = c.session.rules.evaluate(c.Seen, &c.Action, c.Context.World(&c.Action, resolve))
	if c.cause != nil {
		*o = Outcome{Status: StatusFailed, Message: c.cause.Error()}
		return false
	}
	o.Requirement = requireWithLinks(&c.Action, &c.Context, &o.Verdict, resolve)
	return true
}

// resolver returns what follows links, and keeps its answers if they are observed.
func (c *call) resolver() func(string) string {
	resolve := c.session.config.Resolve
	switch {
	case c.past != nil:
		links := c.Links
		return func(path string) string { return cmp.Or(links[path], path) }
	case resolve == nil, c.session.config.Observe == nil:
		return resolve
	}
	links := map[string]string{}
	c.Links = links
	return func(path string) string {
		if target, ok := links[path]; ok {
			return target
		}
		target := resolve(path)
		if target != path {
			links[path] = target
		}
		return target
	}
}

// strict reports whether the Guardian must see the action even if it needs no approval.
func (c *call) strict() bool {
	kind := c.Action.Kind
	return c.Context.Strict && (kind == abi.ExecCommand || kind == abi.Execve || kind == abi.ApplyPatch)
}

// review gets an answer: from the hooks, or else from the Guardian, or else from
// the cache and then the user.
func (c *call) review(ctx context.Context) {
	if c.runHooks(ctx, abi.PermissionRequest) {
		return
	}
	by := c.route()
	if by == ByUser && c.recall() {
		return
	}
	r := c.request()
	if c.Review = c.ask(ctx, by, &r); c.Review == nil {
		c.unanswered(by)
		return
	}
	c.resolve(by, c.Review.decision(), &r)
}

func (c *call) unanswered(by Source) {
	o := &c.Outcome
	o.Status, o.By, o.Message = StatusUnanswered, by, ErrUnanswered.Error()
	if by == ByGuardian {
		o.Message = "approval is needed from the Guardian, and there is none to ask"
	}
	if o.Requirement.Reason != "" {
		o.Message += ": " + o.Requirement.Reason
	}
}

// route returns who reviews the action.
func (c *call) route() Source {
	mode, route, _ := routing(&c.Action, &c.Context) // Require has refused what is malformed
	automatic := c.Context.Strict && c.Action.Kind != abi.RequestPermissions ||
		route == AutoReview && (mode == OnRequest || mode.isGranular())
	if automatic && (!c.Outcome.Verdict.ManagedPrompt() || c.guardianIsManaged()) {
		return ByGuardian
	}
	return ByUser
}

// guardianIsManaged takes, in a replay, the record's word for who had the question.
func (c *call) guardianIsManaged() bool {
	if c.past != nil {
		return c.past.Outcome.By == ByGuardian || c.past.Review != nil && c.past.Review.By == ByGuardian
	}
	return c.session.config.GuardianIsManaged
}

func (c *call) request() Request {
	c.identify()
	a, o := &c.Action, &c.Outcome
	r := Request{
		SessionID: c.SessionID, TurnID: c.TurnID, CallID: c.CallID, ApprovalID: c.ApprovalID,
		Action: *a, Context: c.Context, Verdict: o.Verdict, Trigger: c.Trigger,
		Reason: o.Requirement.Reason, RetryReason: c.retryReason(), Prefix: o.Requirement.Prefix,
		Unsandboxed: c.unsandboxed(), CoversRetry: c.offersRetry(),
		Network: c.network(), Remember: c.remembersTool(),
	}
	if a.Kind == abi.ApplyPatch {
		r.Files = touchedFiles(&o.Verdict)
	}
	if r.Network != nil {
		r.NetworkAmendments = c.networkAmendments(r.Network)
	}
	return r
}

// ask returns the answer of a reviewer, or nil if there is none.
func (c *call) ask(ctx context.Context, by Source, r *Request) *Review {
	if c.past != nil {
		if review := c.past.Review; review != nil && review.By == by {
			return review
		}
		return nil
	}
	reviewer := c.session.config.User
	if by == ByGuardian {
		reviewer = c.session.config.Guardian
	}
	if reviewer == nil || c.interrupted(ctx) {
		return nil
	}
	ctx, cancel := c.turn.within(ctx)
	defer cancel(nil)
	r.StartedAt = c.session.now()
	d, err := reviewer.Review(ctx, *r)
	switch {
	case errors.Is(err, ErrUnanswered), err != nil && ctx.Err() != nil:
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		d = ReviewDecision{Kind: TimedOut}
	case err != nil:
		d = ReviewDecision{Rejection: "approval request failed: " + err.Error()}
	}
	return newReview(by, d)
}

// identify gives the call the ids that it lacks. Most calls need none.
func (c *call) identify() {
	if c.past != nil {
		return
	}
	if c.CallID == "" {
		c.CallID = c.session.newID()
	}
	switch a := &c.Action; {
	case c.ApprovalID != "":
	case a.Kind == abi.Execve && a.ApprovalID != "":
		c.ApprovalID = a.ApprovalID
	case a.Kind == abi.Execve:
		c.ApprovalID = c.session.newID()
	case a.Kind == abi.NetworkAccess:
		c.ApprovalID = strings.Join([]string{
			"network", environmentOf(a), schemeOf(a), hostOf(a), strconv.Itoa(int(portOf(a))), c.session.newID(),
		}, "#")
	}
}

func environmentOf(a *abi.Action) string { return cmp.Or(a.EnvironmentID, "local") }
