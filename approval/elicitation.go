package approval

import (
	"context"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

// An Elicitation is a question that an MCP server has for the user.
type Elicitation struct {
	Server string `json:"-"`

	// Mode is "form", with a Schema, or "url", with a URL and an ID.
	Mode    string          `json:"mode"`
	Meta    json.RawMessage `json:"_meta,omitempty"`
	Message string          `json:"message"`
	Schema  json.RawMessage `json:"requested_schema,omitempty"`
	URL     string          `json:"url,omitempty"`
	ID      string          `json:"elicitation_id,omitempty"`
}

// An ElicitationResponse is the user's answer.
type ElicitationResponse struct {
	Action  ElicitationAction `json:"action"`
	Content json.RawMessage   `json:"content,omitempty"`
	Meta    json.RawMessage   `json:"_meta,omitempty"`
}

// An ElicitationAction is what the user did with a question.
type ElicitationAction string

// The actions. None of them ends the turn.
const (
	Accept  ElicitationAction = "accept"
	Decline ElicitationAction = "decline"
	Cancel  ElicitationAction = "cancel"
)

// Elicited is what is kept of an elicitation. It has nothing that the user typed.
type Elicited struct {
	Server  string `json:"server"`
	Message string `json:"message,omitempty"`

	// Confirmation says that it is a form with nothing to fill in.
	Confirmation bool `json:"confirmation,omitempty"`
}

// Elicit puts e to the user, never to the Guardian, if the mode allows that.
// Otherwise, and on any failure, it declines. The error is nil only for [Accept].
func (t *Turn) Elicit(ctx context.Context, e Elicitation) (ElicitationResponse, error) {
	var c call
	t.prepare(&c, ElicitationRecord, &abi.Action{})
	properties := gjson.GetBytes(e.Schema, "properties")
	c.Elicited = &Elicited{Server: e.Server, Message: e.Message, Confirmation: e.Mode == "form" && len(properties.Map()) == 0}

	var response ElicitationResponse
	if elicit := t.session.config.Elicit; elicit != nil && c.Context.Mode.Allows(AskElicitations) && !c.interrupted(ctx) {
		ctx, cancel := t.within(ctx)
		defer cancel(nil)
		var err error
		response, err = elicit(ctx, e)
		c.Review = &Review{By: ByUser, Decision: response.decision(err)}
	}
	c.judgeElicitation()
	if err := c.commit(ctx); err != nil {
		if response.Action != Cancel && c.Interruption == nil {
			return ElicitationResponse{Action: Decline}, err
		}
		return ElicitationResponse{Action: Cancel}, err
	}
	if response.Action = Accept; len(response.Content) == 0 {
		response.Content = json.RawMessage("{}")
	}
	return response, nil
}

func (r *ElicitationResponse) decision(err error) ReviewDecision {
	switch {
	case err != nil:
		return ReviewDecision{Rejection: "elicitation failed: " + err.Error()}
	case r.Action == Accept:
		return ReviewDecision{Kind: Approved}
	case r.Action == Cancel:
		return ReviewDecision{Rejection: "cancelled by user"}
	}
	return ReviewDecision{Rejection: "declined by user"}
}

// judgeElicitation makes an outcome of the mode and the user's answer, if any.
func (c *call) judgeElicitation() {
	o, mode := &c.Outcome, c.Context.Mode
	switch o.Requirement = ask(mode, AskElicitations, "", false); {
	case mode == Never && !c.Context.Sandbox.Restricted() && c.Elicited.Confirmation:
		o.Status, o.Requirement = StatusApproved, Requirement{Type: Skip}
	case o.Requirement.Type == Forbidden:
		o.Status, o.Message = StatusForbidden, o.Requirement.Reason
	case c.Review == nil:
		c.unanswered(ByUser)
	default:
		c.conclude(ByUser, c.Review.Decision)
	}
}
