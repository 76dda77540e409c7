package agent

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/agent/grant"
	"github.com/wasmapprove/wasmapprove/internal/policytest"
	"github.com/wasmapprove/wasmapprove/policy"
)

const testRules = `
rule("ban", any_of(command("ban"), reads(".env"), host("bad.example")), "forbidden", justification = "Use another.")
rule("ask", any_of(command(["ask", "answered"]), writes("*.lock"), cwd("/asks")), "prompt", justification = "Risky.")
rule("boxed", any_of(command("boxed"), host("good.example"), tool("Glob", "Projects"), reads("open")), "allow")
prefix_rule(["unboxed"])
rule("content", all_of(tool("Write"), field("arguments.content", regex = "SECRET")), "forbidden")
rule("sql", all_of(tool("mcp__db__*", "Novel"), field("arguments.sql", regex = "DROP")), "prompt")
hook("answers", when = any_of(command("answered"), host("docs.example")), decision = "allow")
hook("lifts", when = command("lifted"), decision = "allow", bypass_sandbox = True)
hook("early", when = command("early"), decision = "deny", event = "pre_tool_use", message = "Not now.")
hook("late", when = command("late"), decision = "deny")
hook("patches", when = writes("/outside/**"), decision = "allow")
`

func newGate(t testing.TB) *Gate {
	g := &Gate{Session: approval.Config{Policy: policytest.Load(t, testRules)}, Context: Unknown(), Grants: grant.In(t.TempDir())}
	g.Context.Workspace = "/repo"
	return g
}

func decide(t *testing.T, g *Gate, c Client, event Event, tool, input string) Answer {
	t.Helper()
	if !strings.HasPrefix(input, "{") {
		input = `{"command":"` + input + `"}`
	}
	call, err := c.Parse(payload(event, tool, input))
	if err != nil {
		t.Fatal(err)
	}
	a, err := g.Decide(t.Context(), call)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestDecisions(t *testing.T) {
	g := newGate(t)
	for _, c := range []struct {
		tool, input     string
		before, request Decision
	}{
		{"Bash", "ls && ban", Deny, Deny},
		{"Bash", "ask", Ask, Ask},
		{"Bash", "ls", NoOpinion, NoOpinion},
		{"Bash", "", NoOpinion, NoOpinion},
		{"Bash", "rm -rf build", NoOpinion, NoOpinion},
		{"Bash", "boxed", Allow, NoOpinion},
		{"Bash", `{"command":"boxed","dangerouslyDisableSandbox":true}`, NoOpinion, NoOpinion},
		{"Bash", `{"command":"boxed","dangerouslyDisableSandbox":"yes"}`, NoOpinion, NoOpinion},
		{"Bash", `{"command":"boxed","dangerouslyDisableSandbox":false}`, Allow, NoOpinion},
		{"Monitor", `{"command":"boxed","ws":{"url":"wss://bad.example"}}`, Deny, Deny},
		{"Bash", "unboxed", Allow, Allow},
		{"Bash", "unboxed; boxed", Allow, NoOpinion},
		{"Bash", "answered", Allow, Ask},
		{"Bash", "lifted", NoOpinion, Allow},
		{"Bash", "early", Deny, Deny},
		{"Bash", "late", NoOpinion, Deny},
		{"Read", `{"file_path":"/repo/.env"}`, Deny, Deny},
		{"Write", `{"file_path":"/outside/x"}`, NoOpinion, NoOpinion},
		{"Write", `{"file_path":"a.lock"}`, Ask, Ask},
		{"Write", `{"file_path":"a.lock","content":"SECRET"}`, Deny, Deny},
		{"Glob", `{"pattern":"*"}`, Allow, NoOpinion},
		{"Glob", `{"pattern":"*","path":".env"}`, Deny, Deny},
		{"Read", `{"file_path":"open"}`, Allow, NoOpinion},
		{"Artifact", `{"file_path":"open"}`, NoOpinion, NoOpinion},
		{"Projects", `{"local_path":"x"}`, Allow, NoOpinion},
		{"Projects", `{"local_path":".env"}`, Deny, Deny},
		{"WebFetch", `{"url":"https://other.example"}`, NoOpinion, NoOpinion},
		{"WebFetch", `{"url":"https://docs.example"}`, Allow, NoOpinion},
		{"web_fetch", `{"prompt":"https://good.example https://other.example"}`, NoOpinion, NoOpinion},
		{"web_fetch", `{"prompt":"https://good.example https://bad.example"}`, Deny, Deny},
		{"mcp__db__query", `{"sql":"SELECT"}`, NoOpinion, NoOpinion},
		{"mcp__db__query", `{"sql":"DROP"}`, Ask, Ask},
		{"Novel", `{"sql":"DROP"}`, Ask, Ask},
	} {
		for event, want := range map[Event]Decision{PreToolUse: c.before, PermissionRequest: c.request} {
			if got := decide(t, g, Claude, event, c.tool, c.input); got.Decision != want {
				t.Errorf("%s %s at %s: got %+v, want %v", c.tool, c.input, event, got, want)
			}
		}
	}
}

func TestDenialSaysWhatAndWhy(t *testing.T) {
	got := decide(t, newGate(t), Claude, PreToolUse, "Read", `{"file_path":".env"}`).Reason
	if want := "wasmapprove: the policy forbids reading `.env`: Use another. (rule ban)\nDo not try"; !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDenialNamesAHookOnce(t *testing.T) {
	g := newGate(t)
	for script, want := range map[string]string{"early": "hook early denied this: Not now.", "late": `denied by hook "late"`} {
		if got := decide(t, g, Codex, PermissionRequest, "Bash", script).Reason; !strings.HasPrefix(got, "wasmapprove: "+want+"\n") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHooksSeeWhichFileIsWritten(t *testing.T) {
	g := newGate(t)
	g.Session.Hooks = []approval.Hook{{Name: "echo", Event: abi.PreToolUse, Run: func(_ context.Context, in abi.HookInput) (abi.HookOutput, error) {
		return abi.HookOutput{Decision: abi.HookDeny, Message: string(in.ToolInput)}, nil
	}}}
	if got := decide(t, g, Claude, PreToolUse, "Write", `{"file_path":"a"}`).Reason; !strings.Contains(got, `{"command":"","files":["a"]}`) {
		t.Errorf("got %q", got)
	}
}

func TestPromptNeedsAGrantWhereNobodyIsAsked(t *testing.T) {
	for _, client := range []Client{Codex, Gemini} {
		g := newGate(t)
		g.Unattended = true
		try := func(input string) Answer { return decide(t, g, client, client.BeforeUse(), "Bash", input) }
		first := try(`{"command":"ask","description":"one"}`)
		code := regexp.MustCompile(`wasmapprove approve (\S+)`).FindStringSubmatch(first.Reason)
		if first.Decision != Deny || code == nil {
			t.Fatalf("got %+v", first)
		}
		r, err := g.Grants.Find(code[1])
		if err != nil || g.Grants.Grant(r, grant.Once) != nil {
			t.Fatal(err)
		}
		if other, same, again := try("ask more"), try(`{"command":"ask","description":"two"}`), try("ask"); other.Decision != Deny || same.Decision != Allow || again.Decision != Deny {
			t.Errorf("got %+v, %+v and %+v", other, same, again)
		}
	}
}

func TestGrantDoesNotLiftAManagedBan(t *testing.T) {
	g := newGate(t)
	reason := decide(t, g, Codex, PreToolUse, "Bash", "ask").Reason
	request, err := g.Grants.Find(regexp.MustCompile(`wasmapprove approve (\S+)`).FindStringSubmatch(reason)[1])
	if err != nil {
		t.Fatal(err)
	}
	if err := g.Grants.Grant(request, grant.Session); err != nil {
		t.Fatal(err)
	}
	if a := decide(t, g, Codex, PreToolUse, "Bash", "ask"); a.Decision == Deny {
		t.Fatalf("the grant does not work: %+v", a)
	}

	g.Session.Policy = policytest.Load(t, testRules, policytest.Layer(t, policy.Managed, `prefix_rule(["ask"], "forbidden")`))
	for _, event := range []Event{PreToolUse, PermissionRequest} {
		if a := decide(t, g, Codex, event, "Bash", "ask"); a.Decision != Deny {
			t.Errorf("at %s: %+v", event, a)
		}
	}
}

func TestGuardianSeesOnlyPrompts(t *testing.T) {
	g := newGate(t)
	g.Context.Reviewer = approval.AutoReview
	g.Session.Guardian = approval.ReviewerFunc(func(_ context.Context, r approval.Request) (approval.ReviewDecision, error) {
		switch r.Command()[2] {
		case "ask nicely":
			return approval.ReviewDecision{Kind: approval.Approved}, nil
		case "ask a person":
			return approval.ReviewDecision{}, approval.ErrUnanswered
		}
		return approval.ReviewDecision{}, errors.New("it is down")
	})
	for script, want := range map[string]Decision{"ask nicely": Allow, "ask a person": Ask, "ask": Deny, "rm -rf build": NoOpinion} {
		if got := decide(t, g, Claude, PreToolUse, "Bash", script); got.Decision != want {
			t.Errorf("%s: got %+v, want %v", script, got, want)
		}
	}
	if got := decide(t, g, Codex, PermissionRequest, "Bash", "ask nicely"); got.Decision != Ask {
		t.Errorf("the Guardian lifted the sandbox: %+v", got)
	}
}

func TestDialects(t *testing.T) {
	t.Setenv("GEMINI_SESSION_ID", "")
	pre := func(word string) string {
		return `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"` + word + `","permissionDecisionReason":"R"}}`
	}
	request := func(decision string) string {
		return `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":` + decision + `}}}`
	}
	for _, c := range []struct {
		call Call
		want [4]string // by decision
	}{
		{Call{Client: Claude, Event: PreToolUse}, [4]string{pre("deny"), pre("ask"), "", pre("allow")}},
		{Call{Client: Codex, Event: PreToolUse}, [4]string{pre("deny"), pre("deny"), "", ""}},
		{Call{Client: Codex, Event: PermissionRequest}, [4]string{request(`"deny","message":"R"`), "", "", request(`"allow"`)}},
		{Call{Client: Gemini, Event: BeforeTool}, [4]string{`{"decision":"deny","reason":"R"}`, `{"decision":"ask","reason":"R","systemMessage":"R"}`, "", ""}},
	} {
		for d, want := range c.want {
			if r := c.call.Reply(Answer{Decision(d), "R"}); strings.TrimSpace(string(r.Stdout)) != want || r.Status != 0 || r.Stderr != "" {
				t.Errorf("%s %s, %v: got %s with %+v, want %s", c.call.Client, c.call.Event, Decision(d), r.Stdout, r, want)
			}
		}
		if r := c.call.Refuse("cause"); r.Status != 2 || !strings.Contains(r.Stderr, "cause") || !strings.Contains(string(r.Stdout), `"deny"`) {
			t.Errorf("%s %s refuses with %+v", c.call.Client, c.call.Event, r)
		}
	}
}
