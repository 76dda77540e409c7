package approval

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/policy"
)

func requireCommand(a *abi.Action, c *Context, v *policy.Verdict) Requirement {
	override := overrides(a, c)
	if refusal := gate(a, c.Mode, override); refusal != "" {
		return forbid(refusal)
	}
	escalates := override && c.Sandbox.Restricted()
	dangerous := slices.ContainsFunc(v.Parts, func(p policy.Part) bool { return p.Dangerous })
	switch {
	case dangerous && c.Mode == Never:
		return forbid(subject(a, v, nil) + " rejected: " + forcedRmReason)
	case v.Decision == abi.Prompt:
		// A child that is approved at a rule's prompt leaves its parent's sandbox.
		return askByRule(a, c.Mode, v, escalates || a.Kind == abi.Execve && c.Sandbox.Restricted())
	case dangerous && !c.Mode.Allows(AskSandbox):
		return forbid(forcedRmReason)
	case v.Decision == abi.Unmatched && startsSkill(a, c):
		return ask(c.Mode, AskSkills, subject(a, v, nil)+" is a script of a skill", escalates)
	case dangerous, escalates && !v.BypassSandbox, c.Mode == Untrusted && v.Decision != abi.Allow:
		r := ask(c.Mode, AskSandbox, "", escalates)
		if r.Type == NeedsApproval && a.Kind == abi.ExecCommand {
			r.Prefix = propose(a, v, c.Mode, escalates)
		}
		return r
	}
	return Requirement{Type: Skip, BypassSandbox: v.BypassSandbox && !c.KeepSandbox}
}

// overrides reports whether a command asks for more than its sandbox gives.
func overrides(a *abi.Action, c *Context) bool {
	return a.SandboxPermissions == abi.RequireEscalated ||
		a.AdditionalPermissions != nil && !covers(c.Permissions, a.AdditionalPermissions, a.Cwd)
}

// gate returns why a command is refused whatever the rules allow, or "".
func gate(a *abi.Action, m Mode, override bool) string {
	if a.Kind != abi.ExecCommand {
		return ""
	}
	additional := a.SandboxPermissions == abi.WithAdditionalPermissions
	switch {
	case override && !m.Allows(AskSandbox):
		return "the approval policy is " + m.String() + ", so a command may not ask for more than the sandbox gives; run it with the default permissions"
	case additional && isEmpty(a.AdditionalPermissions):
		return "with_additional_permissions needs at least one permission in additional_permissions"
	case !additional && !isEmpty(a.AdditionalPermissions):
		return "additional_permissions needs sandbox_permissions to be with_additional_permissions"
	case additional && override && m != OnRequest:
		return "the approval policy is " + m.String() + ", and a command may ask for additional permissions only under on-request"
	case a.Justification != "" && a.SandboxPermissions == "":
		return "a justification needs an explicit sandbox_permissions: use_default, or require_escalated to leave the sandbox"
	}
	return ""
}

func startsSkill(a *abi.Action, c *Context) bool {
	return a.Kind == abi.Execve && rootsOf(c.SkillRoots).hold(shell.InDir(a.Cwd, a.Program))
}
