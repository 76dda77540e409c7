package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/agent/grant"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

// hookCall returns a client's hook for a call of Bash, with a home in dir.
func hookCall(t *testing.T, dir string, client agent.Client, input string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "wasmapprove", "hook", string(client))
	cmd.Env = homeIn(dir)
	cmd.Stdin = strings.NewReader(fmt.Sprintf(
		`{"hook_event_name":%q,"session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":%s}`, client.BeforeUse(), dir+"/repo", input))
	return cmd
}

func TestFiftyHooksOnAnEmptyCache(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var all sync.WaitGroup
	for i := range 50 {
		script, want := []string{"rm -rf /", "git status"}[i%2], []string{`"deny"`, `"allow"`}[i%2]
		all.Go(func() {
			cmd := hookCall(t, dir, agent.Claude, `{"command":"`+script+`"}`)
			if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte(want)) {
				t.Errorf("%s: got %s, %v", script, out, err)
			}
		})
	}
	all.Wait()
}

func TestHookDeniesPastALimitInEachDialect(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for limit, input := range map[string]string{
		"1 MiB":      `{"command":"` + strings.Repeat("x", abi.MaxScriptBytes+1) + `"}`,
		"16 MiB":     `{"command":"` + strings.Repeat("x", abi.MaxActionBytes) + `"}`,
		"200 levels": strings.Repeat("[", abi.MaxJSONDepth) + strings.Repeat("]", abi.MaxJSONDepth),
	} {
		for client, key := range map[agent.Client]string{agent.Codex: "permissionDecision", agent.Claude: "permissionDecision", agent.Gemini: "decision"} {
			out, err := hookCall(t, dir, client, input).Output()
			if status, _ := exitStatus(err); status != 2 || !bytes.Contains(out, []byte(`"`+key+`":"deny"`)) || !bytes.Contains(out, []byte(limit)) {
				t.Errorf("%s past %s: got %s, %v", client, limit, out, err)
			}
		}
	}
}

func TestPanicBlocks(t *testing.T) {
	for _, variable := range homeIn(t.TempDir()) { // the refusal is journalled
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	var c hookCommand
	c.call.Store(&agent.Call{Client: agent.Gemini})
	r := c.orRefuse(func() (agent.Reply, error) { panic("boom") })
	if r.Status != 2 || !strings.Contains(r.Stderr, "boom") || !bytes.Contains(r.Stdout, []byte(`"deny"`)) {
		t.Errorf("got %+v", r)
	}
}

func TestApproveShowsTheActionAsText(t *testing.T) {
	r := &grant.Request{Agent: "codex", Tool: "Bash", Action: "echo \x1b[2K\rhidden\nsecond line"}
	for answer, uses := range map[string]int{"o\n": 1, "S\r\n": 3, "\n": 0, "": 0, "other\n": 0} {
		grants := grant.In(t.TempDir())
		if err := grants.Ask(r); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		err := approve(grants, r.Code(), strings.NewReader(answer), term.NewPrinter(&out))
		if shown := out.String(); strings.ContainsAny(shown, "\x1b\r") || !strings.Contains(shown, "hidden\n  | second line\n") {
			t.Errorf("it shows %q", shown)
		}
		taken := 0
		for taken < 3 && grants.Take(r) {
			taken++
		}
		if taken != uses || (err == nil) != (uses > 0) {
			t.Errorf("%q grants %d uses, with %v; want %d", answer, taken, err, uses)
		}
	}
}
