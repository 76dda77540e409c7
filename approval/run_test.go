package approval

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

var stopped = Result{ExitCode: 1, Output: "touch: /x: Read-only file system"}

// trace runs a with attempts that all end in result, and returns what happened:
// who decided each time, and whether each attempt was in the "box" or "free".
func (r *rig) trace(a abi.Action, result Result) string {
	var steps []string
	seen := len(r.records)
	decisions := func() {
		for ; seen < len(r.records); seen++ {
			if rec := &r.records[seen]; rec.Kind != TurnEnded && rec.Outcome.Status != StatusFinished {
				steps = append(steps, rec.Outcome.By.String())
			}
		}
	}
	o, err := r.Run(r.t.Context(), a, func(_ context.Context, at Attempt) (Result, error) {
		decisions()
		steps = append(steps, map[bool]string{false: "box", true: "free"}[at.Unsandboxed])
		return result, nil
	})
	if decisions(); err != nil {
		steps = append(steps, o.Status.String())
	}
	return strings.Join(steps, " ")
}

func TestRetry(t *testing.T) {
	p := load(t, testRules)
	blocked := Result{ExitCode: 7, Network: &NetworkContext{Host: "h", Protocol: "https"}}
	asked := Result{ExitCode: 7, Network: &NetworkContext{Host: "ask.example"}}
	keep := func(c *Context) { c.KeepSandbox = true }
	for _, tt := range []struct {
		name    string
		context Context
		action  abi.Action
		result  Result
		want    string
	}{
		{"success", in(allOn), bash("ls"), Result{Output: "permission denied"}, "policy box"},
		{"an ordinary failure", in(allOn), bash("ls"), Result{ExitCode: 2, Output: "no such file"}, "policy box"},
		{"a denial", in(allOn), bash("ls"), stopped, "policy box user free"},
		{"SIGSYS", in(allOn), bash("ls"), Result{ExitCode: 159}, "policy box user free"},
		{"a final result", in(allOn), bash("ls"), with(stopped, func(r *Result) { r.Final = true }), "policy box"},
		{"already approved", in(Untrusted), bash("ls"), stopped, "user box first_approval free"},
		{"a rule allow is no approval", in(Untrusted), bash("wc x"), stopped, "policy box user free"},
		{"on-request", in(OnRequest), bash("echo ask"), stopped, "user box"},
		{"never", in(Never), bash("ls"), stopped, "policy box"},
		{"the switch is off", in(Granular(AskRules)), bash("echo ask"), stopped, "user box"},
		{"bypass", in(allOn), bash("echo ok"), stopped, "policy free"},
		{"escalation", in(allOn), escalated("ls"), stopped, "user free"},
		{"a ban", in(allOn), bash("echo no"), stopped, "policy forbidden"},
		{"strict", with(in(Untrusted), func(c *Context) { c.Strict = true }), bash("ls"), stopped, "guardian box guardian free"},
		{"a patch", in(OnRequest), patching("a"), stopped, "policy box user free"},
		{"a patch outside", in(OnRequest), patching("/a"), stopped, "user box first_approval free"},
		{"a patch under never", in(Never), patching("a"), stopped, "policy box"},
		{"a tool", in(allOn), tool("query", ""), stopped, "user box"},
		{"network is asked about again", in(Untrusted), bash("ls"), blocked, "user box user free"},
		{"network on request", in(OnRequest), bash("ls"), blocked, "policy box user free"},
		{"a banned host", in(Untrusted), bash("ls"), Result{ExitCode: 7, Network: &NetworkContext{Host: "bad.example"}}, "user box policy forbidden"},
		{"a host that a rule asks about", in(allOn), bash("ls"), asked, "policy box user free"},
		{"the same, with that switch off", in(Granular(AskSandbox)), bash("ls"), asked, "policy box policy forbidden"},
		{"a URL for a host", in(allOn), bash("ls"), Result{ExitCode: 7, Network: &NetworkContext{Host: "https://bad.example"}}, "policy box policy forbidden"},
		{"a kept sandbox", with(in(Untrusted), keep), escalated("ls"), stopped, "user box"},
		{"a kept sandbox and network", with(in(Untrusted), keep), bash("ls"), blocked, "user box user box"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := newRig(t, tt.context, func(c *Config) { c.Policy = p })
			r.user.answer, r.guardian.answer = approved, approved
			equal(t, "trace", r.trace(tt.action, tt.result), tt.want)
			if len(r.user.asked) > 0 {
				equal(t, "the reviewer was told", r.user.asked[0].CoversRetry, strings.Contains(tt.want, "first_approval") || tt.context.Mode == Untrusted && !tt.context.KeepSandbox && tt.result.Network != nil)
			}
		})
	}
}

func TestRetryRequest(t *testing.T) {
	var runs []string
	spy := Hook{Run: func(_ context.Context, in abi.HookInput) (abi.HookOutput, error) {
		runs = append(runs, in.RunID)
		return abi.HookOutput{Decision: abi.HookAllow}, nil
	}}
	r := newRig(t, in(Untrusted), hooks(spy))
	a := with(bash("touch /x"), func(a *abi.Action) { a.ID = "c" })
	equal(t, "trace", r.trace(a, stopped), "hook box user denied")
	equal(t, "run ids", strings.Join(runs, " "), "c c:retry")
	asked := r.user.last()
	equal(t, "reason", asked.Why(), "command failed; retry without sandbox?")
	equal(t, "unsandboxed", asked.Unsandboxed, true)
	equal(t, "proposal", strings.Join(asked.Prefix, " "), "touch /x")

	r.trace(a, Result{ExitCode: 1, Network: &NetworkContext{Host: "H"}})
	equal(t, "reason", r.user.last().Why(), `Network access to "h" is blocked by policy.`)

	spy.BypassSandbox = true
	equal(t, "a hook that may", newRig(t, in(Untrusted), hooks(spy)).trace(a, stopped), "hook box first_approval free")
}

func TestTheCacheCoversARetryOnlyIfTheUserWasTold(t *testing.T) {
	r := newRig(t, in(OnRequest))
	r.user.answer = forSession
	equal(t, "no retry in this mode", r.trace(bash("echo ask"), stopped), "user box")
	r.Turn = r.session.Begin("", in(Untrusted))
	equal(t, "so it asks", r.trace(bash("echo ask"), stopped), "cache box user free")
	equal(t, "once", r.trace(bash("echo ask"), stopped), "cache box first_approval free")
	equal(t, "but not about a host", r.trace(bash("echo ask"), Result{ExitCode: 1, Network: &NetworkContext{Host: "h"}}), "cache box user free")
}

func TestTheCacheLiftsTheSandboxOnlyIfTheUserWasTold(t *testing.T) {
	r := newRig(t, with(in(OnRequest), func(c *Context) { c.KeepSandbox = true }))
	r.user.answer = forSession
	equal(t, "the sandbox is kept", r.trace(escalated("ls"), Result{}), "user box")
	equal(t, "and again", r.trace(escalated("ls"), Result{}), "cache box")
	r.Turn = r.session.Begin("", in(OnRequest))
	equal(t, "now it is not", r.trace(escalated("ls"), Result{}), "user free")
	equal(t, "which is remembered", r.trace(escalated("ls"), Result{}), "cache free")
}

func TestARetryDoesNotGetAroundAManagedPromptForItsHost(t *testing.T) {
	managed := layer(t, policy.Managed, `network_rule(host = "h", protocol = "https", decision = "prompt")`)
	p := load(t, `hook(name = "all", when = command("ls"), decision = "allow", bypass_sandbox = True)`, managed)
	r := newRig(t, in(OnRequest), func(c *Config) { c.Policy = p })
	blocked := func(host string) Result { return Result{ExitCode: 7, Network: &NetworkContext{Host: host}} }
	equal(t, "another host", r.trace(bash("ls"), blocked("other")), "policy box hook free")
	equal(t, "that host", r.trace(bash("ls"), blocked("h")), "policy box policy forbidden")
}

func TestRunReturnsTheAttemptsError(t *testing.T) {
	r, broken := newRig(t, in(allOn)), errors.New("no sandbox here")
	_, err := r.Run(t.Context(), bash("ls"), func(context.Context, Attempt) (Result, error) { return stopped, broken })
	equal(t, "error", err, broken)
	equal(t, "prompts", len(r.user.asked), 0)
}
