package approval

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/wasmapprove/wasmapprove/abi"
)

func autoReview(c *Context) { c.Reviewer = AutoReview }

func TestApprovalResolutionRejectsDeniedNetworkPolicyAmendment(t *testing.T) {
	r := newRig(t, in(OnRequest))
	r.user.answer = amendHost("new.example", DenyHost)
	o := r.expect(connect("new.example", 443), "user denied")
	equal(t, "message", o.Message, "rejected by user")
	equal(t, "label", o.Label(), "denied_with_network_policy_deny")
	equal(t, "saved", toJSON(t, r.store.saved), `[{"host":"new.example","protocol":"https","deny":true}]`)
	r.expect(connect("new.example", 8443), "policy forbidden")

	r.Turn = r.session.Begin("", with(in(OnRequest), autoReview))
	r.guardian.answer = amendHost("other.example", DenyHost)
	equal(t, "message", r.expect(connect("other.example", 443), "guardian denied").Message, "automatic approval review denied the action")
	equal(t, "saved", len(r.store.saved), 1)
}

func TestApprovalResolutionRejectsMCPPolicyAmendment(t *testing.T) {
	r := newRig(t, in(Untrusted))
	r.user.answer = ReviewDecision{Kind: ApprovedToolAlways}
	for _, a := range []abi.Action{bash("ls"), patching("a"), connect("h", 1), request(online())} {
		if o := r.expect(a, "user denied"); !strings.HasPrefix(o.Message, "Error while requesting approval") {
			t.Errorf("message %q", o.Message)
		}
	}
}

func TestApprovalResolutionAbortsTurnWhenApprovalIsAborted(t *testing.T) {
	r := newRig(t, in(Untrusted))
	r.expect(bash("ls"), "user denied")
	r.expect(bash("echo ok"), "policy approved")
	r.user.answer = abort
	r.expect(bash("ls"), "user aborted")
	<-r.Done()
	r.expect(bash("echo ok"), "policy aborted")
	r.expect(bash("ls"), "policy aborted")
	equal(t, "prompts", len(r.user.asked), 2)
	r.Turn = r.session.Begin("", in(Untrusted))
	r.expect(bash("echo ok"), "policy approved")
}

func TestApprovalResolutionUsesTimeoutInstructions(t *testing.T) {
	r := newRig(t, with(in(OnRequest), autoReview))
	r.guardian.err = context.DeadlineExceeded
	if o := r.expect(escalated("ls"), "guardian timed_out"); !strings.Contains(o.Message, "no verdict") {
		t.Errorf("message %q", o.Message)
	}
	r.guardian.answer, r.guardian.err = ReviewDecision{Kind: TimedOut, Rejection: "This model's own words."}, nil
	equal(t, "message", r.expect(escalated("ls"), "guardian timed_out").Message, "This model's own words.")
	equal(t, "prompts of the user", len(r.user.asked), 0)
}

func TestStrictAutoReviewTurnGrantForcesGuardianForExecCommandPolicySkip(t *testing.T) {
	r := newRig(t, in(OnRequest))
	r.user.answer = ReviewDecision{Kind: Approved, Grant: &Grant{Permissions: *online(), Strict: true}}
	r.expect(request(online()), "user approved")
	equal(t, "requirement", r.expect(bash("echo ok"), "guardian denied").Requirement.Type, Skip)
	r.expect(request(online()), "user approved")
	equal(t, "prompts of the user", len(r.user.asked), 2)
	r.Turn = r.session.Begin("", in(OnRequest))
	r.expect(bash("echo ok"), "policy approved")
}

func TestAbortReleasesEveryWaiter(t *testing.T) {
	p := load(t, testRules)
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, with(in(OnRequest), autoReview), func(c *Config) { c.Policy = p })
		r.guardian.wait = make(chan struct{})
		errs := make(chan error)
		for _, a := range []abi.Action{escalated("ls"), connect("h", 1), connect("h", 1), bash("sleep 9")} {
			go func() {
				_, err := r.Run(t.Context(), a, func(ctx context.Context, _ Attempt) (Result, error) {
					<-ctx.Done()
					return Result{}, nil
				})
				errs <- err
			}()
		}
		synctest.Wait()
		r.guardian.wait, r.guardian.answer = nil, abort
		r.expect(bash("echo ask"), "guardian aborted")
		for range 4 {
			if err := <-errs; !errors.Is(err, ErrAborted) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestAbortsThatOnlyReject(t *testing.T) {
	r := newRig(t, with(in(OnRequest), autoReview))
	r.user.answer, r.guardian.answer = abort, abort
	r.expect(connect("h", 1), "guardian denied")
	own := with(tool("query", ""), func(a *abi.Action) { a.Reviewer = "user" })
	equal(t, "message", r.expect(own, "user denied").Message, "user cancelled MCP tool call")
	r.expect(bash("ls"), "policy approved")
}

func TestAToolsOwnRouting(t *testing.T) {
	r := newRig(t, in(Untrusted))
	a := with(tool("query", ""), func(a *abi.Action) { a.Reviewer = "auto_review" })
	r.expect(a, "user denied")
	a.ApprovalPolicy = json.RawMessage(`"on-request"`)
	r.expect(a, "guardian denied")
}

func TestFailureIsNeverConsent(t *testing.T) {
	r := newRig(t, in(Untrusted))
	r.user.answer, r.user.err = approved, errors.New("pipe closed")
	equal(t, "message", r.expect(bash("ls"), "user denied").Message, "approval request failed: pipe closed")
	r.user.err = ErrUnanswered
	r.expect(bash("ls"), "user unanswered")
	r.user.answer, r.user.err = ReviewDecision{Kind: 99}, nil
	r.expect(bash("ls"), "user denied")
	r.expect(abi.Action{Kind: abi.ExecCommand}, "policy failed")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if o, err := r.Approve(ctx, bash("echo ok")); !errors.Is(err, context.Canceled) || o.Attempt != (Attempt{}) {
		t.Errorf("got %+v, %v", o.Attempt, err)
	}

	r = newRig(t, with(in(OnRequest), autoReview), func(c *Config) { c.Guardian = nil })
	r.user.answer = approved
	r.expect(escalated("ls"), "guardian unanswered")

	if _, err := NewSession(Config{}).Begin("", DefaultContext()).Approve(t.Context(), bash("ls")); err == nil {
		t.Error("a session with no policy approves")
	}
}

func TestCommandCache(t *testing.T) {
	r := newRig(t, in(Untrusted))
	r.user.answer = approved
	r.expect(bash("a  x"), "user approved")
	r.user.answer = forSession
	for _, script := range []string{"a  x", "a && b", "echo ask"} {
		r.expect(bash(script), "user approved")
	}
	r.user.answer = denied
	r.Turn = r.session.Begin("", in(Untrusted))
	change := func(f func(*abi.Action)) abi.Action { return with(bash("a x"), f) }
	for _, a := range []abi.Action{
		bash("a  x"), bash("a x"), bash("a 'x'"), bash("a x;"), bash("a && b"), bash("echo ask"),
		change(func(a *abi.Action) { a.Command[1] = "-c" }),
		change(func(a *abi.Action) { a.SandboxPermissions, a.Justification, a.ID = abi.UseDefault, "other", "c" }),
		change(func(a *abi.Action) { a.EnvironmentID = "local" }),
	} {
		r.expect(a, "cache approved")
	}
	for _, a := range []abi.Action{
		bash("a x y"), bash("a"), bash("'a x'"), bash("a  && b"), escalated("a x"),
		change(func(a *abi.Action) { a.Command = []string{"bash", "-c", "a && b"} }),
		change(func(a *abi.Action) { a.Command[0] = "sh" }),
		change(func(a *abi.Action) { a.Cwd = "/repo/sub" }),
		change(func(a *abi.Action) { a.TTY = true }),
		change(func(a *abi.Action) { a.EnvironmentID = "remote" }),
	} {
		r.expect(a, "user denied")
	}

	r.Turn, r.user.answer = r.session.Begin("", in(OnRequest)), forSession
	r.expect(widened("a x", writing("/a")), "user approved")
	equal(t, "attempt", toJSON(t, r.expect(widened("a x", writing("/a")), "cache approved").Attempt.Permissions), toJSON(t, writing("/a")))
	r.expect(widened("a x", writing("/b")), "user approved")
	for range 2 {
		r.expect(execve("/bin/rm", "-f", "x"), "user approved")
		r.expect(request(online()), "user approved")
	}

	// The Guardian neither reads the cache nor writes it.
	r.Turn, r.guardian.answer = r.session.Begin("", with(in(OnRequest), autoReview)), forSession
	r.expect(bash("echo ask"), "guardian approved")
	r.expect(escalated("ls"), "guardian approved")
	r.Turn = r.session.Begin("", in(OnRequest))
	r.expect(escalated("ls"), "user approved")
}

func TestFileCache(t *testing.T) {
	r := newRig(t, in(Untrusted), func(c *Config) {
		c.Resolve = func(path string) string { return strings.Replace(path, "/repo/link", "/etc", 1) }
	})
	r.user.answer = forSession
	r.expect(patching("b", "a"), "user approved")
	equal(t, "files", strings.Join(r.user.last().Files, " "), "/repo/a /repo/b")
	r.expect(read("c"), "user approved")
	r.user.answer = denied
	r.expect(patching("/repo/sub/../b"), "cache approved")
	r.expect(read("c"), "cache approved")
	equal(t, "message", r.expect(patching("b", "c"), "user denied").Message, "patch rejected by user")
	r.expect(with(patching("a"), func(a *abi.Action) { a.EnvironmentID = "remote" }), "user denied")
	r.expect(patching("link/a"), "user denied")
	equal(t, "links", toJSON(t, r.records[len(r.records)-1].Links), `{"/repo/link/a":"/etc/a"}`)
}

func TestToolMemory(t *testing.T) {
	r := newRig(t, with(in(OnRequest), func(c *Context) { c.ToolModes = map[string]ToolMode{"db/each": ToolPrompt} }))
	r.user.answer = forSession
	r.expect(tool("query", `{"sql":"a"}`), "user approved")
	r.expect(tool("query", `{"sql":"b"}`), "cache approved")
	for range 2 {
		r.expect(tool("query", `{"sql":"drop t"}`), "user approved") // a rule about arguments is not silenced
		r.expect(tool("each", ""), "user approved")
	}
	r.user.answer = ReviewDecision{Kind: ApprovedToolAlways}
	r.expect(tool("each", ""), "user approved")
	r.expect(tool("list", ""), "user approved")
	r.expect(tool("list", `{"x":1}`), "policy approved")
	equal(t, "saved", toJSON(t, r.store.saved), `[{"tool":"mcp__db__list"}]`)
}

func TestPrefixAmendments(t *testing.T) {
	r := newRig(t, in(Untrusted))
	suggest := with(bash("go test -v ./..."), func(a *abi.Action) { a.PrefixRule = []string{"go", "test"} })
	for _, d := range []ReviewDecision{
		allowPrefix(), allowPrefix("go"), allowPrefix("bash"), allowPrefix("go", "test", "-x"), amendHost("h", AllowHost),
	} {
		r.user.answer = d
		r.expect(suggest, "user denied")
	}
	r.user.answer = allowPrefix("echo", "ask")
	r.expect(bash("echo ask"), "user denied")

	r.user.answer, r.store.err = allowPrefix("go", "test"), errors.New("disk full")
	equal(t, "warning", r.expect(suggest, "user approved").Warning, "Failed to apply execpolicy amendment: cannot save it: disk full")
	equal(t, "saved", len(r.store.saved), 0)

	r.user.answer, r.store.err = allowPrefix("go", "test", "-v"), nil
	equal(t, "this time unsandboxed", r.expect(suggest, "user approved").Attempt.Unsandboxed, false)
	equal(t, "from now on", r.expect(bash("go test -v x"), "policy approved").Attempt.Unsandboxed, true)
	r.user.answer = allowPrefix("ls")
	r.expect(bash("ls"), "user approved")
	r.expect(bash("ls -l && go test -v"), "policy approved")
	r.expect(bash("ls ~/.ssh"), "policy forbidden")
	equal(t, "saved", toJSON(t, r.store.saved), `[{"prefix":["go","test","-v"]},{"prefix":["ls"]}]`)
}

func TestGrants(t *testing.T) {
	r := newRig(t, in(OnRequest))
	const empty = `{"permissions":{"network":null,"file_system":null},"scope":"turn"}`
	equal(t, "refusal", toJSON(t, r.expect(request(online()), "user denied").Grant), empty)
	r.user.answer = ReviewDecision{Kind: Approved, Grant: &Grant{Permissions: *online(), Scope: ForSession, Strict: true}}
	equal(t, "strict for a session", toJSON(t, r.expect(request(online()), "user denied").Grant), empty)
	r.user.answer = ReviewDecision{Kind: Approved, Grant: &Grant{Permissions: *writing("/")}}
	equal(t, "only a parent", toJSON(t, r.expect(request(writing("/data")), "user denied").Grant), empty)

	wide := with(*writing("/", "/data/a", "/data/../etc", "/database", "out"), func(p *abi.Permissions) { p.Network = online().Network })
	r.user.answer = ReviewDecision{Kind: Approved, Grant: &Grant{Permissions: wide}}
	equal(t, "narrowed", toJSON(t, r.expect(request(writing("/data", "out")), "user approved").Grant.Permissions), toJSON(t, writing("/data/a", "/repo/out")))
	r.user.answer = forSession
	r.expect(request(writing("/keep")), "user approved")

	r.user.answer = denied
	r.expect(patching("/data/a/x", "/keep/x"), "policy approved")
	r.expect(patching("/data/b"), "user denied")
	r.expect(widened("ls", writing("/data/a")), "policy approved")
	equal(t, "sandbox", toJSON(t, r.expect(bash("ls"), "policy approved").Attempt.Permissions), toJSON(t, writing("/data/a", "/keep", "/repo/out")))

	r.Turn, r.guardian.answer = r.session.Begin("", with(in(OnRequest), autoReview)), forSession
	equal(t, "next turn", toJSON(t, r.expect(bash("ls"), "policy approved").Attempt.Permissions), toJSON(t, writing("/keep")))
	equal(t, "a Guardian's scope", r.expect(request(online()), "guardian approved").Grant.Scope, ForTurn)
}

func TestExecveLeavesTheSandboxOnlyAtARulesPrompt(t *testing.T) {
	r := newRig(t, in(Untrusted))
	r.user.answer = approved
	equal(t, "unmatched", r.expect(execve("/bin/ls"), "user approved").Attempt.Unsandboxed, false)
	equal(t, "prompt rule", r.expect(execve("/bin/echo", "ask"), "user approved").Attempt.Unsandboxed, true)
	equal(t, "shown", r.user.last().Unsandboxed, true)
	equal(t, "ids differ", r.user.asked[0].ID() != r.user.asked[1].ID(), true)
}

func TestAChildHasThePermissionsOfItsCommand(t *testing.T) {
	r := newRig(t, in(OnRequest))
	r.user.answer = approved
	child := with(execve("/bin/ls"), func(a *abi.Action) { a.ID, a.AdditionalPermissions = "c", online() })
	parent := with(widened("make", online()), func(a *abi.Action) { a.ID = "c" })
	_, err := r.Run(t.Context(), parent, func(context.Context, Attempt) (Result, error) {
		r.expect(child, "policy approved")
		return Result{}, nil
	})
	equal(t, "error", err, nil)
	r.expect(child, "user approved")
}

func TestElicitations(t *testing.T) {
	var answer ElicitationResponse
	var failure error
	asked := 0
	elicit := func(c *Config) {
		c.Elicit = func(context.Context, Elicitation) (ElicitationResponse, error) {
			asked++
			return answer, failure
		}
	}
	confirm := Elicitation{Server: "db", Mode: "form", Schema: json.RawMessage(`{"type":"object","properties":{}}`)}
	form := Elicitation{Server: "db", Mode: "form", Schema: json.RawMessage(`{"properties":{"pin":{}}}`)}
	expect := func(r *rig, e Elicitation, want string) {
		t.Helper()
		got, err := r.Elicit(t.Context(), e)
		equal(t, "response", toJSON(t, got), want)
		equal(t, "no error", err == nil, got.Action == Accept)
	}

	r := newRig(t, in(OnRequest), elicit)
	answer = ElicitationResponse{Action: Accept}
	expect(r, form, `{"action":"accept","content":{}}`)
	answer.Content = json.RawMessage(`{"pin":"7421"}`)
	expect(r, form, `{"action":"accept","content":{"pin":"7421"}}`)
	equal(t, "recorded", strings.Contains(toJSON(t, r.records), "7421"), false)
	answer.Action = Cancel
	expect(r, form, `{"action":"cancel"}`)
	answer.Action, failure = Accept, errors.New("gone")
	expect(r, form, `{"action":"decline"}`)
	r.expect(bash("ls"), "policy approved")

	t.Run("granular MCP disabled is declined unasked", func(t *testing.T) {
		asked, failure = 0, nil
		expect(newRig(t, in(Granular(AskSandbox, AskRules)), elicit), confirm, `{"action":"decline"}`)
		equal(t, "asked", asked, 0)
	})
	r = newRig(t, Context{Mode: Never, Sandbox: FullAccess}, elicit)
	expect(r, confirm, `{"action":"accept","content":{}}`)
	expect(r, form, `{"action":"decline"}`)
	expect(newRig(t, in(OnRequest)), confirm, `{"action":"decline"}`)
}

func hookThat(decision abi.HookDecision) Hook {
	return Hook{Name: "go-" + string(decision), Run: func(context.Context, abi.HookInput) (abi.HookOutput, error) {
		return abi.HookOutput{Decision: decision}, nil
	}}
}

func TestReplayUnderOtherRules(t *testing.T) {
	r := newRig(t, in(OnRequest))
	r.user.answer = approved
	r.expect(bash("echo ask"), "user approved")
	r.expect(bash("ls"), "policy approved")
	s := NewSession(Config{Policy: load(t, `prefix_rule(["ls"], decision = "prompt")`), User: &r.user})
	defer s.Close()
	equal(t, "no longer asks", s.Replay(&r.records[1]).Outcome.By, ByPolicy)
	equal(t, "newly asks", s.Replay(&r.records[2]).Outcome.Status, StatusUnanswered)
}
