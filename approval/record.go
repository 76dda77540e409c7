package approval

import (
	"cmp"
	"context"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A Record is one step of a session: all that it depended on, and what came of
// it. A session's records come one at a time, in the order in which they took
// effect, and each can be replayed given only those before it.
type Record struct {
	Kind RecordKind `json:"kind"`

	// Seq counts the session's records from 1. Seen is the Seq of the last one
	// before this step began: the step saw the cache and the amendments as they
	// were then.
	Seq  uint64 `json:"seq"`
	Seen uint64 `json:"seen,omitempty"`

	Time       time.Time `json:"time,omitzero"`
	SessionID  string    `json:"session_id,omitempty"`
	TurnID     string    `json:"turn_id,omitempty"`
	CallID     string    `json:"call_id,omitempty"`
	ApprovalID string    `json:"approval_id,omitempty"`

	// Context includes what had been granted. The record of an attempt depends on
	// it and on Action only if Attempted.Denied is set.
	Action  abi.Action `json:"action,omitzero"`
	Context Context    `json:"context,omitzero"`

	// Trigger is the running command that wanted network access.
	Trigger *abi.Action `json:"trigger,omitempty"`

	// Attempted is set in the record of an attempt, and Elicited in that of an
	// elicitation.
	Attempted *Attempted `json:"attempted,omitempty"`
	Elicited  *Elicited  `json:"elicited,omitempty"`

	// What the world answered. Links has the paths that were resolved and led
	// elsewhere, Hooks the hooks that had an opinion, and SaveError what the Store
	// made of an amendment.
	Links        map[string]string `json:"links,omitempty"`
	Hooks        []HookAnswer      `json:"hooks,omitempty"`
	Review       *Review           `json:"review,omitempty"`
	SaveError    string            `json:"save_error,omitempty"`
	Interruption *Interruption     `json:"interruption,omitempty"`

	Outcome Outcome `json:"outcome,omitzero"`
}

// A RecordKind says what kind of step a record is of.
type RecordKind string

// The kinds of record.
const (
	TurnBegan         RecordKind = "turn_began"
	TurnEnded         RecordKind = "turn_ended"
	DecisionRecord    RecordKind = "decision"    // whether an action may go ahead
	AttemptRecord     RecordKind = "attempt"     // how an attempt went, and whether it is retried
	ElicitationRecord RecordKind = "elicitation" // a question of an MCP server
)

// Attempted is what is kept of an attempt. It has none of the output.
type Attempted struct {
	Attempt  Attempt `json:"attempt"`
	ExitCode int     `json:"exit_code"`

	// Error is set if the attempt could not be made, or was cut short.
	Error string `json:"error,omitempty"`

	// Denied says that the sandbox seems to have stopped it, and that the host
	// would try again. Network is the connection that was blocked, if one was.
	Denied  bool            `json:"denied,omitempty"`
	Network *NetworkContext `json:"network,omitempty"`

	// Covered says that the approval of this attempt extends to a retry.
	Covered bool `json:"covered,omitempty"`
}

// A HookAnswer is the opinion of one hook. A failure is a denial.
type HookAnswer struct {
	Name  string    `json:"name"`
	Event abi.Event `json:"event"`
	abi.HookOutput
	BypassSandbox bool `json:"bypass_sandbox,omitempty"`

	// InBundle says that the hook is the policy's, so that a replay runs it again.
	InBundle bool `json:"in_bundle,omitempty"`
}

// A Review is the answer of a reviewer, as it was given. An error is a denial.
type Review struct {
	By       Source         `json:"by"`
	Decision ReviewDecision `json:"decision"`

	// Message is the text of a timeout or an abort, which their JSON has no place for.
	Message string `json:"message,omitempty"`

	// Shared says that another request for the same host had the prompt, and that
	// this is what came of that one.
	Shared bool `json:"shared,omitempty"`
}

// newReview returns the review of d, in a form that loses nothing as JSON.
func newReview(by Source, d ReviewDecision) *Review {
	r := &Review{By: by, Decision: d}
	switch {
	case d.Kind > Abort, d.Grant != nil && d.Grant.Scope > ForSession,
		d.Kind == AmendedNetwork && d.Network.Action != AllowHost && d.Network.Action != DenyHost:
		r.Decision = ReviewDecision{Rejection: "approval request failed: the decision is malformed"}
	case d.Kind == TimedOut, d.Kind == Abort:
		r.Decision, r.Message = ReviewDecision{Kind: d.Kind}, d.Rejection
	case d.Grant != nil && d.approves():
		r.Decision = ReviewDecision{Kind: Approved, Grant: d.Grant}
	}
	return r
}

func (r *Review) decision() ReviewDecision {
	d := r.Decision
	d.Rejection = cmp.Or(d.Rejection, r.Message)
	return d
}

// An Interruption is what ended a step from outside, whatever had been answered.
type Interruption struct {
	Status  Status `json:"status"`
	Message string `json:"message"`
}

// Replay takes the step of past again, under the session's policy, and returns
// its record. Links, Go hooks, reviewers and the Store are not consulted: past
// has their answers, and a question that it has none for is StatusUnanswered.
//
// Give a session of its own the records of one session, in order. Its cache and
// its amendments then grow as the original's did.
func (s *Session) Replay(past *Record) Record {
	c := call{session: s, past: past, Record: *past}
	c.Hooks, c.Review, c.Outcome = nil, nil, Outcome{}
	switch {
	case past.Kind == DecisionRecord:
		c.decide(context.Background())
	case past.Kind == AttemptRecord && past.Attempted != nil:
		c.reconsider(context.Background())
	case past.Kind == ElicitationRecord && past.Elicited != nil:
		c.Review = past.Review
		c.judgeElicitation()
	default:
		return *past
	}
	_ = c.commit(context.Background()) // the record has the refusal
	return c.Record
}
