package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A HookResult is what the hooks of an action say together. The zero value is
// no opinion.
type HookResult struct {
	abi.HookOutput

	// Rule is the hook that decided. Its allow also covers leaving the sandbox
	// only if it has BypassSandbox.
	Rule *abi.Rule

	// Err is the cause, if the denial is because the hook failed.
	Err error
}

// RunHooks runs the hooks of v, a verdict of p, that are for in.Event. It fills
// in the facts, and loads a hook's module the first time that it is needed.
//
// Any denial wins, and a hook that fails denies. An allow counts only for a
// permission request; for an escalated one only if the hook has bypass_sandbox;
// and never against a prompt of a layer that outranks the hook's own.
func (p *Policy) RunHooks(v *Verdict, in abi.HookInput) HookResult {
	var allow *abi.Rule
	var input []byte
	mayAllow := in.Event == abi.PermissionRequest && v.Decision != abi.Forbidden
	for i := range v.Hooks {
		h := &v.Hooks[i]
		if cmp.Or(h.Rule.Event, abi.PermissionRequest) != in.Event {
			continue
		}
		var out abi.HookOutput
		var err error
		switch {
		case h.Rule.Decision == abi.Unmatched:
			if input == nil {
				in.Facts = v.Facts
				input = in.AppendJSON(nil)
			}
			out, err = p.callHook(h, input)
		case h.Rule.Decision == abi.Allow:
			out.Decision = abi.HookAllow
		case h.Doubtful && in.Event == abi.PermissionRequest:
			mayAllow = false // like a rule in doubt, it leaves the matter to a reviewer
		default:
			out = abi.HookOutput{Decision: abi.HookDeny, Message: h.Rule.Justification}
		}
		if err != nil || out.Decision == abi.HookDeny {
			return denial(h.Rule, out.Message, err)
		}
		counts := out.Decision == abi.HookAllow && (h.Rule.BypassSandbox || !in.Escalated) && v.answerableBy(h.Layer.Level)
		if counts && (allow == nil || h.Rule.BypassSandbox && !allow.BypassSandbox) {
			allow = h.Rule
		}
	}
	if allow == nil || !mayAllow {
		return HookResult{}
	}
	return HookResult{HookOutput: abi.HookOutput{Decision: abi.HookAllow}, Rule: allow}
}

func denial(hook *abi.Rule, message string, err error) HookResult {
	if err != nil {
		message = fmt.Sprintf("hook %q failed: %v", hook.Name(), err)
	} else if message == "" {
		message = fmt.Sprintf("denied by hook %q", hook.Name())
	}
	return HookResult{abi.HookOutput{Decision: abi.HookDeny, Message: message}, hook, err}
}

// ManagedPrompt reports whether a rule of the managed layer restricts the
// action, so that nothing of a lower layer may approve it.
func (v *Verdict) ManagedPrompt() bool { return v.restrictedBy(Managed) }

// answerableBy reports whether a hook of some level may answer the prompts of v.
func (v *Verdict) answerableBy(level Level) bool {
	return level == Managed || !v.ManagedPrompt() && (level != Project || !v.restrictedBy(User))
}

func (v *Verdict) restrictedBy(level Level) bool {
	return slices.ContainsFunc(v.Matches, func(m Match) bool { return m.Decision.Restricts() && m.Layer.Level == level })
}

func (p *Policy) callHook(h *Match, input []byte) (abi.HookOutput, error) {
	i := slices.IndexFunc(p.modules, func(m *module) bool { return &m.Layer == h.Layer })
	if i < 0 {
		return abi.HookOutput{}, errors.New("the verdict is from another policy")
	}
	m := p.modules[i]
	answer, err := m.hooks.call(p.engine, m.Bundle, h.Rule.ID, input)
	if err != nil {
		return abi.HookOutput{}, err
	}
	out, err := parseHookOutput(answer)
	if err != nil {
		return abi.HookOutput{}, fmt.Errorf("returned a malformed answer, %.80q: %w", answer, err)
	}
	return out, nil
}

// parseHookOutput is strict, so that a misspelled denial is not taken for silence.
func parseHookOutput(answer []byte) (out abi.HookOutput, err error) {
	if err := abi.CheckJSON(answer); err != nil {
		return out, err
	}
	object := gjson.ParseBytes(answer)
	if !object.IsObject() {
		return out, errors.New("it is not an object")
	}
	for key, value := range object.ForEach {
		switch decision := abi.HookDecision(value.Str); {
		case key.Str != "decision" && key.Str != "message":
			return out, fmt.Errorf("unknown key %.40q", key.Str)
		case value.Type == gjson.Null:
		case value.Type != gjson.String:
			return out, fmt.Errorf("%s is not a string", key.Str)
		case key.Str == "message":
			out.Message = value.Str
		case decision == abi.HookAllow, decision == abi.HookDeny:
			out.Decision = decision
		default:
			return out, errors.New(`decision is neither "allow" nor "deny"`)
		}
	}
	return out, nil
}
