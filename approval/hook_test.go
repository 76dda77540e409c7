package approval

import (
	"context"
	"errors"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

func hooks(list ...Hook) func(*Config) { return func(c *Config) { c.Hooks = list } }

func TestGoHooks(t *testing.T) {
	allow, deny := hookThat(abi.HookAllow), hookThat(abi.HookDeny)
	bypass := with(allow, func(h *Hook) { h.BypassSandbox = true })
	early := func(h *Hook) { h.Event = abi.PreToolUse }
	broken := Hook{Run: func(context.Context, abi.HookInput) (abi.HookOutput, error) {
		return abi.HookOutput{Decision: abi.HookAllow}, errors.New("broken")
	}}
	p := load(t, testRules, layer(t, policy.Managed, `prefix_rule(["deploy"], decision = "prompt")`))
	for _, tt := range []struct {
		name   string
		hooks  []Hook
		action abi.Action
		want   string
	}{
		{"no opinion", []Hook{hookThat("")}, bash("echo ask"), "user denied"},
		{"allow", []Hook{hookThat(""), allow}, bash("echo ask"), "hook approved"},
		{"any deny wins", []Hook{allow, deny}, bash("echo ask"), "hook denied"},
		{"an error denies", []Hook{allow, broken}, bash("echo ask"), "hook denied"},
		{"nonsense denies", []Hook{hookThat("yes")}, bash("echo ask"), "hook denied"},
		{"a skip runs none", []Hook{deny}, bash("ls"), "policy approved"},
		{"a ban runs none", []Hook{bypass}, bash("echo no"), "policy forbidden"},
		{"pre_tool_use sees a skip", []Hook{with(deny, early)}, bash("echo ok"), "hook denied"},
		{"pre_tool_use cannot allow", []Hook{with(bypass, early)}, bash("echo ask"), "user denied"},
		{"no escalation", []Hook{allow}, escalated("ls"), "user denied"},
		{"no wider sandbox", []Hook{allow}, widened("ls", online()), "user denied"},
		{"no patch outside", []Hook{allow}, patching("/x"), "user denied"},
		{"no permissions", []Hook{allow}, request(online()), "user denied"},
		{"unless declared", []Hook{allow, bypass}, escalated("ls"), "hook approved"},
		{"permissions pass the hooks", []Hook{deny}, request(online()), "hook denied"},
		{"network", []Hook{allow}, connect("h", 1), "hook approved"},
		{"no managed prompt", []Hook{bypass}, bash("deploy"), "user denied"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			newRig(t, in(OnRequest), hooks(tt.hooks...), func(c *Config) { c.Policy = p }).expect(tt.action, tt.want)
		})
	}
	newRig(t, with(in(OnRequest), func(c *Context) { c.Strict = true }), hooks(allow)).expect(bash("ls"), "hook approved")
}

func TestHooksComeBeforeTheCache(t *testing.T) {
	var out abi.HookOutput
	r := newRig(t, in(Untrusted), hooks(Hook{Run: func(context.Context, abi.HookInput) (abi.HookOutput, error) { return out, nil }}))
	r.user.answer = forSession
	r.expect(bash("ls"), "user approved")
	out.Decision = abi.HookDeny
	equal(t, "message", r.expect(bash("ls"), "hook denied").Message, "rejected by configuration")
}

func TestBundleHooks(t *testing.T) {
	p := load(t, `
hook(name = "make", when = command("make"), decision = "allow")
hook(name = "curl", when = command("curl"), decision = "deny", message = "No.", event = "pre_tool_use")
hook(name = "deploy", when = command("deploy"), decision = "allow", bypass_sandbox = True)
prefix_rule(["curl"])`, layer(t, policy.Managed, `prefix_rule(["deploy"], decision = "prompt")`))
	r := newRig(t, in(Untrusted), func(c *Config) { c.Policy = p })
	equal(t, "hook", r.expect(bash("make"), "hook approved").Hook, "make")
	r.expect(bash("make; ls"), "user denied")
	r.expect(escalated("make"), "user denied")
	equal(t, "message", r.expect(bash("curl x"), "hook denied").Message, "No.")
	r.expect(bash("deploy"), "user denied")
	newRig(t, in(Untrusted), hooks(hookThat(abi.HookDeny)), func(c *Config) { c.Policy = p }).expect(bash("make"), "hook denied")
}

func TestAHookWithNoFunctionDenies(t *testing.T) {
	newRig(t, in(Untrusted), hooks(Hook{})).expect(bash("ls"), "hook denied")
}
