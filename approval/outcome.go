package approval

import (
	"errors"

	"github.com/wasmapprove/wasmapprove/policy"
)

// The ways in which an action is refused. Tell them apart with [errors.Is]; the
// text of the error that wraps one is what to tell the agent.
var (
	ErrForbidden = errors.New("forbidden by policy") // nobody was asked
	ErrDenied    = errors.New("denied")              // by a hook or a reviewer
	ErrTimedOut  = errors.New("review timed out")
	ErrAborted   = errors.New("turn aborted") // the turn is over

	// ErrUnanswered says that approval is needed and there was nobody to give it.
	// A reviewer may return it to leave the question to the caller.
	ErrUnanswered = errors.New("approval is needed, and there is nobody to ask")
)

// An Outcome is what came of an action. It is filled in for a refusal too.
type Outcome struct {
	Status Status `json:"status"`

	// Message says why the action is refused.
	Message string `json:"message,omitempty"`

	// By says who decided or, with StatusUnanswered, who would have. Hook names
	// the hook, if one did.
	By   Source `json:"by"`
	Hook string `json:"hook,omitempty"`

	// Decision is what a hook, a reviewer or the cache decided, once checked
	// against the request. It means nothing if By is ByPolicy.
	Decision ReviewDecision `json:"decision,omitzero"`

	Verdict     policy.Verdict `json:"-"`
	Requirement Requirement    `json:"requirement"`

	// Attempt says how to carry out an approved action.
	Attempt Attempt `json:"attempt,omitzero"`

	// CoversRetry says that the approval extends to a retry without the sandbox.
	CoversRetry bool `json:"covers_retry,omitempty"`

	// Grant answers a request for permissions. A refusal grants nothing.
	Grant Grant `json:"grant,omitzero"`

	// Amendment is the rule that the decision added, if it added one. Warning says
	// why one could not be.
	Amendment *Amendment `json:"amendment,omitempty"`
	Warning   string     `json:"warning,omitempty"`
}

// Label returns the name of o for telemetry: the label of its decision, or else
// "skipped" or the name of its status.
func (o *Outcome) Label() string {
	switch {
	case o.By != ByPolicy && o.Status != StatusUnanswered:
		return o.Decision.Label()
	case o.Status == StatusApproved:
		return "skipped"
	}
	return o.Status.String()
}

// err returns nil unless o refuses. cause is for a failure or a cancellation.
func (o *Outcome) err(cause error) error {
	switch o.Status {
	case StatusApproved, StatusFinished:
		return nil
	case StatusForbidden:
		cause = ErrForbidden
	case StatusDenied:
		cause = ErrDenied
	case StatusTimedOut:
		cause = ErrTimedOut
	case StatusAborted:
		cause = ErrAborted
	case StatusUnanswered:
		cause = ErrUnanswered
	}
	return &refusal{o.Message, cause}
}

// A refusal is an error with the text that the agent is to see.
type refusal struct {
	message string
	cause   error
}

func (r *refusal) Error() string { return r.message }
func (r *refusal) Unwrap() error { return r.cause }

// A Status is how a decision ended. Only [StatusApproved] lets anything run.
type Status uint8

// The statuses. Those of refusals match the errors with the same names.
const (
	StatusFailed   Status = iota // the action or the policy could not be evaluated
	StatusApproved               // or no approval was needed
	StatusForbidden
	StatusDenied
	StatusTimedOut
	StatusAborted
	StatusUnanswered
	StatusCanceled // the caller's context was done first
	StatusFinished // in the record of an attempt: no other follows
)

var statusNames = [...]string{"failed", "approved", "forbidden", "denied", "timed_out", "aborted", "unanswered", "canceled", "finished"}

func (s Status) String() string { return nameOf(statusNames[:], s) }

// MarshalText implements [encoding.TextMarshaler].
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Status) UnmarshalText(text []byte) error {
	i, err := lookup("status", statusNames[:], string(text))
	*s = Status(i)
	return err
}

// A Source is who decided.
type Source uint8

// The sources of a decision.
const (
	ByPolicy Source = iota // the rules, the mode and the sandbox: nobody was asked
	ByHook
	ByGuardian
	ByUser
	ByCache         // a user's earlier answer for the session
	ByFirstApproval // a retry that the approval of the first attempt covered
)

var sourceNames = [...]string{"policy", "hook", "guardian", "user", "cache", "first_approval"}

func (s Source) String() string { return nameOf(sourceNames[:], s) }

// MarshalText implements [encoding.TextMarshaler].
func (s Source) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Source) UnmarshalText(text []byte) error {
	i, err := lookup("source", sourceNames[:], string(text))
	*s = Source(i)
	return err
}
