package journal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/patch"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/policy"
)

// Format is the version of the entries that this package writes. It reads those
// of every earlier version.
const Format = 1

// analyser is the version of the way in which scripts are read.
const analyser = shell.Version

// maxLineBytes bounds an entry. It has room for the longest script.
const maxLineBytes = 8 << 20

// The kinds of entry, besides a session's decisions, attempts and elicitations.
const (
	// Refusal is for a call that was refused before any session saw it.
	Refusal approval.RecordKind = "refusal"

	// StreamEnded follows the last entry of a session that remembered something.
	StreamEnded approval.RecordKind = "stream_ended"
)

// An Entry is one line of a journal.
type Entry struct {
	Format   int `json:"format"`
	Analyser int `json:"analyser,omitempty"`

	// Source names the front end. LogOnly says that it did not act on the outcome.
	Source  string `json:"source,omitempty"`
	LogOnly bool   `json:"log_only,omitempty"`

	// Stream tells one [approval.Session] from all others, which SessionID does not:
	// each call of a hook is a stream of its own. Memory counts the stream's
	// earlier entries with an answer for the session to remember.
	Stream string `json:"stream,omitempty"`
	Memory int    `json:"memory,omitempty"`

	Policy []Layer `json:"policy,omitempty"`

	approval.Record

	// Decision and Matches are those of the verdict, and Label is the outcome's.
	Decision abi.Decision `json:"decision,omitempty"`
	Matches  []Match      `json:"matches,omitempty"`
	Label    string       `json:"label,omitempty"`

	// Masked says that a secret or a file's body was left out. Inexact says that the
	// outcome depended on what was, so that the entry cannot be replayed.
	Masked  bool `json:"masked,omitempty"`
	Inexact bool `json:"masking_changes_verdict,omitempty"`

	// Place is where the entry was read.
	Place Place `json:"-"`
}

// A Layer names one bundle of the policy that was in force.
type Layer struct {
	Name   string `json:"name"`
	Level  string `json:"level"`
	Digest string `json:"digest"`
}

var levelNames = [...]string{policy.User: "user", policy.Managed: "managed", policy.Project: "project", policy.Builtin: "builtin"}

func layersOf(p *policy.Policy) (layers []Layer) {
	if p == nil {
		return nil
	}
	for _, l := range p.Layers() {
		layers = append(layers, Layer{l.Name, levelNames[l.Level], l.Bundle.Digest.String()})
	}
	return layers
}

// A Match is a rule that applied, with the first command that it applied to.
type Match struct {
	Rule     string       `json:"rule"` // its id, or else its source
	Decision abi.Decision `json:"decision"`
	Command  []string     `json:"command,omitempty"`
	Source   string       `json:"source,omitempty"` // file:line
}

// conclude sets the outcome of e, and what is kept of its verdict.
func (e *Entry) conclude(o *approval.Outcome) {
	e.Outcome, e.Label, e.Decision, e.Matches = *o, o.Label(), o.Verdict.Decision, nil
	e.Outcome.Verdict = policy.Verdict{}
	type key struct {
		name     string
		decision abi.Decision
	}
	seen := map[key]bool{}
	for i := range o.Verdict.Matches {
		m := &o.Verdict.Matches[i]
		var source string
		if m.Rule.File != "" {
			source = m.Rule.Source()
		}
		if k := (key{cmp.Or(m.Rule.ID, source), m.Decision}); !seen[k] {
			seen[k], e.Matches = true, append(e.Matches, Match{k.name, m.Decision, m.Command, source})
		}
	}
}

// remembers reports whether e has an answer that later steps may depend on.
func (e *Entry) remembers() bool {
	if e.Review == nil {
		return false
	}
	switch e.Review.Decision.Kind {
	case approval.ApprovedForSession, approval.ApprovedWithPrefix, approval.ApprovedToolAlways, approval.AmendedNetwork:
		return true
	}
	return false
}

// An Effect is what the policy did about a step, whatever a reviewer then said.
type Effect string

// The effects.
const (
	NoEffect  Effect = ""          // nothing was to be decided
	Forbidden Effect = "forbidden" // by a rule, a hook, the mode or a failure
	Asked     Effect = "asked"     // of a reviewer, or of the session's cache
	Unmatched Effect = "unmatched" // left to the sandbox, or to the agent's own settings
	Allowed   Effect = "allowed"   // by a rule or a hook
)

// Effect returns what the policy did about e.
func (e *Entry) Effect() Effect {
	switch o := &e.Outcome; {
	case e.Kind == StreamEnded, o.Status == approval.StatusFinished:
		return NoEffect
	case o.By == approval.ByHook && o.Status == approval.StatusApproved:
		return Allowed
	case o.By == approval.ByHook, o.Status == approval.StatusForbidden, o.Status == approval.StatusFailed,
		o.Requirement.Type == approval.Forbidden:
		return Forbidden
	case o.By != approval.ByPolicy, o.Requirement.Type == approval.NeedsApproval:
		return Asked
	case e.Decision == abi.Allow:
		return Allowed
	}
	return Unmatched
}

// Prompted reports whether e put a question to a person or the Guardian, or left
// one for the agent to put.
func (e *Entry) Prompted() bool {
	by := e.Outcome.By
	return (by == approval.ByUser || by == approval.ByGuardian) && (e.Review == nil || !e.Review.Shared)
}

// Rule returns the name of the hook or the first rule that decided e, or "".
func (e *Entry) Rule() string {
	if e.Outcome.Hook != "" {
		return e.Outcome.Hook
	}
	for _, m := range e.Matches {
		if m.Decision == e.Decision {
			return m.Rule
		}
	}
	return ""
}

// Subject returns what e is about, for people. It is the agent's text: escape it.
func (e *Entry) Subject() string {
	switch a := &e.Action; {
	case e.Elicited != nil:
		return e.Elicited.Server + " asks: " + e.Elicited.Message
	case len(a.Command) == 3 && (a.Command[1] == "-lc" || a.Command[1] == "-c") && strings.HasSuffix(a.Command[0], "sh"):
		return a.Command[2]
	case a.Kind == abi.ExecCommand:
		return shell.Join(a.Command)
	case a.Kind == abi.Execve:
		return shell.Join(a.Argv)
	case a.Kind == abi.NetworkAccess:
		return "connect " + a.Host
	case a.Kind == abi.ReadFile:
		return "read " + shell.Join(a.Files)
	case a.Kind == abi.ApplyPatch:
		files := slices.Clone(a.Files)
		for change := range patch.Changes(a.Patch) {
			files = append(files, change.Path)
		}
		return "edit " + shell.Join(files)
	default:
		return strings.TrimSpace(a.ToolName() + " " + string(a.Arguments) + a.Reason)
	}
}
