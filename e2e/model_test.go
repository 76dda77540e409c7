//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// A step is a call that the model makes.
type step struct {
	tool string // the client's shell tool if empty
	args map[string]any

	// before is run first, with what the model was told of the earlier steps.
	before func(told []string)
}

func shell(script string) step { return step{args: map[string]any{"command": script}} }

// A model speaks the API of all three clients. It makes its calls one by one.
type model struct {
	*httptest.Server
	steps []step

	mu   sync.Mutex
	told []string // the result of each step
}

func newModel(t *testing.T, steps []step) *model {
	m := &model{steps: steps}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

func (m *model) results() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.told
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := gjson.ParseBytes(body)
	var events []string
	switch path := r.URL.Path; {
	case r.Method != http.MethodPost:
	case path == "/v1/responses":
		events = responses(m.next(request, `input.#(type%"*_call_output")#.output`))
	case path == "/v1/messages":
		events = messages(m.next(request, `messages.#.content|@flatten|#(type=="tool_result")#.content`))
	case strings.HasSuffix(path, ":streamGenerateContent"):
		events = candidates(m.next(request, `contents.#.parts|@flatten|#.functionResponse.response`))
	}
	if events == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name := gjson.Get(event, "type").Str; name != "" {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

// next returns the number of the step that is due, and the step unless all are done.
func (m *model) next(request gjson.Result, resultsAt string) (int, *step) {
	if !request.Get("tools.0").Exists() {
		return -1, nil // the client wants a title, or the like
	}
	var told []string
	for _, result := range request.Get(resultsAt).Array() {
		told = append(told, result.String())
	}
	m.mu.Lock()
	m.told = told
	m.mu.Unlock()
	n := len(told)
	if n >= len(m.steps) {
		return n, nil
	}
	if before := m.steps[n].before; before != nil {
		before(told)
	}
	return n, &m.steps[n]
}

func marshal(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func (s *step) name(shellTool string) string {
	if s.tool == "" {
		return shellTool
	}
	return s.tool
}

func responses(n int, s *step) []string {
	item := `{"type":"message","role":"assistant","id":"msg","content":[{"type":"output_text","text":"done"}]}`
	switch {
	case s == nil:
	case s.tool == "apply_patch":
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%d","name":"apply_patch","input":%s}`, n, marshal(s.args["input"]))
	default:
		arguments := strings.Replace(marshal(s.args), `"command":`, `"cmd":`, 1)
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","name":%q,"arguments":%s}`, n, s.name("exec_command"), marshal(arguments))
	}
	return []string{
		fmt.Sprintf(`{"type":"response.created","response":{"id":"resp_%d"}}`, n),
		`{"type":"response.output_item.done","item":` + item + `}`,
		fmt.Sprintf(`{"type":"response.completed","response":{"id":"resp_%d","usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}}`, n),
	}
}

func messages(n int, s *step) []string {
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"done"}`, "end_turn"
	if s != nil {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, n, s.name("Bash"))
		delta, stop = `{"type":"input_json_delta","partial_json":`+marshal(marshal(s.args))+`}`, "tool_use"
	}
	return []string{
		fmt.Sprintf(`{"type":"message_start","message":{"id":"msg_%d","type":"message","role":"assistant","model":"m","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`, n),
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`,
	}
}

func candidates(n int, s *step) []string {
	part := `{"text":"done"}`
	if s != nil {
		part = fmt.Sprintf(`{"functionCall":{"id":"call_%d","name":%q,"args":%s}}`, n, s.name("run_shell_command"), marshal(s.args))
	}
	return []string{`{"candidates":[{"content":{"role":"model","parts":[` + part +
		`]},"finishReason":"STOP","index":0}],"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":1,"totalTokenCount":2}}`}
}
