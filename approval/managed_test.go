package approval

import (
	"testing"

	"github.com/wasmapprove/wasmapprove/policy"
)

func TestALowerAllowDoesNotSpareAnActionAManagedHook(t *testing.T) {
	managed := layer(t, policy.Managed, `
hook(name = "no", when = any_of(command("curl"), command("wget"), host("h")), decision = "deny")
prefix_rule(["wget"])`)
	p := load(t, `
prefix_rule(["curl"])
prefix_rule(["ls"])
network_rule(host = "h", protocol = "https", decision = "allow")`, managed)
	r := newRig(t, in(OnRequest), func(c *Config) { c.Policy = p })
	r.expect(escalated("curl"), "hook denied")
	r.expect(connect("h", 443), "hook denied")
	r.expect(bash("curl"), "policy approved") // it would not have asked anyway
	r.expect(escalated("ls"), "policy approved")
	r.expect(escalated("wget"), "policy approved")
	r.Turn = r.session.Begin("", in(Untrusted))
	r.expect(bash("curl"), "hook denied")
}

func TestOnlyAManagedGuardianAnswersAManagedPrompt(t *testing.T) {
	p := load(t, testRules, layer(t, policy.Managed, `prefix_rule(["deploy"], decision = "prompt")`))
	for managed, want := range map[bool]string{false: "user approved", true: "guardian approved"} {
		for _, route := range []func(*Context){func(c *Context) { c.Reviewer = AutoReview }, func(c *Context) { c.Strict = true }} {
			r := newRig(t, with(in(OnRequest), route), func(c *Config) { c.Policy, c.GuardianIsManaged = p, managed })
			r.user.answer, r.guardian.answer = approved, approved
			r.expect(bash("echo ask && deploy"), want)
			r.expect(bash("echo ask"), "guardian approved")
		}
	}
}
