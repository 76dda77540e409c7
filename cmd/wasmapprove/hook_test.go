package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/agent/grant"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

func TestFiftyHooksOnAnEmptyCache(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var all sync.WaitGroup
	for i := range 50 {
		script, want := []string{"rm -rf /", "git status"}[i%2], []string{`"deny"`, `"allow"`}[i%2]
		all.Go(func() {
			cmd := exec.CommandContext(t.Context(), "wasmapprove", "hook", "claude")
			cmd.Env = homeIn(dir)
			cmd.Stdin = strings.NewReader(fmt.Sprintf(
				`{"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`, dir+"/repo", script))
			if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte(want)) {
				t.Errorf("%s: got %s, %v", script, out, err)
			}
		})
	}
	all.Wait()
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
