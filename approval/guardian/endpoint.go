package guardian

import (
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

// answer returns what the model wrote, and whether it got to the end.
func (e endpoint) answer(reply gjson.Result) (text string, whole bool) {
	if e.responses {
		status := reply.Get("status").Str
		return textOf(reply.Get(`output.#(type=="message")#.content|@flatten`)), status == "" || status == "completed"
	}
	choice := reply.Get("choices.0")
	stop := choice.Get("finish_reason").Str
	return textOf(choice.Get("message.content")), stop != "length" && stop != "content_filter"
}

// textOf reads a message's content, which is a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Array() {
		if kind := part.Get("type").Str; kind == "text" || kind == "output_text" {
			text.WriteString(part.Get("text").Str)
		}
	}
	return text.String()
}
