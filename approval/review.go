package approval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A Reviewer answers requests for approval: a person behind a prompt, or a
// model. It may be asked several at once, and must return when ctx is done.
//
// An error is never an approval. It denies the action, unless it is
// [ErrUnanswered], or [context.DeadlineExceeded], which counts as [TimedOut].
type Reviewer interface {
	Review(ctx context.Context, r Request) (ReviewDecision, error)
}

// ReviewerFunc makes a [Reviewer] of a function.
type ReviewerFunc func(ctx context.Context, r Request) (ReviewDecision, error)

// Review calls f.
func (f ReviewerFunc) Review(ctx context.Context, r Request) (ReviewDecision, error) {
	return f(ctx, r)
}

// A ReviewDecision is a reviewer's answer. The zero value denies. Its JSON is
// Codex's, except that one with a Grant is {"granted":GRANT}.
type ReviewDecision struct {
	Kind DecisionKind

	Rejection string           // for Denied, TimedOut and Abort: what the agent is told
	Prefix    []string         // for ApprovedWithPrefix
	Network   NetworkAmendment // for AmendedNetwork

	// Grant narrows an Approved request for permissions. Without one, Approved
	// grants it all for the turn, and ApprovedForSession for the session.
	Grant *Grant
}

// A DecisionKind is one of the eight things that a reviewer can answer.
type DecisionKind uint8

// The kinds of decision. Only a user's are remembered.
const (
	Denied             DecisionKind = iota // the turn goes on
	Approved                               // this once
	ApprovedForSession                     // and the same action again
	ApprovedWithPrefix                     // and from now on every command with the prefix
	ApprovedToolAlways                     // and from now on every call of the MCP tool
	AmendedNetwork                         // allow or deny the host from now on
	TimedOut                               // no verdict was reached
	Abort                                  // deny, and end the turn
)

var decisionNames = [...]string{
	"denied", "approved", "approved_for_session", "approved_execpolicy_amendment",
	"approved_mcp_policy_amendment", "network_policy_amendment", "timed_out", "abort",
}

func (k DecisionKind) String() string { return nameOf(decisionNames[:], k) }

// A NetworkAmendment allows or denies a host, on any port.
type NetworkAmendment struct {
	Host   string        `json:"host"`
	Action NetworkAction `json:"action"`
}

// A NetworkAction is what a [NetworkAmendment] does. Only [AllowHost] allows.
type NetworkAction string

// The actions of a network amendment.
const (
	AllowHost NetworkAction = "allow"
	DenyHost  NetworkAction = "deny"
)

// Label returns the name of d for telemetry. It holds none of d's text.
func (d ReviewDecision) Label() string {
	switch {
	case d.Kind == ApprovedWithPrefix:
		return "approved_with_amendment"
	case d.Kind != AmendedNetwork:
		return d.Kind.String()
	case d.Network.Action == AllowHost:
		return "approved_with_network_policy_allow"
	}
	return "denied_with_network_policy_deny"
}

// MarshalJSON implements [json.Marshaler].
func (d ReviewDecision) MarshalJSON() ([]byte, error) {
	name := abi.AppendString(nil, d.Kind.String())
	var member []byte
	switch {
	case d.Kind == Approved && d.Grant != nil:
		return json.Marshal(map[string]*Grant{"granted": d.Grant})
	case d.Kind == Denied:
		member = abi.AppendString([]byte(`"rejection":`), d.Rejection)
	case d.Kind == ApprovedWithPrefix:
		member = abi.AppendStrings([]byte(`"proposed_execpolicy_amendment":`), d.Prefix)
	case d.Kind == AmendedNetwork:
		member = abi.AppendString([]byte(`"network_policy_amendment":{"host":`), d.Network.Host)
		member = append(abi.AppendString(append(member, `,"action":`...), string(d.Network.Action)), '}')
	default:
		return name, nil
	}
	return fmt.Appendf(nil, "{%s:{%s}}", name, member), nil
}

// UnmarshalJSON implements [json.Unmarshaler]. After an error, d denies.
func (d *ReviewDecision) UnmarshalJSON(data []byte) (err error) {
	if *d, err = decisionFromJSON(gjson.ParseBytes(data)); err != nil {
		*d = ReviewDecision{}
		return fmt.Errorf("review decision: %w", err)
	}
	return nil
}

func decisionFromJSON(value gjson.Result) (d ReviewDecision, err error) {
	if value.Type == gjson.String {
		i, err := lookup("decision", decisionNames[:], value.Str)
		if d.Kind = DecisionKind(i); d.Kind == ApprovedWithPrefix || d.Kind == AmendedNetwork {
			err = fmt.Errorf("%s needs its amendment", d.Kind)
		}
		return d, err
	}
	if len(value.Map()) != 1 {
		return d, errors.New("want a string, or an object with one key")
	}
	err = members(value, func(key string, body gjson.Result) (err error) {
		d.Kind = DecisionKind(max(0, slices.Index(decisionNames[:], key)))
		switch key {
		case "granted":
			d.Kind, d.Grant = Approved, new(Grant)
			return set(d.Grant, body, decode)
		case "denied":
			d.Rejection = body.Get("rejection").Str
		case "approved_execpolicy_amendment":
			d.Prefix, err = decode[[]string](body.Get("proposed_execpolicy_amendment"))
		case "network_policy_amendment":
			if d.Network, err = decode[NetworkAmendment](body.Get(key)); err == nil {
				_, err = lookup("action", []string{string(AllowHost), string(DenyHost)}, string(d.Network.Action))
			}
		default:
			err = errUnknownKey
		}
		return err
	})
	return d, err
}
