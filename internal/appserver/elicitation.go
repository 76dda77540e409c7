package appserver

import (
	"context"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/approval"
)

// appendElicited takes an MCP server's own question through the flow.
func (j *job) appendElicited(ctx context.Context, dst []byte) ([]byte, error) {
	e, err := readElicitation(gjson.Parse(j.subject))
	if err != nil {
		return dst, fmt.Errorf("elicitation: %w", err)
	}
	response, refusal := j.turn.Elicit(ctx, e)
	result := object{"action": response.Action, "content": response.Content, "_meta": response.Meta}
	if refusal != nil {
		result["message"] = refusal.Error()
	}
	return append(dst, marshal(result)...), nil
}

func readElicitation(value gjson.Result) (e approval.Elicitation, err error) {
	var schema, meta gjson.Result
	err = readParams(value,
		param{"serverName", &e.Server}, param{"mode", &e.Mode}, param{"message", &e.Message}, param{"_meta", &meta},
		param{"requestedSchema", &schema}, param{"url", &e.URL}, param{"elicitationId", &e.ID})
	e.Schema, e.Meta = rawOf(schema), rawOf(meta)
	switch form := e.Mode == "form" || e.Mode == "openai/form"; {
	case err != nil:
	case !form && e.Mode != "url":
		err = errors.New(`mode: want "form", "openai/form" or "url"`)
	case form && !schema.IsObject():
		err = errors.New(`a form needs a "requestedSchema"`)
	case !form && (e.URL == "" || e.ID == ""):
		err = errors.New(`the mode "url" needs a "url" and an "elicitationId"`)
	}
	return e, err
}

// elicit puts a question that the mode allows to the client.
func (t *thread) elicit(ctx context.Context, e approval.Elicitation) (approval.ElicitationResponse, error) {
	params := object{
		"threadId": t.id, "turnId": workerOf(ctx).turn.id,
		"serverName": e.Server, "mode": e.Mode, "message": e.Message, "_meta": e.Meta,
	}
	if e.Mode == "url" {
		params["url"], params["elicitationId"] = e.URL, e.ID
	} else {
		params["requestedSchema"] = e.Schema
	}
	answer, err := t.client.call(ctx, askElicitation, params)
	if err != nil {
		return approval.ElicitationResponse{}, err
	}
	return readElicited(answer)
}

func readElicited(answer gjson.Result) (approval.ElicitationResponse, error) {
	switch action := approval.ElicitationAction(answer.Get("action").Str); action {
	case approval.Accept, approval.Decline, approval.Cancel:
		return approval.ElicitationResponse{Action: action, Content: rawOf(answer.Get("content")), Meta: rawOf(answer.Get("_meta"))}, nil
	}
	return approval.ElicitationResponse{}, errors.New(`the answer has no valid "action"`) // it may hold what the user typed
}

// rawOf returns the JSON of value, or nil if it is null or absent.
func rawOf(value gjson.Result) rawJSON {
	if value.Type == gjson.Null {
		return nil
	}
	return rawJSON(value.Raw)
}
