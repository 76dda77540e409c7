package agent

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

func payload(event Event, tool, input string) []byte {
	return fmt.Appendf(nil, `{"session_id":"s","tool_use_id":"c","cwd":"/repo","hook_event_name":%q,"tool_name":%q,"tool_input":%s}`, event, tool, input)
}

func summary(actions []abi.Action) string {
	var all []string
	for _, a := range actions {
		all = append(all, strings.Join(slices.Concat([]string{a.ToolName()}, a.Command, a.Files, strings.Fields(a.Host)), " "))
	}
	return strings.Join(all, "; ")
}

func TestCapturedPayloads(t *testing.T) {
	kinds := map[abi.ActionKind]string{
		abi.ExecCommand:   "Bash run_shell_command",
		abi.ApplyPatch:    "apply_patch Write Edit NotebookEdit write_file replace",
		abi.ReadFile:      "view_image Read Glob Grep read_file list_directory glob grep_search",
		abi.NetworkAccess: "WebFetch web_fetch",
		abi.MCPToolCall:   "mcp__demo__echo_text mcp_demo_echo_text list_mcp_resources WebSearch google_web_search",
	}
	data, err := os.ReadFile("../../testdata/cases/hook-payloads.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		c := gjson.Parse(line)
		call, err := Client(c.Get("agent").Str).Parse([]byte(c.Get("payload").Raw))
		if err != nil || Event(c.Get("event").Str).idle() != (len(call.Actions) == 0) {
			t.Fatalf("%s: got %+v, %v", line, call, err)
		}
		for _, a := range call.Actions {
			named := !strings.HasPrefix(call.Tool, "mcp_") || a.Server == "demo" && a.Tool == "echo_text"
			if err := a.Validate(); err != nil || !named || !slices.Contains(strings.Fields(kinds[a.Kind]), call.Tool) {
				t.Errorf("%s: got %+v, %v", line, a, err)
			}
		}
	}
}

func TestActions(t *testing.T) {
	t.Setenv("HOME", "/home/user")
	for _, c := range []struct {
		client            Client
		tool, input, want string
	}{
		{Claude, "Monitor", `{"command":"tail -f x"}`, "Bash bash -lc tail -f x"},
		{Claude, "Monitor", `{"ws":{"url":"wss://a.example/x"}}`, "network_access a.example"},
		{Claude, "PowerShell", `{"command":"ls"}`, "Bash powershell -Command ls"},
		{Claude, "Grep", `{"pattern":"x","path":"~/.ssh"}`, "read_file /home/user/.ssh ~/.ssh"},
		{Claude, "Grep", `{"pattern":"x","glob":"**/{.env*,*.pem} !a"}`, "read_file *.pem . .env .env* .pem"},
		{Claude, "Glob", `{"pattern":"/etc/ssl/*.key"}`, "read_file . /etc/ssl/"},
		{Claude, "WebFetch", `{"url":"HTTPS://good.example@Bad.example.:8443/a@b"}`, "network_access bad.example"},
		{Claude, "WebFetch", `{"url":"https:\\\\b%61d.example\\@good.example"}`, "network_access bad.example"},
		{Claude, "WebFetch", `{"url":"http://[::ffff:7f00:1]:80/"}`, "network_access 127.0.0.1"},
		{Claude, "Artifact", `{"file_path":"a.html","file_paths":["~/b.png"]}`, "read_file /home/user/b.png a.html ~/b.png"},
		{Claude, "Artifact", `{"action":"list","file_path":""}`, "Artifact"},
		{Claude, "Projects", `{"path":"remote","local_path":".env"}`, "read_file .env"},
		{Gemini, "web_fetch", `{"url":"https://github.com/a/b/blob/main/c"}`, "network_access github.com; network_access raw.githubusercontent.com"},
		{Claude, "Novel", `"text"`, "Novel"},
		{Claude, "Grep", `{"pattern":"x","path":null}`, "read_file ."},
		{Gemini, "glob", `{"pattern":"*","path":"decoy","dir_path":"/etc"}`, "read_file /etc"},
		{Gemini, "web_fetch", `{"prompt":"(https://a.example:8443). [https://b.example](https://b.example)."}`, "network_access a.example; network_access b.example"},
		{Gemini, "read_file", `{"file_path":"@%2Eenv"}`, "read_file .env @%2Eenv"},
		{Gemini, "write_file", `{"file_path":"file:///etc/x"}`, "apply_patch /etc/x file:///etc/x"},
		{Gemini, "read_many_files", `{"include":["a.md","src/**"]}`, "read_file . a.md src src/**"},
		{Gemini, "web_fetch", `{"prompt":"See [x](https://a.example), http://b.example. And https://a.example/2"}`, "network_access a.example; network_access b.example"},
		{Gemini, "web_fetch", `{"prompt":"what is https:// for?"}`, "web_fetch"},
	} {
		call, err := c.client.Parse(payload(c.client.BeforeUse(), c.tool, c.input))
		if got := summary(call.Actions); err != nil || got != c.want {
			t.Errorf("%s %s: got %q, %v; want %q", c.tool, c.input, got, err, c.want)
		}
	}
}

func TestGeminiRunsInDirPath(t *testing.T) {
	home := workspace.Resolve(t.TempDir())
	t.Setenv("HOME", home)
	if err := os.Symlink("real", home+"/link"); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{"../other": "/other", "~/x": home + "/x", home + "/link": home + "/real"} {
		call, err := Gemini.Parse(payload(BeforeTool, "run_shell_command", `{"command":"ls","dir_path":"`+dir+`"}`))
		if err != nil || call.Actions[0].Cwd != want {
			t.Errorf("%s: got %+v, %v", dir, call, err)
		}
	}
}

func TestGeminiLooksForAFileToEdit(t *testing.T) {
	dir := workspace.Resolve(t.TempDir())
	if err := os.CopyFS(dir, fstest.MapFS{"a/secrets/key": {}, "a/other/key": {}, "notes": {}, "a/notes": {}}); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"secrets/key": dir + "/a/secrets/key secrets/key", "notes": "notes", "new": "new"} {
		call, err := Gemini.Parse(bytes.Replace(payload(BeforeTool, "replace", `{"file_path":"`+name+`"}`), []byte("/repo"), []byte(dir), 1))
		if got := summary(call.Actions); err != nil || got != "apply_patch "+want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestPayloadAsAShellMayPassIt(t *testing.T) {
	text := "\ufeff\r\n" + strings.ReplaceAll(string(payload(PreToolUse, "Bash", `{"command":"ls é"}`)), ",", ",\r\n") + "\r\n"
	if call, err := Codex.Parse([]byte(text)); err != nil || summary(call.Actions) != "Bash bash -lc ls é" {
		t.Errorf("got %+v, %v", call, err)
	}
}

func TestInputsAtTheirLimits(t *testing.T) {
	for _, c := range []struct {
		tool         string
		input        func(n int) string
		below, above int
		want         string
	}{
		{"Novel", func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }, abi.MaxJSONDepth - 1, abi.MaxJSONDepth, "200 levels"},
		{"Write", func(n int) string { return `{"file_path":"a","content":"` + strings.Repeat("x", n) + `"}` }, abi.MaxActionBytes - 200, abi.MaxActionBytes, "16 MiB"},
		{"web_fetch", func(n int) string { return `{"prompt":"` + strings.Repeat("http://a.example ", n) + `"}` }, maxURLs, maxURLs + 1, "100 URLs"},
		{"WebFetch", func(n int) string { return `{"url":"http://a/` + strings.Repeat("x", n-9) + `"}` }, maxURLBytes, maxURLBytes + 1, "256 KiB"},
		{"Grep", func(n int) string { return `{"glob":"` + strings.Repeat("{a,b}", n) + `"}` }, 12, 10_000, "4 MiB"},
		{"Grep", func(n int) string { return `{"glob":"` + strings.Repeat("{a,b}{c,d} ", n) + `"}` }, 100, 100_000, "4 MiB"},
		{"Grep", func(n int) string {
			return `{"path":"` + strings.Repeat("d", n) + `","glob":"` + strings.Repeat("a,", n) + `"}`
		}, 1000, 100_000, "4 MiB"},
	} {
		if _, err := Claude.Parse(payload(PreToolUse, c.tool, c.input(c.below))); err != nil {
			t.Errorf("%s at %d: %v", c.tool, c.below, err)
		}
		if _, err := Claude.Parse(payload(PreToolUse, c.tool, c.input(c.above))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s at %d: got %v, want %q", c.tool, c.above, err, c.want)
		}
	}
}

func TestOnlyGeminiNamesAServerApart(t *testing.T) {
	call, err := Claude.Parse(payload(PreToolUse, "Bash", `{"command":"ls"},"mcp_context":{"server_name":"s","tool_name":"t"}`))
	if got := summary(call.Actions); err != nil || got != "Bash bash -lc ls" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestUnreadableFieldsAreNotPassedOver(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"Grep", `{"pattern":"x","path":["/etc"]}`, `Grep: want a string "path"`},
		{"Grep", `"/etc"`, "want an object"},
		{"list_directory", `null`, "want an object"},
		{"run_shell_command", `{"command":"ls","dir_path":1}`, `a string "dir_path"`},
		{"read_many_files", `{"include":[[".env"]]}`, `a list of strings "include"`},
		{"web_fetch", `{"prompt":["https://a.example"]}`, `a string "prompt"`},
		{"web_fetch", `{"prompt":"see https://good.example,x.bad.example/"}`, "cannot tell the host"},
		{"WebFetch", `{"url":"https://good.example!.bad.example/"}`, "cannot tell the host"},
	} {
		if _, err := Gemini.Parse(payload(BeforeTool, c.tool, c.input)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.tool, c.input, err, c.want)
		}
	}
}

func TestCwdHasNoLinks(t *testing.T) {
	dir := workspace.Resolve(t.TempDir())
	if err := os.Symlink("real", dir+"/link"); err != nil {
		t.Fatal(err)
	}
	call, err := Codex.Parse(bytes.Replace(payload(PreToolUse, "Bash", `{"command":"ls"}`), []byte("/repo"), []byte(dir+"/link"), 1))
	if err != nil || call.Actions[0].Cwd != dir+"/real" {
		t.Errorf("got %+v, %v", call, err)
	}
}

func TestMalformedPayloads(t *testing.T) {
	for text, want := range map[string]string{
		"":   "malformed",
		"[]": "hook_event_name",
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{}}`:   "cwd",
		string(payload(BeforeTool, "Bash", `{}`)):                               "right agent",
		string(payload(PreToolUse, "", `{}`)):                                   "tool_name",
		string(payload(PreToolUse, "Bash", `{"command":["rm"]}`)):               `string "command"`,
		string(payload(PreToolUse, "Bash", `{"command":"ls","command":"rm"}`)):  `"command"`,
		string(payload(PreToolUse, "Write", `{"file_path":""}`)):                "empty",
		string(payload(PreToolUse, "WebFetch", `{"url":"http://2130706433/"}`)): "cannot tell the host",
		string(payload(PreToolUse, "WebFetch", `{"url":"http://ｂad.example"}`)): "cannot tell the host",
	} {
		if _, err := Claude.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func transcriptOf(t *testing.T, c Client, text string) *Call {
	call := &Call{Client: c, Session: "s", Cwd: "/elsewhere", transcript: filepath.Join(t.TempDir(), "t.jsonl")}
	if err := os.WriteFile(call.transcript, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return call
}

func TestOriginDoesNotFollowTheAgent(t *testing.T) {
	t.Setenv("CLAUDE_PROJECT_DIR", "/claude")
	t.Setenv("GEMINI_PROJECT_DIR", "")
	state := t.TempDir()
	(&Call{Client: Gemini, Session: "s", Cwd: "/gemini"}).Origin(state)
	for _, c := range Clients() {
		call := transcriptOf(t, c, `{"type":"session_meta","payload":{"cwd":"/codex","instructions":"`+strings.Repeat("x", 9000)+`"}}`)
		if got := call.Origin(state); got != "/"+string(c) {
			t.Errorf("%s: got %s", c, got)
		}
	}
}

func TestUserMessagesAreOnlyTheUsers(t *testing.T) {
	for c, text := range map[Client]string{
		Claude: `{"type":"user","isSidechain":false,"message":{"content":"mine"}}
{"type":"user","isSidechain":true,"message":{"content":"from the model"}}
{"type":"user","isCompactSummary":true,"message":{"content":"a summary"}}
{"type":"user","message":{"content":"<bash-stdout>output</bash-stdout>"}}
{"type":"user","message":{"content":[{"type":"tool_result","content":"output"}]}}`,
		Codex: `{"type":"response_item","payload":{"role":"user","content":[{"text":"AGENTS.md"}]}}
{"type":"event_msg","payload":{"type":"user_message","message":"mine"}}`,
		Gemini: `{"type":"user","content":[{"text":"mine"},{"text":"a file"}],"displayContent":[{"text":"mine"}]}
{"type":"gemini","content":"done"}`,
	} {
		if got := slices.Collect(transcriptOf(t, c, text).UserMessages()); !slices.Equal(got, []string{"mine"}) {
			t.Errorf("%s: got %q", c, got)
		}
	}
}

func TestUserMessagesGoOnAfterAHugeEntry(t *testing.T) {
	text := `{"type":"gemini","content":"` + strings.Repeat("x", abi.MaxActionBytes) + `"}` + "\r\n" + `{"type":"user","content":"stop"}`
	if got := slices.Collect(transcriptOf(t, Gemini, text).UserMessages()); !slices.Equal(got, []string{"stop"}) {
		t.Errorf("got %q", got)
	}
}
