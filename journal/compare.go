package journal

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/shell"
)

// A Difference is one thing that came out otherwise than it was recorded.
type Difference struct {
	Field string `json:"field"`
	Was   string `json:"was"`
	Now   string `json:"now"`
}

type differences []Difference

func (d *differences) text(field, was, now string) {
	if was != now {
		*d = append(*d, Difference{field, was, now})
	}
}

func (d *differences) flag(field string, was, now bool) {
	d.text(field, strconv.FormatBool(was), strconv.FormatBool(now))
}

func (d *differences) words(field string, was, now []string) {
	if !slices.Equal(was, now) {
		d.text(field, shell.Join(was), shell.Join(now))
	}
}

// rare compares two values as JSON, unless they are the same to begin with.
func rare[T comparable](d *differences, field string, was, now T) {
	if was != now && !reflect.DeepEqual(was, now) {
		a, _ := json.Marshal(was) // strings and booleans always marshal
		b, _ := json.Marshal(now)
		d.text(field, string(a), string(b))
	}
}

// conduct compares what was to happen to the action.
func (d *differences) conduct(was, now *Entry) {
	a, b := &was.Outcome, &now.Outcome
	d.text("status", a.Status.String(), b.Status.String())
	d.text("by", a.By.String(), b.By.String())
	d.text("requirement", a.Requirement.Type.String(), b.Requirement.Type.String())
	d.flag("unsandboxed", a.Attempt.Unsandboxed, b.Attempt.Unsandboxed)
	d.flag("covers_retry", a.CoversRetry, b.CoversRetry)
}

// grounds compares the rest of what does not quote the action.
func (d *differences) grounds(was, now *Entry, names bool) {
	a, b := &was.Outcome, &now.Outcome
	d.text("decision", was.Decision.String(), now.Decision.String())
	d.text("label", was.Label, now.Label)
	d.text("answer", a.Decision.Kind.String(), b.Decision.Kind.String())
	d.text("hook", a.Hook, b.Hook)
	d.flag("bypass_sandbox", a.Requirement.BypassSandbox, b.Requirement.BypassSandbox)
	d.flag("escalates", a.Requirement.Escalates, b.Requirement.Escalates)
	d.text("attempt", strconv.Itoa(a.Attempt.Number), strconv.Itoa(b.Attempt.Number))
	d.flag("amended", a.Amendment != nil, b.Amendment != nil)
	same := func(x, y Match) bool {
		return x.Decision == y.Decision && (x.Rule == y.Rule || !names && x.Rule == x.Source && y.Rule == y.Source)
	}
	if !slices.EqualFunc(was.Matches, now.Matches, same) {
		*d = append(*d, Difference{"matches", listMatches(was.Matches), listMatches(now.Matches)})
	}
}

// wording compares what may quote the action.
func (d *differences) wording(was, now *Entry) {
	a, b := &was.Outcome, &now.Outcome
	quoting := func(field, x, y string) {
		if x != y && unplaced(x, was) != unplaced(y, now) {
			d.text(field, x, y)
		}
	}
	quoting("reason", a.Requirement.Reason, b.Requirement.Reason)
	if a.Message != a.Requirement.Reason || b.Message != b.Requirement.Reason {
		quoting("message", a.Message, b.Message)
	}
	d.words("proposed_execpolicy_amendment", a.Requirement.Prefix, b.Requirement.Prefix)
	d.text("warning", a.Warning, b.Warning)
	rare(d, "permissions", a.Attempt.Permissions, b.Attempt.Permissions)
	rare(d, "grant", a.Grant, b.Grant)
	rare(d, "amendment", a.Amendment, b.Amendment)
}

// unplaced takes out of text the places of e's rules, which an edit above moves.
func unplaced(text string, e *Entry) string {
	for _, m := range e.Matches {
		text = strings.ReplaceAll(text, m.Source, "")
	}
	return text
}

func listMatches(matches []Match) string {
	names := make([]string, len(matches))
	for i, m := range matches {
		names[i] = m.Rule + " (" + m.Decision.String() + ")"
	}
	return strings.Join(names, ", ")
}

// compare returns all that differs. Unless the policy is the same, a rule that
// has no id may have moved to another line.
func compare(was, now *Entry) []Difference {
	var d differences
	d.conduct(was, now)
	d.grounds(was, now, slices.Equal(was.Policy, now.Policy))
	if !was.Masked {
		d.wording(was, now)
	}
	return d
}

// A Change is a way in which an action fares otherwise under another policy.
type Change string

// The changes, from the one that stands most in an agent's way.
const (
	NoChange       Change = ""
	NewlyForbidden Change = "newly_forbidden"
	NewlyAsked     Change = "newly_asked"
	NewlyAllowed   Change = "newly_allowed"

	// OtherChange is for the rest: an action that no rule allows any more and that
	// is left to the sandbox, one that enters or leaves the sandbox, or a question
	// that somebody else answers.
	OtherChange Change = "otherwise_changed"
)

func changeOf(was, now *Entry) Change {
	switch before, after := was.Effect(), now.Effect(); {
	case before == after && after == Forbidden:
		return NoChange
	case before == after:
		var d differences
		if d.conduct(was, now); d == nil {
			return NoChange
		}
	case after == Forbidden:
		return NewlyForbidden
	case after == Asked:
		return NewlyAsked
	case after == Allowed, after == Unmatched && before != Allowed:
		return NewlyAllowed
	}
	return OtherChange
}

// culprit returns the rule or hook whose coming or going explains a change, or ""
// if it follows from an earlier one, as when an answer is no longer in the cache.
func culprit(was, now *Entry) string {
	if now.Outcome.By == approval.ByHook {
		return now.Outcome.Hook
	}
	came, went := newIn(now, was), newIn(was, now)
	if was.Decision.Restricts() && !now.Decision.Restricts() {
		return cmp.Or(went, came, was.Rule())
	}
	if rule := cmp.Or(came, was.Outcome.Hook, went); rule != "" || was.Decision == now.Decision && was.Decision != abi.Allow {
		return rule
	}
	return cmp.Or(now.Rule(), was.Rule())
}

// newIn returns the first rule that has e's decision and no equal in other.
func newIn(e, other *Entry) string {
	for _, m := range e.Matches {
		equal := func(o Match) bool {
			return o.Decision == m.Decision && (o.Rule == m.Rule && m.Rule != m.Source || slices.Equal(o.Command, m.Command))
		}
		if m.Decision == e.Decision && !slices.ContainsFunc(other.Matches, equal) {
			return m.Rule
		}
	}
	return ""
}
