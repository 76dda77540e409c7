package abi

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

// everyField has an action of each kind, with all the keys that it can have.
var everyField = []string{
	`{"kind":"exec_command","id":"1","cwd":"/repo","environment_id":"e","command":["bash","-lc","a\n\u0000\ud83d\ude00"],
	  "sandbox_permissions":"with_additional_permissions","prefix_rule":["git"],"justification":"j","tty":true,
	  "additional_permissions":{"network":{"enabled":true},"file_system":{"read":["/a"],"write":["/b"]}}}`,
	`{"kind":"execve","program":"/bin/ls","argv":["ls"],"approval_id":"a","additional_permissions":{"network":null}}`,
	`{"kind":"apply_patch","patch":"p","files":["a"],"permissions_preapproved":true}`,
	` {"files":["a","b"],"\u006bind":"read_file","cwd":"C:/repo"}`,
	`{"kind":"mcp_tool_call","server":"db","tool":"query","arguments":{"sql":[1]},"annotations":{},
	  "approval_policy":"never","reviewer":"user"}`,
	`{"kind":"network_access","host":"example.com","protocol":"https","port":65535}`,
	`{"kind":"request_permissions","permissions":{},"reason":"r"}`,
}

func TestParseAction(t *testing.T) {
	cases := [][2]string{
		{`{"kind":"exec_command","command":["ls"],"cwd":null,"files":null}`, ""},
		{`{"kind":"apply_patch","files":["a"]}`, ""},
		{`{"kind":"mcp_tool_call","server":"","tool":"WebSearch"}`, ""},
		{`[]`, "got an array, want an object"},
		{`{"kind":null}`, `missing "kind"`},
		{`{"kind":7}`, "kind: got 7, want a string"},
		{`{"kind":"exec"}`, `unknown kind "exec" (want one of exec_command, `},
		{`{"kind":"read_file","kind":"exec_command"}`, "duplicate key"},
		{`{"kind":"exec_command","Command":["ls"]}`, `unknown key "Command"`},
		{`{"kind":"exec_command","command":["ls"],"ttty":null}`, `unknown key "ttty"`},
		{`{"kind":"exec_command","command":["ls"],"files":["a"]}`, `unknown key "files"`},
		{`{"kind":"exec_command","command":[]}`, `needs a "command"`},
		{`{"kind":"exec_command","command":"ls"}`, "command: got a string, want an array of strings"},
		{`{"kind":"exec_command","command":["ls",null]}`, "command: element 1: got null, want a string"},
		{`{"kind":"exec_command","command":["ls"],"tty":1}`, "tty: got 1, want true or false"},
		{`{"kind":"exec_command","command":["ls"],"cwd":"src"}`, `cwd: "src" is not an absolute path`},
		{`{"kind":"exec_command","command":["ls"],"sandbox_permissions":"all"}`, `unknown value "all"`},
		{`{"kind":"execve","argv":["ls"]}`, `needs "program"`},
		{`{"kind":"execve","program":"/bin/ls"}`, `needs an "argv"`},
		{`{"kind":"apply_patch","patch":null}`, `needs "patch" or "files"`},
		{`{"kind":"read_file"}`, `needs "files"`},
		{`{"kind":"read_file","files":[""]}`, "a path is empty"},
		{`{"kind":"mcp_tool_call","tool":"t"}`, `needs "server"`},
		{`{"kind":"mcp_tool_call","server":"s"}`, `needs "tool"`},
		{`{"kind":"network_access","port":1}`, `needs "host"`},
		{`{"kind":"network_access","host":"h","port":65536}`, "port: got 65536"},
		{`{"kind":"network_access","host":"h","port":"80"}`, "port: got a string"},
		{`{"kind":"network_access","host":"[::1]:80","protocol":"socks5Tcp"}`, ""},
		{`{"kind":"network_access","host":"https://bad.example/"}`, `host: "https://bad.example/" is not a host name`},
		{`{"kind":"network_access","host":"me@bad.example"}`, "is not a host name"},
		{`{"kind":"network_access","host":"a bad.example"}`, "is not a host name"},
		{`{"kind":"network_access","host":"."}`, "is not a host name"},
		{`{"kind":"network_access","host":"h","protocol":"ftp"}`, `protocol: unknown value "ftp"`},
		{`{"kind":"request_permissions","permissions":{"file_system":{"write":[""]}}}`, "a path is empty"},
		{`{"kind":"execve","program":"p","argv":["p"],"additional_permissions":{"file_system":{"read":[""]}}}`, "a path is empty"},
		{`{"kind":"request_permissions"}`, `needs "permissions"`},
		{`{"kind":"request_permissions","permissions":{"network":true}}`, "permissions: network: got true, want an object"},
		{`{"kind":"request_permissions","permissions":{"network":{"":1}}}`, `network: unknown key ""`},
		{`{"kind":"request_permissions","permissions":{"file_system":{"run":[]}}}`, `file_system: unknown key "run"`},
	}
	for _, data := range everyField {
		cases = append(cases, [2]string{data, ""})
	}
	for _, c := range cases {
		t.Run(c[1], func(t *testing.T) {
			_, err := ParseAction([]byte(c[0]))
			wantProblem(t, err, c[1])
		})
	}
}

func TestValidate(t *testing.T) {
	for problem, a := range map[string]Action{
		"":                        {Kind: MCPToolCall, Tool: "WebSearch"},
		`missing "kind"`:          {},
		`needs "files"`:           {Kind: ReadFile},
		"arguments: invalid JSON": {Kind: MCPToolCall, Tool: "t", Arguments: []byte(`{"a":1,"a":2}`)},
		"limit of 16 MiB":         {Kind: ApplyPatch, Patch: strings.Repeat("x", MaxActionBytes+1)},
	} {
		wantProblem(t, a.Validate(), problem)
	}
}

// FuzzParseAction checks that encoding/json reads whatever we accept as we do.
func FuzzParseAction(f *testing.F) {
	for _, data := range everyField {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := ParseAction(data)
		if err != nil {
			return
		}
		var want Action
		if err := json.Unmarshal(data, &want); err != nil {
			t.Fatal(err)
		}
		for _, raw := range []*json.RawMessage{&want.Arguments, &want.Annotations, &want.ApprovalPolicy} {
			if string(*raw) == "null" {
				*raw = nil
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		wantProblem(t, got.Validate(), "")
	})
}

func BenchmarkParseAction(b *testing.B) {
	data := []byte(`{"kind":"exec_command","command":["bash","-lc","git status && git push origin main"],"cwd":"/repo"}`)
	for b.Loop() {
		if _, err := ParseAction(data); err != nil {
			b.Fatal(err)
		}
	}
}
