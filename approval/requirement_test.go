package approval

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

var allOn = Granular(AskSandbox, AskRules, AskSkills, AskPermissions, AskElicitations)

func require(t *testing.T, p *policy.Policy, a abi.Action, c Context) Requirement {
	t.Helper()
	check := Check{Action: a, Context: c}
	_, r, err := check.Decide(p, func(path string) string { return strings.Replace(path, "/repo/link", "/etc", 1) })
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestModeMatrix(t *testing.T) {
	p := load(t, testRules)
	modes := []Mode{
		Untrusted, OnRequest, allOn,
		Granular(AskRules, AskElicitations), Granular(AskSandbox), Granular(), Never,
	}
	auto := func(c *Context) { c.Reviewer = AutoReview }
	strict := func(c *Context) { c.Strict = true }
	skills := func(c *Context) { c.SkillRoots = []string{"/skills"} }
	readOnly := func(c *Context) { c.Sandbox = ReadOnly }
	full := func(c *Context) { c.Sandbox = FullAccess }
	external := func(c *Context) { c.Sandbox = External }
	var elicitation abi.Action

	// A cell is who is asked, or "no", or how it runs unasked: in the "box" or "free".
	for _, row := range []struct {
		name    string
		action  abi.Action
		context func(*Context)
		cells   string // untrusted, on-request, granular: all, rules+elicitations, sandbox, none; never
	}{
		{"ordinary command", bash("ls"), nil, "user box box box box box box"},
		{"dangerous command", bash("rm -f x"), nil, "user user user no user no no"},
		{"prompt rule", bash("echo ask"), nil, "user user user user no no no"},
		{"sandbox override", escalated("ls"), nil, "user user user no user no no"},
		{"MCP elicitation", elicitation, nil, "user user user user no no no"},
		{"auto review", bash("echo ask"), auto, "user guardian guardian guardian no no no"},
		{"auto review of an elicitation", elicitation, auto, "user user user user no no no"},
		{"strict auto review", bash("ls"), strict, "guardian guardian guardian guardian guardian guardian guardian"},
		{"strict, of a patch", patching("a"), strict, "guardian guardian guardian guardian guardian guardian guardian"},
		{"strict, of a ban", bash("echo no"), strict, "no no no no no no no"},
		{"strict, of permissions", request(online()), strict, "user user user no no no no"},

		{"forbidden rule", bash("echo no"), nil, "no no no no no no no"},
		{"prefix allow", bash("echo ok"), nil, "free free free free free free free"},
		{"prefix allow, override", escalated("echo ok"), nil, "free free free no free no no"},
		{"rule allow", bash("wc x"), nil, "box box box box box box box"},
		{"rule allow, override", escalated("wc x"), nil, "user user user no user no no"},
		{"additional permissions", widened("ls", online()), nil, "no user no no no no no"},
		{"full access", bash("ls"), full, "user free free free free free free"},
		{"full access, override", escalated("ls"), full, "user free free no free no no"},
		{"full access, dangerous", bash("rm -f x"), full, "user user user no user no no"},
		{"external sandbox, override", escalated("ls"), external, "user free free no free no no"},

		{"execve", execve("/bin/ls"), nil, "user box box box box box box"},
		{"execve, prompt rule", execve("/bin/echo", "ask"), nil, "user user user user no no no"},
		{"execve, dangerous", execve("/bin/rm", "-f", "x"), nil, "user user user no user no no"},
		{"execve, prefix allow", execve("/bin/echo", "ok"), nil, "free free free free free free free"},
		{"skill script", execve("/skills/a/run"), skills, "user user user no no no no"},

		{"patch inside", patching("a", "sub/.git/x"), nil, "user box box box box box box"},
		{"patch outside", patching("a", "../repo2/b"), nil, "user user user no user no no"},
		{"patch, read-only", patching("a"), readOnly, "user user user no user no no"},
		{"patch, full access", patching("/etc/x"), full, "user free free free free free free"},
		{"patch, prompt rule", patching("ci/x"), nil, "user user user user no no no"},
		{"patch, rule allow", patching("docs/x"), nil, "box box box box box box box"},
		{"patch outside, rule allow", patching("/srv/docs/x"), nil, "user user user no user no no"},
		{"patch, forbidden rule", patching("/home/user/.ssh/id"), full, "no no no no no no no"},

		{"read", read("/etc/hosts"), nil, "user box box box box box box"},
		{"read, rule allow", read("docs/a"), nil, "box box box box box box box"},
		{"read, prompt rule", read("ci/a"), nil, "user user user user no no no"},
		{"read, forbidden rule", read("a", "/home/user/.ssh/id"), nil, "no no no no no no no"},

		{"MCP tool", tool("query", ""), nil, "user user user user user user no"},
		{"MCP tool, full access", tool("query", ""), full, "user user user user user user free"},
		{"MCP tool, prompt rule", tool("query", `{"sql":"drop t"}`), full, "user user user user no no no"},
		{"MCP tool, rule allow", tool("ping", ""), nil, "box box box box box box box"},
		{"MCP tool, forbidden rule", tool("wipe", ""), full, "no no no no no no no"},

		{"network", connect("new.example", 443), nil, "user user user user user user no"},
		{"network, no proxy", connect("new.example", 443), full, "no no no no no no no"},
		{"network, allowed", connect("GOOD.example.", 443), nil, "box box box box box box box"},
		{"network, prompt rule", connect("ask.example", 443), nil, "user user user user no no no"},
		{"network, denied", connect("bad.example", 443), nil, "no no no no no no no"},

		{"permissions", request(online()), nil, "user user user no no no no"},
		{"permissions, forbidden rule", request(writing("/home/user/.ssh")), nil, "no no no no no no no"},
	} {
		t.Run(row.name, func(t *testing.T) {
			var cells []string
			for _, mode := range modes {
				c := in(mode)
				if row.context != nil {
					row.context(&c)
				}
				cells = append(cells, cell(t, p, row.action, c))
			}
			equal(t, "cells", strings.Join(cells, " "), row.cells)
		})
	}
}

func cell(t *testing.T, p *policy.Policy, a abi.Action, c Context) string {
	r := newRig(t, c, func(config *Config) {
		config.Policy = p
		config.Elicit = func(context.Context, Elicitation) (ElicitationResponse, error) {
			return ElicitationResponse{Action: Decline}, nil
		}
	})
	if a.Kind == "" {
		_, _ = r.Elicit(t.Context(), Elicitation{Server: "db", Mode: "form"})
	} else {
		_, _ = r.Approve(t.Context(), a)
	}
	switch o := r.records[1].Outcome; {
	case o.Status == StatusForbidden:
		return "no"
	case o.Status == StatusDenied:
		return o.By.String()
	case o.Status != StatusApproved || o.By != ByPolicy:
		return o.Status.String()
	case o.Attempt.Unsandboxed:
		return "free"
	}
	return "box"
}

func TestRequire(t *testing.T) {
	p := load(t, testRules)
	granted := with(in(Never), func(c *Context) { c.Permissions = writing("/data") })
	suggesting := func(a abi.Action, prefix ...string) abi.Action {
		a.PrefixRule = prefix
		return a
	}
	for _, tt := range []struct {
		name    string
		action  abi.Action
		context Context
		want    string
	}{
		{"mixed rule and sandbox prompt prioritizes rule for rejection", escalated("echo ask && ls"), in(Granular(AskSandbox)),
			"forbidden: approval required by policy rule, but AskForApproval::Granular.rules is false"},
		{"a forced rm beside a prompt rule", bash("echo ask; rm -f x"), in(Never),
			"forbidden: `bash -lc 'echo ask; rm -f x'` rejected: rm -f style commands are not permitted. Use a safer approach"},
		{"a rule with no justification", tool("wipe", ""), in(OnRequest), "forbidden: `mcp__db__wipe` rejected: forbidden by rule wipe"},
		{"the file that is banned", read("a", "/home/user/.ssh/id"), in(OnRequest), "forbidden: reading `/home/user/.ssh/id` rejected: Keys."},
		{"a kept sandbox", bash("echo ok"), with(in(OnRequest), func(c *Context) { c.KeepSandbox = true }), "skip"},
		{"the zero context", bash("ls"), Context{}, "needs_approval [ls]"},

		{"permissions already granted", widened("ls", writing("/data/x")), granted, "skip"},
		{"permissions beyond the grant", widened("ls", writing("/data/../etc")), with(granted, func(c *Context) { c.Mode = OnRequest }), "needs_approval [ls]"},
		{"no additional permissions", widened("ls", nil), in(OnRequest),
			"forbidden: with_additional_permissions needs at least one permission in additional_permissions"},
		{"permissions smuggled in", with(bash("echo ok"), func(a *abi.Action) { a.AdditionalPermissions = online() }), in(OnRequest),
			"forbidden: additional_permissions needs sandbox_permissions to be with_additional_permissions"},
		{"a justification alone", with(bash("ls"), func(a *abi.Action) { a.Justification = "please" }), in(OnRequest),
			"forbidden: a justification needs an explicit sandbox_permissions: use_default, or require_escalated to leave the sandbox"},
		{"an empty request", request(&abi.Permissions{}), in(OnRequest), "forbidden: request_permissions requires at least one permission"},

		{"past harmless syntax", bash("echo ok && go test 2>&1"), in(Untrusted), "needs_approval [go test]"},
		{"past a rule allow", bash("wc x; go test"), in(Untrusted), "needs_approval [go test]"},
		{"a rule allow that is to leave the sandbox", escalated("echo ok; wc x"), in(OnRequest), "needs_approval [wc x]"},
		{"a script that no prefix covers", bash("go test > out"), in(Untrusted), "needs_approval [bash -lc 'go test > out']"},
		{"a suggestion beside a rule allow", suggesting(bash("go test -v | wc"), "go", "test"), in(Untrusted), "needs_approval [go test]"},
		{"a suggestion that hands over a wrapper", suggesting(bash("sudo -n ls"), "sudo", "-n"), in(Untrusted), "needs_approval [sudo -n ls]"},
		{"a suggestion that names what is wrapped", suggesting(escalated("uv run pytest -q"), "uv", "run", "pytest"), in(OnRequest), "needs_approval [uv run pytest]"},
		{"the same, two deep", suggesting(escalated("sudo nice apt install x"), "sudo", "nice", "apt", "install"), in(OnRequest), "needs_approval [sudo nice apt install]"},
		{"a suggestion that stops at the inner wrapper", suggesting(escalated("sudo nice apt"), "sudo", "nice"), in(OnRequest), "needs_approval [sudo nice apt]"},
		{"a suggestion that hands over what is wrapped", suggesting(escalated("sudo python3 x.py"), "sudo", "python3"), in(OnRequest), "needs_approval [sudo python3 x.py]"},
		{"a forced rm keeps its wrapper", bash("ls; env rm -f x"), in(OnRequest), "needs_approval [env rm -f x]"},
		{"or its shell", bash("sh -c 'rm -f x'"), in(OnRequest), "needs_approval [sh -c 'rm -f x']"},

		{"an empty patch", abi.Action{Kind: abi.ApplyPatch, Patch: "*** Begin Patch\n*** End Patch"}, in(OnRequest), "forbidden: patch rejected: empty patch"},
		{"a move out", abi.Action{Kind: abi.ApplyPatch, Patch: "*** Update File: a\n*** Move to: /tmp/a\n"}, in(OnRequest),
			"needs_approval: the sandbox does not let `/tmp/a` be written"},
		{"a link that leads out", patching("link/hosts"), in(OnRequest), "needs_approval: the sandbox does not let `/etc/hosts` be written"},
		{"a workspace behind a link", patching("link/a"), with(in(OnRequest), func(c *Context) { c.Workspace = "/repo/link" }), "skip"},
		{"git's own files", patching(".GIT/hooks/x"), in(Never), "forbidden: patch rejected: writing outside of the project; rejected by user approval settings"},
		{"the project's rules", patching(".wasmapprove/x.rules"), in(OnRequest), "needs_approval: the sandbox does not let `/repo/.wasmapprove/x.rules` be written"},
		{"a read-only sandbox", patching("a"), Context{Mode: Never}, "forbidden: patch rejected: writing is blocked by read-only sandbox; rejected by user approval settings"},
		{"a granted root", patching("/data/x"), granted, "skip"},
		{"a preapproved patch", with(patching("/x"), func(a *abi.Action) { a.PermissionsPreapproved = true }), in(Untrusted), "skip"},
		{"the directory as workspace", patching("a"), DefaultContext(), "skip"},
		{"home named as the workspace", patching("/home/user/.bashrc"), with(in(OnRequest), func(c *Context) { c.Workspace = "/home/user" }),
			"needs_approval: the sandbox does not let `/home/user/.bashrc` be written"},
		{"the root is no workspace", patching("/etc/x"), with(DefaultContext(), func(c *Context) { c.Workspace = "/" }),
			"needs_approval: the sandbox does not let `/etc/x` be written"},
		{"home is no workspace", patching("a"), with(DefaultContext(), func(c *Context) { c.Home = "/repo" }), "needs_approval: the sandbox does not let `/repo/a` be written"},

		{"a granted network", connect("new.example", 1), with(in(Never), func(c *Context) { c.Permissions = online() }), "skip"},
		{"a blocked address", connect("::1", 0), in(Never), `forbidden: Network access to "https://[::1]:443" was blocked by policy.`},
		{"the agent's own tool", abi.Action{Kind: abi.MCPToolCall, Tool: "TodoWrite"}, in(OnRequest), "skip"},
		{"a tool's own policy", with(tool("query", ""), func(a *abi.Action) { a.ApprovalPolicy = json.RawMessage(`"never"`) }), in(OnRequest),
			"forbidden: MCP tool call requires approval, but approval policy is never"},
		{"a tool's malformed reviewer", with(tool("ping", ""), func(a *abi.Action) { a.Reviewer = "me" }), in(OnRequest),
			`forbidden: unknown reviewer "me": want user or auto_review`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			equal(t, "requirement", describe(require(t, p, tt.action, tt.context)), tt.want)
		})
	}
	equal(t, "an unknown kind", Require(&abi.Action{}, &Context{Mode: Never}, &policy.Verdict{}).Type, Forbidden)
}

func TestToolModes(t *testing.T) {
	p := load(t, "")
	for annotations, want := range map[string]string{
		`{"destructiveHint":true,"readOnlyHint":true}`:    "ask run ask run",
		`{"readOnlyHint":true}`:                           "run run ask run",
		`{"destructiveHint":false,"openWorldHint":false}`: "run ask ask run",
		`{"destructiveHint":false}`:                       "ask ask ask run",
		`{"openWorldHint":false,"readOnlyHint":"true"}`:   "ask ask ask run",
		``: "ask ask ask run",
	} {
		var got []string
		for _, mode := range []ToolMode{ToolAuto, ToolWrites, ToolPrompt, ToolApprove} {
			a := with(tool("query", ""), func(a *abi.Action) { a.Annotations = json.RawMessage(annotations) })
			c := with(in(OnRequest), func(c *Context) { c.ToolModes = map[string]ToolMode{"db": ToolApprove, "db/query": mode} })
			got = append(got, map[RequirementType]string{Skip: "run", NeedsApproval: "ask"}[require(t, p, a, c).Type])
		}
		equal(t, annotations, strings.Join(got, " "), want)
	}
}

// Accepting what is proposed must lead, in a few steps, to no prompt at all.
func TestProposalsWork(t *testing.T) {
	p := load(t, testRules)
	proposals := 0
	for _, script := range []string{
		"ls", "ls && pwd | sort", "ls 2>&1", "ls > f", "ls *.go", "ls $X", "X=1 ls", "CI=1 go test", "timeout 5 go test", "sudo ls",
		"ls $(pwd)", "rm -f x", "rm -rf *", "echo $(rm -f x)", "xargs rm -f", "bash -c 'ls; pwd'", "cd d && ls", "./run", "/bin/ls",
		"for i in a b; do ls $i; done", "cat <<E\nhi\nE", "cat <<E\n$X\nE", "ls > $F", "(ls)", "ls &", "f() { ls; }; f", "", "# note", "$X", "ls 'a", "echo ''",
		"wc x", "wc *.go", "echo ok *", "echo ok > f", "PATH=. ls", "export A=1; ls", "if true; then ls; fi", "find . -exec ls {} +", "env", "A=1",
		"env rm -f x", "sh -c 'rm -f x; ls'", "sudo env rm -f x", "trap 'rm -f x' EXIT", "env A=1 rm -f x", "time rm -f x", "env rm -f x > f",
	} {
		for _, tt := range []struct {
			action abi.Action
			mode   Mode
		}{{bash(script), Untrusted}, {bash(script), OnRequest}, {escalated(script), OnRequest}} {
			var offered [][]string
			s := NewSession(Config{Policy: p, User: ReviewerFunc(func(_ context.Context, r Request) (ReviewDecision, error) {
				if r.Prefix == nil {
					return denied, nil
				}
				offered = append(offered, r.Prefix)
				return allowPrefix(r.Prefix...), nil
			})})
			turn := s.Begin("", in(tt.mode))
			o, _ := turn.Approve(t.Context(), tt.action)
			for o.Amendment != nil && len(offered) < 5 {
				o, _ = turn.Approve(t.Context(), tt.action)
			}
			if proposals += len(offered); len(offered) > 0 && o.Requirement.Type != Skip {
				t.Errorf("%q, %s %s: still %s after allowing %q", script, tt.mode, tt.action.SandboxPermissions, o.Requirement.Type, offered)
			}
			s.Close()
		}
	}
	if proposals < 60 {
		t.Errorf("only %d proposals", proposals)
	}
}

// A suggestion is proposed only if it would cover the command.
func TestSuggestionsWork(t *testing.T) {
	for _, script := range []string{
		"uv run pytest -q", "sudo -u me apt install x", "npx prettier -w .", "sudo sh -c ls", "find . -exec wc {} +", "ssh h ls -l", "nohup sudo ls -l",
	} {
		words := strings.Fields(script)
		for n := 1; n <= len(words); n++ {
			a := with(escalated(script), func(a *abi.Action) { a.PrefixRule = words[:n] })
			r := newRig(t, in(OnRequest), func(c *Config) { c.Policy = load(t, "") })
			r.user.answer = allowPrefix(words[:n]...)
			if o, _ := r.Approve(t.Context(), a); o.Amendment != nil {
				r.expect(a, "policy approved")
			}
		}
	}
}
