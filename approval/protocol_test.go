package approval

import (
	"context"
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
)

// roundTrip checks that v and text are each other's JSON.
func roundTrip[T any](t *testing.T, v T, text string) {
	t.Helper()
	equal(t, "JSON", toJSON(t, v), text)
	reads(t, text, v)
}

func reads[T any](t *testing.T, text string, want T) {
	t.Helper()
	var got T
	if err := json.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, %v; want %+v", text, got, err, want)
	}
}

func TestModeSpellings(t *testing.T) {
	roundTrip(t, Untrusted, `"untrusted"`)
	roundTrip(t, OnRequest, `"on-request"`)
	roundTrip(t, Never, `"never"`)
	roundTrip(t, Granular(AskRules, AskPermissions),
		`{"granular":{"sandbox_approval":false,"rules":true,"skill_approval":false,"request_permissions":true,"mcp_elicitations":false}}`)
	reads(t, `"on-failure"`, OnRequest)
	reads(t, `{"granular":{"sandbox_approval":true,"rules":false,"mcp_elicitations":true}}`, Granular(AskSandbox, AskElicitations))
	for _, m := range []Mode{Untrusted, OnRequest, Never, Granular(), Granular(AskSkills), allOn} {
		if got, err := parseMode(m.String()); got != m || err != nil {
			t.Errorf("parseMode(%q) = %v, %v", m, got, err)
		}
	}
	equal(t, "text", Granular(AskRules, AskSandbox).String(), "granular:sandbox_approval,rules")
}

func TestApprovalsReviewerSerializesAutoReviewAndAcceptsLegacyGuardianSubagent(t *testing.T) {
	roundTrip(t, ToUser, `"user"`)
	roundTrip(t, AutoReview, `"auto_review"`)
	reads(t, `"guardian_subagent"`, AutoReview)
}

func TestContextJSON(t *testing.T) {
	roundTrip(t, Context{
		Mode: Never, Sandbox: External, Workspace: "/w", Home: "/h", Reviewer: AutoReview, Strict: true, Permissions: online(),
		KeepSandbox: true, SkillRoots: []string{"/s"}, ToolModes: map[string]ToolMode{"db": ToolWrites},
	}, `{"approval_policy":"never","sandbox":"external","workspace":"/w","home":"/h","approvals_reviewer":"auto_review","strict_auto_review":true,`+
		`"permissions":{"network":{"enabled":true},"file_system":null},"keep_sandbox":true,"skill_roots":["/s"],"mcp_approval_modes":{"db":"writes"}}`)
}

func TestReviewDecisions(t *testing.T) {
	for _, tt := range []struct {
		decision    ReviewDecision
		label, json string
	}{
		{approved, "approved", `"approved"`},
		{allowPrefix("go", "test"), "approved_with_amendment", `{"approved_execpolicy_amendment":{"proposed_execpolicy_amendment":["go","test"]}}`},
		{forSession, "approved_for_session", `"approved_for_session"`},
		{ReviewDecision{Kind: ApprovedToolAlways}, "approved_mcp_policy_amendment", `"approved_mcp_policy_amendment"`},
		{amendHost("h", AllowHost), "approved_with_network_policy_allow", `{"network_policy_amendment":{"network_policy_amendment":{"host":"h","action":"allow"}}}`},
		{amendHost("h", DenyHost), "denied_with_network_policy_deny", `{"network_policy_amendment":{"network_policy_amendment":{"host":"h","action":"deny"}}}`},
		{ReviewDecision{Rejection: "secret"}, "denied", `{"denied":{"rejection":"secret"}}`},
		{ReviewDecision{Kind: TimedOut}, "timed_out", `"timed_out"`},
		{abort, "abort", `"abort"`},
		{ReviewDecision{Kind: Approved, Grant: &Grant{Scope: ForSession}}, "approved", `{"granted":{"permissions":{"network":null,"file_system":null},"scope":"session"}}`},
	} {
		roundTrip(t, tt.decision, tt.json)
		equal(t, "label", tt.decision.Label(), tt.label)
	}
	for _, text := range []string{
		`"yes"`, `true`, `null`, `{}`, `["approved"]`, `{"approved":{}}`, `"approved_execpolicy_amendment"`, `{"approved_execpolicy_amendment":{}}`,
		`{"denied":{},"granted":{}}`, `{"network_policy_amendment":{"network_policy_amendment":{"host":"h","action":"maybe"}}}`,
	} {
		d := approved
		if err := d.UnmarshalJSON([]byte(text)); err == nil || d.Kind != Denied {
			t.Errorf("%s: got %+v, %v", text, d, err)
		}
	}
}

func TestRequestEventsAndHookPayloads(t *testing.T) {
	p := load(t, testRules)
	const times = `"turn_id":"t","environmentId":"local","started_at_ms":5,`
	for _, tt := range []struct {
		action          abi.Action
		id, hook, event string
	}{
		{with(escalated("go test"), func(a *abi.Action) { a.Justification = "May I?" }), "c", `Bash {"command":"go test","description":"May I?"}`,
			`{"type":"exec_approval_request","kind":"command","call_id":"c",` + times + `"cwd":"/repo","reason":"May I?","command":["bash","-lc","go test"],` +
				`"proposed_execpolicy_amendment":["go","test"],"available_decisions":["approved",{"approved_execpolicy_amendment":{"proposed_execpolicy_amendment":["go","test"]}},"abort"],` +
				`"parsed_cmd":[{"cmd":"bash -lc 'go test'","type":"unknown"}],"runs_unsandboxed":true}`},
		{widened("ls", online()), "c", `Bash {"command":"ls"}`,
			`{"type":"exec_approval_request","kind":"command","call_id":"c",` + times + `"cwd":"/repo","command":["bash","-lc","ls"],"proposed_execpolicy_amendment":["ls"],` +
				`"additional_permissions":{"network":{"enabled":true},"file_system":null},"available_decisions":["approved","abort"],"parsed_cmd":[{"cmd":"bash -lc ls","type":"unknown"}]}`},
		{with(execve("/bin/rm", "-f", "a b"), func(a *abi.Action) { a.ApprovalID = "sub" }), "sub", `Bash {"command":"/bin/rm -f 'a b'"}`,
			`{"type":"exec_approval_request","kind":"command","call_id":"c","approval_id":"sub",` + times + `"cwd":"/repo","command":["/bin/rm","-f","a b"],` +
				`"available_decisions":["approved","abort"],"parsed_cmd":[{"cmd":"/bin/rm -f 'a b'","type":"unknown"}]}`},
		{connect("H", 8), "network#local#https#h#8#id", `Bash {"command":"network-access https://h:8","description":"network-access https://h:8"}`,
			`{"type":"exec_approval_request","kind":"command","call_id":"c","approval_id":"network#local#https#h#8#id",` + times + `"cwd":"/repo","reason":"h is not in the allowed_domains",` +
				`"command":["network-access","https://h:8"],"network_approval_context":{"host":"h","protocol":"https"},` +
				`"proposed_network_policy_amendments":[{"host":"h","action":"allow"},{"host":"h","action":"deny"}],` +
				`"available_decisions":["approved","approved_for_session",{"network_policy_amendment":{"network_policy_amendment":{"host":"h","action":"allow"}}},"abort"],` +
				`"parsed_cmd":[{"cmd":"network-access https://h:8","type":"unknown"}]}`},
		{abi.Action{Kind: abi.ApplyPatch, Patch: "*** Add File: /a\n+hi\n*** Update File: b\n*** Move to: c\n@@\n-x\n*** Delete File: d\n"}, "c",
			`apply_patch {"command":"*** Add File: /a\n+hi\n*** Update File: b\n*** Move to: c\n@@\n-x\n*** Delete File: d\n"}`,
			`{"type":"apply_patch_approval_request","call_id":"c","turn_id":"t","started_at_ms":5,"reason":"the sandbox does not let ` + "`/a`" + ` be written",` +
				`"changes":{"/a":{"content":"hi\n","type":"add"},"/repo/b":{"move_path":"/repo/c","type":"update","unified_diff":"@@\n-x\n"},"/repo/d":{"content":"","type":"delete"}},` +
				`"covers_unsandboxed_retry":true}`},
		{tool("query", ""), "c", `mcp__db__query {}`,
			`{"type":"elicitation_request","turn_id":"t","server_name":"db","id":"mcp_tool_call_approval_c","request":{"mode":"form",` +
				`"_meta":{"codex_approval_kind":"mcp_tool_call","persist":["session","always"],"tool_params":{}},` +
				`"message":"Allow the db MCP server to run tool \"query\"?","requested_schema":{"type":"object","properties":{}}}}`},
		{request(online()), "c", `request_permissions {"reason":null,"permissions":{"network":{"enabled":true},"file_system":null}}`,
			`{"type":"request_permissions","call_id":"c",` + times + `"cwd":"/repo","permissions":{"network":{"enabled":true},"file_system":null}}`},
		{read("ci/a"), "c", `read_file {"files":["ci/a"]}`,
			`{"type":"read_file_approval_request","call_id":"c","turn_id":"t","started_at_ms":5,"reason":"reading ` + "`ci/a`" + ` requires approval by policy","files":["/repo/ci/a"]}`},
	} {
		var seen abi.HookInput
		r := newRig(t, in(OnRequest), func(c *Config) {
			c.Policy, c.Now, c.NewID = p, func() time.Time { return time.UnixMilli(5) }, func() string { return "id" }
			c.Hooks = []Hook{{Run: func(_ context.Context, in abi.HookInput) (abi.HookOutput, error) {
				seen = in
				return abi.HookOutput{}, nil
			}}}
		})
		tt.action.ID = "c"
		r.expect(tt.action, "user denied")
		equal(t, "event", toJSON(t, r.user.last()), tt.event)
		equal(t, "effective id", r.user.last().ID(), tt.id)
		equal(t, "run id", seen.RunID, tt.id)
		equal(t, "payload", seen.ToolName+" "+string(seen.ToolInput), tt.hook)
		equal(t, "facts", len(seen.Facts.Readings) > 0, true)
	}
}
