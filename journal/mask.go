package journal

import (
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/mask"
)

// A masker masks the parts of an entry. It never writes through a pointer or a
// slice that it is given, since those are the session's.
type masker struct {
	mask.Masker
	clean [4]string // what place last found to have no secret
}

// edited returns a copy of *p that edit has changed, or nil if p is.
func edited[T any](p *T, edit func(*T)) *T {
	if p == nil {
		return nil
	}
	value := *p
	edit(&value)
	return &value
}

func (m *masker) texts(texts ...*string) {
	for _, s := range texts {
		if *s != "" && (m.Changed() || !slices.Contains(m.clean[:], *s)) {
			*s = m.Text(*s)
		}
	}
}

// place masks texts that the next entry is likely to have too.
func (m *masker) place(texts ...*string) {
	if m.texts(texts...); !m.Changed() {
		for i, s := range texts {
			m.clean[i] = *s
		}
	}
}

// inputs masks all that a step depended on.
func (m *masker) inputs(r *approval.Record) {
	m.action(&r.Action)
	m.place(&r.SessionID, &r.TurnID, &r.Context.Workspace, &r.Context.Home)
	r.Trigger = edited(r.Trigger, m.action)
	m.texts(&r.CallID, &r.ApprovalID, &r.SaveError)
	r.Context.Permissions, r.Context.SkillRoots = edited(r.Context.Permissions, m.permissions), m.List(r.Context.SkillRoots)
	r.Attempted = edited(r.Attempted, func(a *approval.Attempted) {
		m.texts(&a.Error)
		a.Attempt.Permissions = edited(a.Attempt.Permissions, m.permissions)
		a.Network = edited(a.Network, func(n *approval.NetworkContext) { m.texts(&n.Host, &n.Protocol) })
	})
	r.Elicited = edited(r.Elicited, func(e *approval.Elicited) { m.texts(&e.Server, &e.Message) })
	r.Review = edited(r.Review, func(r *approval.Review) {
		m.decision(&r.Decision)
		m.texts(&r.Message)
	})
	r.Interruption = edited(r.Interruption, func(i *approval.Interruption) { m.texts(&i.Message) })
	r.Hooks = m.hooks(r.Hooks)
	r.Links = maskedMap(m, r.Links, m.Text)
	r.Context.ToolModes = maskedMap(m, r.Context.ToolModes, func(mode approval.ToolMode) approval.ToolMode { return mode })
}

func maskedMap[V any](m *masker, given map[string]V, value func(V) V) map[string]V {
	if len(given) == 0 {
		return nil
	}
	masked := make(map[string]V, len(given))
	for key, v := range given {
		masked[m.Text(key)] = value(v)
	}
	return masked
}

func (m *masker) action(a *abi.Action) {
	a.Command, a.Argv, a.PrefixRule = m.Argv(a.Command), m.Argv(a.Argv), m.Argv(a.PrefixRule)
	a.Arguments, a.Annotations, a.ApprovalPolicy = m.JSON(a.Arguments), m.JSON(a.Annotations), m.JSON(a.ApprovalPolicy)
	a.Patch, a.Files = m.Patch(a.Patch), m.List(a.Files)
	a.Permissions, a.AdditionalPermissions = edited(a.Permissions, m.permissions), edited(a.AdditionalPermissions, m.permissions)
	m.texts(&a.ID, &a.Cwd, &a.EnvironmentID, &a.Justification, &a.Program, &a.ApprovalID, &a.Server, &a.Tool, &a.Host, &a.Reason)

	// These are not free text, but an action is recorded even if it is not valid.
	m.texts((*string)(&a.Kind), (*string)(&a.SandboxPermissions), &a.Protocol, &a.Reviewer)
}

func (m *masker) permissions(p *abi.Permissions) {
	p.FileSystem = edited(p.FileSystem, func(f *abi.FilePermissions) { f.Read, f.Write = m.List(f.Read), m.List(f.Write) })
}

func (m *masker) decision(d *approval.ReviewDecision) {
	d.Prefix = m.Argv(d.Prefix)
	d.Grant = edited(d.Grant, func(g *approval.Grant) { m.permissions(&g.Permissions) })
	m.texts(&d.Rejection, &d.Network.Host)
}

func (m *masker) hooks(answers []approval.HookAnswer) []approval.HookAnswer {
	answers = slices.Clone(answers)
	for i := range answers {
		h := &answers[i]
		m.texts(&h.Name, &h.Message, (*string)(&h.Event), (*string)(&h.Decision))
	}
	return answers
}

// results masks what came of a step.
func (m *masker) results(e *Entry) {
	o := &e.Outcome
	m.decision(&o.Decision)
	m.permissions(&o.Grant.Permissions)
	m.texts(&o.Hook, &o.Message, &o.Warning, &o.Requirement.Reason)
	o.Requirement.Prefix = m.Argv(o.Requirement.Prefix)
	o.Attempt.Permissions = edited(o.Attempt.Permissions, m.permissions)
	o.Amendment = edited(o.Amendment, func(a *approval.Amendment) {
		a.Prefix = m.Argv(a.Prefix)
		m.texts(&a.Host, &a.Protocol, &a.Tool)
	})
	for i := range e.Matches {
		e.Matches[i].Command = m.Argv(e.Matches[i].Command)
	}
}

// unquote takes out of e's results all that may quote the action. A secret may be
// there in a form that nothing marks, as it is once a variable has been expanded.
func (e *Entry) unquote() {
	o := &e.Outcome
	if o.Status != approval.StatusFailed || strings.ContainsAny(o.Message, "\"'`") { // the name of a limit stays
		o.Message = ""
	}
	o.Warning, o.Requirement.Reason, o.Requirement.Prefix = "", "", nil
	e.Hooks = slices.DeleteFunc(e.Hooks, func(h approval.HookAnswer) bool { return h.InBundle })
	if o.By == approval.ByHook || e.Review == nil || e.Review.Decision.Kind != o.Decision.Kind {
		o.Decision.Rejection = ""
	}
	for i := range e.Matches {
		e.Matches[i].Command = nil
	}
}
