package journal

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
)

// AppendJSON appends e as one line, with no line feed. It masks nothing.
func (e *Entry) AppendJSON(dst []byte) []byte {
	w := encoder{dst}
	w.open("", '{')
	w.number("format", uint64(e.Format))
	if !e.Time.IsZero() {
		w.text("time", e.Time.UTC().Format(time.RFC3339Nano))
	}
	w.text("kind", string(e.Kind))
	w.text("source", e.Source)
	w.flag("log_only", e.LogOnly)
	w.place(e)
	w.inputs(e)
	w.results(e)
	w.basis(e)
	w.close('}')
	return w.b[:len(w.b)-1]
}

// An encoder writes JSON with a comma after each value, and leaves out members
// that are empty. It writes by hand all that a call of a hook needs, because
// package json takes longer to learn the types than that call takes to decide.
type encoder struct{ b []byte }

func (w *encoder) place(e *Entry) {
	w.text("session_id", e.SessionID)
	w.text("turn_id", e.TurnID)
	w.text("call_id", e.CallID)
	w.text("approval_id", e.ApprovalID)
	w.text("stream", e.Stream)
	w.number("seq", e.Seq)
	w.number("seen", e.Seen)
	w.number("memory", uint64(e.Memory))
}

func (w *encoder) inputs(e *Entry) {
	if e.Action.Kind != "" {
		w.action(&e.Action)
	}
	if e.Kind == approval.DecisionRecord || e.Action.Kind != "" || e.Elicited != nil {
		w.context(&e.Context)
	}
	w.rare("trigger", e.Trigger, e.Trigger != nil)
	w.rare("attempted", e.Attempted, e.Attempted != nil)
	w.rare("elicited", e.Elicited, e.Elicited != nil)
	w.rare("links", e.Links, len(e.Links) > 0)
	w.rare("hooks", e.Hooks, len(e.Hooks) > 0)
	w.rare("review", e.Review, e.Review != nil)
	w.text("save_error", e.SaveError)
	w.rare("interruption", e.Interruption, e.Interruption != nil)
}

func (w *encoder) results(e *Entry) {
	if e.Kind == StreamEnded {
		return
	}
	w.text("decision", e.Decision.String())
	if len(e.Matches) > 0 {
		w.open("matches", '[')
		for _, m := range e.Matches {
			w.open("", '{')
			w.text("rule", m.Rule)
			w.text("decision", m.Decision.String())
			w.list("command", m.Command)
			w.text("source", m.Source)
			w.close('}')
		}
		w.close(']')
	}
	w.outcome(&e.Outcome)
	w.text("label", e.Label)
	w.flag("masked", e.Masked)
	w.flag("masking_changes_verdict", e.Inexact)
}

func (w *encoder) basis(e *Entry) {
	if len(e.Policy) > 0 {
		w.open("policy", '[')
		for _, l := range e.Policy {
			w.open("", '{')
			w.text("name", l.Name)
			w.text("level", l.Level)
			w.text("digest", l.Digest)
			w.close('}')
		}
		w.close(']')
	}
	w.number("analyser", uint64(e.Analyser))
}

func (w *encoder) action(a *abi.Action) {
	w.open("action", '{')
	w.text("kind", string(a.Kind))
	w.text("id", a.ID)
	w.text("cwd", a.Cwd)
	w.text("environment_id", a.EnvironmentID)
	w.list("command", a.Command)
	w.text("sandbox_permissions", string(a.SandboxPermissions))
	w.rare("additional_permissions", a.AdditionalPermissions, a.AdditionalPermissions != nil)
	w.list("prefix_rule", a.PrefixRule)
	w.text("justification", a.Justification)
	w.flag("tty", a.TTY)
	w.text("program", a.Program)
	w.list("argv", a.Argv)
	w.text("approval_id", a.ApprovalID)
	w.text("patch", a.Patch)
	w.list("files", a.Files)
	w.flag("permissions_preapproved", a.PermissionsPreapproved)
	if a.Kind == abi.MCPToolCall || a.Server != "" {
		w.b = append(abi.AppendString(w.key("server"), a.Server), ',')
	}
	w.text("tool", a.Tool)
	w.raw("arguments", a.Arguments)
	w.raw("annotations", a.Annotations)
	w.raw("approval_policy", a.ApprovalPolicy)
	w.text("reviewer", a.Reviewer)
	w.text("host", a.Host)
	w.text("protocol", a.Protocol)
	w.number("port", uint64(a.Port))
	w.rare("permissions", a.Permissions, a.Permissions != nil)
	w.text("reason", a.Reason)
	w.close('}')
}

func (w *encoder) context(c *approval.Context) {
	w.open("context", '{')
	mode, _ := c.Mode.MarshalJSON() // it cannot fail
	w.raw("approval_policy", mode)
	w.text("sandbox", c.Sandbox.String())
	w.text("workspace", c.Workspace)
	w.text("home", c.Home)
	if c.Reviewer != approval.ToUser {
		w.text("approvals_reviewer", c.Reviewer.String())
	}
	w.flag("strict_auto_review", c.Strict)
	w.rare("permissions", c.Permissions, c.Permissions != nil)
	w.flag("keep_sandbox", c.KeepSandbox)
	w.list("skill_roots", c.SkillRoots)
	w.rare("mcp_approval_modes", c.ToolModes, len(c.ToolModes) > 0)
	w.close('}')
}

func (w *encoder) outcome(o *approval.Outcome) {
	w.open("outcome", '{')
	w.text("status", o.Status.String())
	w.text("by", o.By.String())
	w.text("hook", o.Hook)
	w.text("message", o.Message)
	if d := &o.Decision; d.Kind != approval.Denied || d.Rejection != "" {
		decision, _ := d.MarshalJSON() // strings and booleans always marshal
		w.raw("decision", decision)
	}
	if o.Status != approval.StatusFinished {
		w.requirement(&o.Requirement)
	}
	if a := &o.Attempt; *a != (approval.Attempt{}) {
		w.open("attempt", '{')
		w.number("number", uint64(a.Number))
		w.flag("unsandboxed", a.Unsandboxed)
		w.rare("permissions", a.Permissions, a.Permissions != nil)
		w.close('}')
	}
	w.flag("covers_retry", o.CoversRetry)
	w.rare("grant", &o.Grant, o.Grant != approval.Grant{})
	w.rare("amendment", o.Amendment, o.Amendment != nil)
	w.text("warning", o.Warning)
	w.close('}')
}

func (w *encoder) requirement(r *approval.Requirement) {
	w.open("requirement", '{')
	w.text("type", r.Type.String())
	w.text("reason", r.Reason)
	w.flag("bypass_sandbox", r.BypassSandbox)
	w.flag("escalates", r.Escalates)
	w.list("proposed_execpolicy_amendment", r.Prefix)
	w.close('}')
}

// key returns the text so far, with the start of a member if name is not empty.
func (w *encoder) key(name string) []byte {
	if name == "" {
		return w.b
	}
	return append(append(append(w.b, '"'), name...), '"', ':')
}

func (w *encoder) open(key string, bracket byte) { w.b = append(w.key(key), bracket) }

func (w *encoder) close(bracket byte) {
	if last := len(w.b) - 1; w.b[last] == ',' {
		w.b = w.b[:last]
	}
	w.b = append(w.b, bracket, ',')
}

func (w *encoder) text(key, s string) {
	if s != "" {
		w.b = append(abi.AppendString(w.key(key), s), ',')
	}
}

func (w *encoder) list(key string, words []string) {
	if len(words) > 0 {
		w.b = append(abi.AppendStrings(w.key(key), words), ',')
	}
}

func (w *encoder) number(key string, n uint64) {
	if n != 0 {
		w.b = append(strconv.AppendUint(w.key(key), n, 10), ',')
	}
}

func (w *encoder) flag(key string, on bool) {
	if on {
		w.b = append(w.key(key), "true,"...)
	}
}

// raw writes a value that is JSON already, and has no line break.
func (w *encoder) raw(key string, value []byte) {
	if len(value) > 0 {
		w.b = append(append(w.key(key), value...), ',')
	}
}

// rare writes a value that few entries have.
func (w *encoder) rare(key string, value any, present bool) {
	if present {
		data, _ := json.Marshal(value) // only raw JSON could fail, and masking has checked that
		w.raw(key, data)
	}
}
