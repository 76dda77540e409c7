package guardian

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

// An endpoint is where reviews are posted, in one of two dialects.
type endpoint struct {
	url       *url.URL
	responses bool // the Responses API, not Chat Completions
}

// parseEndpoint never quotes text, which may hold a credential.
func parseEndpoint(text string) (endpoint, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return endpoint{}, errors.New("the endpoint is not an http or https URL")
	}
	if u.User != nil {
		return endpoint{}, errors.New("the endpoint's URL holds credentials: give the key through the environment")
	}
	u.Path = strings.TrimRight(u.Path, "/")
	responses := strings.HasSuffix(u.Path, "/responses")
	if !responses && !strings.HasSuffix(u.Path, "/chat/completions") {
		u.Path += "/chat/completions"
	}
	return endpoint{u, responses}, nil
}

// private reports whether nobody on the way can read what is sent to e.
func (e endpoint) private() bool {
	address, _ := netip.ParseAddr(e.url.Hostname())
	return e.url.Scheme == "https" || e.url.Hostname() == "localhost" || address.IsLoopback()
}

// body returns the request for one verdict. It sets nothing, such as a
// temperature, that some models refuse.
func (e endpoint) body(model, instructions, evidence string) ([]byte, error) {
	type object = map[string]any
	messages := []object{{"role": "system", "content": instructions}, {"role": "user", "content": evidence}}
	format := object{"name": "verdict", "strict": true, "schema": json.RawMessage(verdictSchema)}
	if e.responses {
		format["type"] = "json_schema"
		return json.Marshal(object{"model": model, "input": messages, "store": false, "text": object{"format": format}})
	}
	return json.Marshal(object{
		"model": model, "messages": messages,
		"response_format": object{"type": "json_schema", "json_schema": format},
	})
}

// An answer is what the model wrote, in either dialect.
type answer struct {
	text, refusal string
	stopped       string // why it did not get to the end, if it did not
}

func (e endpoint) answer(reply gjson.Result) (a answer) {
	if !e.responses {
		choice := reply.Get("choices.0")
		if reason := choice.Get("finish_reason").Str; reason == "length" || reason == contentFilter {
			a.stopped = reason
		}
		a.refusal = choice.Get("message.refusal").Str
		a.add(choice.Get("message.content"))
		return a
	}
	if status := reply.Get("status").Str; status != "completed" {
		a.stopped = cmp.Or(reply.Get("incomplete_details.reason").Str, status)
	}
	for _, item := range reply.Get("output").Array() {
		if item.Get("type").Str == "message" && item.Get("phase").Str != "commentary" {
			a.add(item.Get("content"))
		}
	}
	return a
}

const contentFilter = "content_filter"

// add reads a message's content, which is a string or a list of parts.
func (a *answer) add(content gjson.Result) {
	if !content.IsArray() {
		a.text += content.Str
		return
	}
	for _, part := range content.Array() {
		switch part.Get("type").Str {
		case "text", "output_text":
			a.text += part.Get("text").Str
		case "refusal":
			a.refusal = part.Get("refusal").Str
		}
	}
}
