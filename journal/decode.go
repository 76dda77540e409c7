package journal

import (
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
)

// ErrTorn is the cause of a [LineError] for a line that starts like an entry and
// is not JSON, as when its writer was killed.
var ErrTorn = errors.New("the line is cut short or damaged")

// A decoder reads entries. The members that many of them have are read by hand,
// and the rest by package json. Unknown members are ignored.
type decoder struct {
	cursor

	policies    shared[[]Layer]
	contexts    shared[approval.Context]
	permissions shared[*abi.Permissions]
	answers     shared[approval.ReviewDecision]
	grants      shared[approval.Grant]
}

// decode sets e from line. A line that is nil was too long.
func (d *decoder) decode(e *Entry, line []byte) error {
	if line == nil {
		return fmt.Errorf("the line is over the limit of %d MiB", maxLineBytes>>20)
	}
	d.start(string(line))
	d.members(func(key string) { d.entry(e, key) })
	if d.err == nil && d.pos == len(line) && e.Format == Format && utf8.Valid(line) {
		return e.check()
	}
	if abi.CheckJSON(line) != nil {
		if line[0] == '{' || line[0] == 0 { // a power cut can leave zeros
			return ErrTorn
		}
		return errors.New("not a journal entry: the line is not JSON")
	}
	switch format := gjson.GetBytes(line, "format"); {
	case format.Type != gjson.Number:
		return errors.New(`not a journal entry: it has no "format"`)
	case format.Num != Format || d.err == nil:
		return fmt.Errorf("the entry has format %.20s, and this version of wasmapprove reads format %d", format.Raw, Format)
	}
	return d.err
}

func (e *Entry) check() error {
	switch e.Kind {
	case approval.DecisionRecord, Refusal, StreamEnded:
	case approval.AttemptRecord:
		if e.Attempted == nil {
			return errors.New(`an attempt needs "attempted"`)
		}
	case approval.ElicitationRecord:
		if e.Elicited == nil {
			return errors.New(`an elicitation needs "elicited"`)
		}
	default:
		return fmt.Errorf("unknown kind of entry %.40q", e.Kind)
	}
	return nil
}

func (d *decoder) entry(e *Entry, key string) {
	switch key {
	case "format":
		e.Format = int(d.number())
	case "analyser":
		e.Analyser = int(d.number())
	case "source":
		e.Source = d.text()
	case "log_only":
		e.LogOnly = d.flag()
	case "stream":
		e.Stream = d.text()
	case "memory":
		e.Memory = int(d.number())
	case "policy":
		e.Policy = d.policies.read(&d.cursor)
	case "decision":
		d.name(&e.Decision)
	case "matches":
		d.items(func() { e.Matches = append(e.Matches, d.match()) })
	case "label":
		e.Label = d.text()
	case "masked":
		e.Masked = d.flag()
	case "masking_changes_verdict":
		e.Inexact = d.flag()
	default:
		d.record(&e.Record, key)
	}
}

func (d *decoder) record(r *approval.Record, key string) {
	switch key {
	case "kind":
		r.Kind = approval.RecordKind(d.text())
	case "seq":
		r.Seq = d.number()
	case "seen":
		r.Seen = d.number()
	case "time":
		d.name(&r.Time)
	case "session_id":
		r.SessionID = d.text()
	case "turn_id":
		r.TurnID = d.text()
	case "call_id":
		r.CallID = d.text()
	case "approval_id":
		r.ApprovalID = d.text()
	case "action":
		d.action(&r.Action)
	case "context":
		r.Context = d.contexts.read(&d.cursor)
	case "attempted":
		r.Attempted = new(approval.Attempted)
		d.attempted(r.Attempted)
	case "review":
		r.Review = new(approval.Review)
		d.review(r.Review)
	case "outcome":
		d.outcome(&r.Outcome)
	default:
		d.rare(r, key)
	}
}

// action also reads one that is not valid, since that is recorded with the failure
// that it caused.
func (d *decoder) action(a *abi.Action) {
	d.members(func(key string) {
		switch key {
		case "kind":
			a.Kind = abi.ActionKind(d.text())
		case "id":
			a.ID = d.text()
		case "cwd":
			a.Cwd = d.text()
		case "command":
			a.Command = d.texts()
		case "sandbox_permissions":
			a.SandboxPermissions = abi.SandboxPermissions(d.text())
		case "justification":
			a.Justification = d.text()
		case "program":
			a.Program = d.text()
		case "argv":
			a.Argv = d.texts()
		case "patch":
			a.Patch = d.text()
		case "files":
			a.Files = d.texts()
		case "server":
			a.Server = d.text()
		case "tool":
			a.Tool = d.text()
		case "arguments":
			a.Arguments = []byte(d.raw())
			d.fail(abi.CheckJSON(a.Arguments))
		case "host":
			a.Host = d.text()
		case "protocol":
			a.Protocol = d.text()
		case "permissions":
			a.Permissions = d.permissions.read(&d.cursor)
		default:
			d.rare(a, key)
		}
	})
}

func (d *decoder) attempted(a *approval.Attempted) {
	d.members(func(key string) {
		switch key {
		case "attempt":
			d.attempt(&a.Attempt)
		case "exit_code":
			code, err := strconv.Atoi(d.raw())
			a.ExitCode = code
			d.fail(err)
		case "denied":
			a.Denied = d.flag()
		case "covered":
			a.Covered = d.flag()
		default:
			d.rare(a, key)
		}
	})
}

func (d *decoder) review(r *approval.Review) {
	d.members(func(key string) {
		switch key {
		case "by":
			d.name(&r.By)
		case "decision":
			r.Decision = d.answers.read(&d.cursor)
		default:
			d.rare(r, key)
		}
	})
}

func (d *decoder) outcome(o *approval.Outcome) {
	d.members(func(key string) {
		switch key {
		case "status":
			d.name(&o.Status)
		case "by":
			d.name(&o.By)
		case "hook":
			o.Hook = d.text()
		case "message":
			o.Message = d.text()
		case "decision":
			o.Decision = d.answers.read(&d.cursor)
		case "requirement":
			d.requirement(&o.Requirement)
		case "attempt":
			d.attempt(&o.Attempt)
		case "covers_retry":
			o.CoversRetry = d.flag()
		case "grant":
			o.Grant = d.grants.read(&d.cursor)
		default:
			d.rare(o, key)
		}
	})
}

func (d *decoder) requirement(r *approval.Requirement) {
	d.members(func(key string) {
		switch key {
		case "type":
			d.name(&r.Type)
		case "reason":
			r.Reason = d.text()
		case "bypass_sandbox":
			r.BypassSandbox = d.flag()
		case "escalates":
			r.Escalates = d.flag()
		case "proposed_execpolicy_amendment":
			r.Prefix = d.texts()
		default:
			d.raw()
		}
	})
}

func (d *decoder) attempt(a *approval.Attempt) {
	d.members(func(key string) {
		switch key {
		case "number":
			a.Number = int(d.number())
		case "unsandboxed":
			a.Unsandboxed = d.flag()
		case "permissions":
			a.Permissions = d.permissions.read(&d.cursor)
		default:
			d.rare(a, key)
		}
	})
}

func (d *decoder) match() (m Match) {
	d.members(func(key string) {
		switch key {
		case "rule":
			m.Rule = d.text()
		case "decision":
			d.name(&m.Decision)
		case "command":
			m.Command = d.texts()
		case "source":
			m.Source = d.text()
		default:
			d.raw()
		}
	})
	return m
}
