package agent

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// Any payload ends in a reply that its client can read. An error blocks, and so
// does a call in which encoding/json finds what the rules ban.
func FuzzPayload(f *testing.F) {
	captured, err := os.ReadFile("../../testdata/cases/hook-payloads.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(string(captured)) {
		f.Add([]byte(gjson.Get(line, "payload").Raw))
	}
	for _, event := range []Event{PreToolUse, BeforeTool, PermissionRequest} {
		f.Add(payload(event, "Bash", `{"c\u006fmmand":"ban"}`))
		f.Add(payload(event, "Read", `{"file_path":"/repo/.env"}`))
		f.Add(payload(event, "WebFetch", `{"url":"https://bad.example"}`))
		f.Add(payload(event, "Grep", `{"glob":"**/{a,.e*}"}`))
	}
	g := newGate(f)
	g.DryRun = true
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, client := range Clients() {
			call, err := client.Parse(payload)
			a := Answer{Decision: NoOpinion}
			if err == nil && len(call.Actions) > 0 {
				a, err = g.Decide(t.Context(), call)
			}
			r := call.Reply(a)
			if err != nil {
				r = call.Refuse(err.Error())
			}
			if len(r.Stdout) > 0 && (!json.Valid(r.Stdout) || bytes.Count(r.Stdout, []byte("\n")) != 1) {
				t.Fatalf("%s gets %q", client, r.Stdout)
			}
			said := gjson.GetBytes(r.Stdout, "[decision,hookSpecificOutput.permissionDecision,hookSpecificOutput.decision.behavior].0").Str
			if (err != nil || isBanned(payload)) && said != "deny" || err != nil && r.Status != blockingStatus {
				t.Fatalf("after %v, %s gets %q and status %d", err, client, r.Stdout, r.Status)
			}
		}
	})
}

func isBanned(payload []byte) bool {
	var call map[string]any
	_ = json.Unmarshal(payload, &call)
	event, _ := call["hook_event_name"].(string)
	input, _ := call["tool_input"].(map[string]any)
	return !Event(event).idle() && call["mcp_context"] == nil && (call["tool_name"] == "Bash" && input["command"] == "ban" ||
		call["tool_name"] == "Read" && input["file_path"] == "/repo/.env" ||
		call["tool_name"] == "WebFetch" && input["url"] == "https://bad.example")
}
