//go:build codex

package appserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
)

// codexSchemas returns a function that checks JSON against one of the schemas
// that the real Codex prints.
func codexSchemas(t *testing.T) func(name, text string) error {
	codex, dir := os.Getenv("WASMAPPROVE_CODEX"), t.TempDir()
	if codex == "" {
		t.Fatal("set WASMAPPROVE_CODEX to the codex program")
	}
	cmd := exec.CommandContext(t.Context(), codex, "app-server", "generate-json-schema", "--experimental", "--out", dir)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	compiler := jsonschema.NewCompiler()
	return func(name, text string) error {
		schema, err := compiler.Compile(filepath.Join(dir, name+".json"))
		if err != nil {
			return err
		}
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			return err
		}
		return schema.Validate(value)
	}
}

// TestCodexSchemas checks every v2 request of the dialogues, and every answer to
// one. An answer that is meant to be malformed has the key "bad", and must fail.
func TestCodexSchemas(t *testing.T) {
	validate := codexSchemas(t)
	responses := map[string]string{
		askCommand: "CommandExecutionRequestApprovalResponse", askFileChange: "FileChangeRequestApprovalResponse",
		askPermissions: "PermissionsRequestApprovalResponse", askElicitation: "McpServerElicitationRequestResponse",
	}
	checked := map[string]int{}
	dialogues(t, func(t *testing.T, dialogue string) {
		asked := map[string]string{}
		connect(t, nil).play(dialogue, func(fromClient bool, line gjson.Result) {
			id, result := line.Get("id").Raw, line.Get("result")
			if response := responses[line.Get("method").Str]; response != "" && !fromClient {
				asked[id] = response
				if err := validate("ServerRequest", line.Raw); err != nil {
					t.Errorf("%s: %v", line.Raw, err)
				}
			} else if fromClient && result.Exists() && asked[id] != "" {
				checked[asked[id]]++
				if err := validate(asked[id], result.Raw); (err != nil) != line.Get("bad").Bool() {
					t.Errorf("%s: %v", line.Raw, err)
				}
			}
		})
	})
	if len(checked) != len(responses) {
		t.Errorf("checked only %v", checked)
	}

	p := connect(t, nil)
	p.send(push, 1)
	request := p.next()
	if validate("ServerRequest", strings.Replace(request.Raw, "startedAtMs", "started", 1)) == nil {
		t.Error("the schema takes a request that lacks a key")
	}
	p.in.Close()
	if resolved := <-p.lines; validate("ServerNotification", resolved.Raw) != nil {
		t.Errorf("%s is no notification of v2", resolved.Raw)
	}
}
