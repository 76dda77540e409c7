package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/internal/dialect"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

func conditionRule(c call) error {
	var (
		r               abi.Rule
		when            conditionArg
		decision        string
		justification   optional
		match, notMatch list
	)
	err := c.unpack("id", &r.ID, "when", &when, "decision", &decision, "justification?", &justification,
		"bypass_sandbox?", &r.BypassSandbox, "match?", &match, "not_match?", &notMatch)
	if err != nil {
		return err
	}
	if r.Decision, err = decide(decision, "allow", "prompt", "forbidden"); err != nil {
		return err
	}
	if r.BypassSandbox && r.Decision != abi.Allow {
		return errors.New("bypass_sandbox is only for an allow")
	}
	if err := cmp.Or(checkName("id", r.ID), justification.checkFilled("justification")); err != nil {
		return err
	}
	r.Justification = justification.text
	if err := c.record(r, when.condition); err != nil {
		return err
	}
	return c.examples(&c.suite.Actions, match, notMatch, actionExample)
}

func exempt(c call) error {
	var (
		id            string
		when          = conditionArg{join(ruleset.AllOf)}
		justification optional
	)
	if err := c.unpack("id", &id, "when?", &when, "justification?", &justification); err != nil {
		return err
	}
	// The id may be a file and a line, so it can have spaces.
	if err := cmp.Or(optional{id, true}.checkFilled("id"), justification.checkFilled("justification")); err != nil {
		return err
	}
	return c.record(abi.Rule{ID: id, Justification: justification.text}, when.condition)
}

// hookArgs are the arguments of hook that are not yet part of its rule.
type hookArgs struct {
	when                               conditionArg
	decision, message, matcher, module optional
}

func hook(c call) error {
	var (
		r     abi.Rule
		a     hookArgs
		event = string(abi.PermissionRequest)
	)
	err := c.unpack("name", &r.ID, "when?", &a.when, "decision?", &a.decision, "message?", &a.message,
		"matcher?", &a.matcher, "module?", &a.module, "event?", &event, "bypass_sandbox?", &r.BypassSandbox)
	if err != nil {
		return err
	}
	r.Event, r.Justification = abi.Event(event), a.message.text
	if a.decision.given {
		if r.Decision, err = decide(a.decision.text, "allow", "deny"); err != nil {
			return err
		}
	}
	if err := cmp.Or(checkName("name", r.ID), a.message.checkFilled("message"), a.check(r)); err != nil {
		return err
	}
	if first, ok := c.set.hooks[r.ID]; ok {
		return dialect.Hintf("give each hook its own name", "%s already has a hook named %q", first, r.ID)
	}
	c.set.hooks[r.ID] = c.pos()
	when, err := a.condition()
	if err != nil {
		return err
	}
	if a.module.given {
		if err := c.addModule(r.ID, a.module.text); err != nil {
			return fmt.Errorf("module %s: %w", a.module.text, err)
		}
	}
	return c.record(r, when)
}

func (a *hookArgs) check(r abi.Rule) error {
	switch {
	case r.Event != abi.PermissionRequest && r.Event != abi.PreToolUse:
		return dialect.Hintf(oneOf(string(r.Event), string(abi.PermissionRequest), string(abi.PreToolUse)), "unknown event %q", r.Event)
	case a.decision.given == a.module.given:
		return errors.New("want either a decision or a module")
	case a.module.given && a.message.given:
		return errors.New("a module gives its own message")
	case a.decision.given && a.when.condition == nil && !a.matcher.given:
		return dialect.Hintf(`for every action, say matcher = "*"`, "a decision needs when or matcher")
	case r.Event == abi.PreToolUse && r.Decision == abi.Allow:
		return fmt.Errorf("at %s it is only possible to deny", r.Event)
	case r.BypassSandbox && (r.Event == abi.PreToolUse || r.Decision == abi.Forbidden):
		return errors.New("bypass_sandbox is only for hooks that can allow")
	}
	return nil
}

// condition returns the matcher and when as one.
func (a *hookArgs) condition() (*condition, error) {
	tools, when := ruleset.Condition{Op: ruleset.Tool}, a.when.condition
	switch m := a.matcher.text; {
	case (m == "" || m == "*") && when != nil:
		return when, nil
	case m == "" || m == "*":
		tools.Globs = []string{"*"}
	case !strings.ContainsFunc(m, func(r rune) bool { return !isNameRune(r) && r != '|' }):
		if tools.Globs = toolNames(m); len(tools.Globs) == 0 {
			return nil, fmt.Errorf("matcher %q names no tool", m)
		}
	default:
		if err := checkRegex(m); err != nil {
			return nil, fmt.Errorf("matcher: %w", err)
		}
		tools.Regex = m
	}
	if when == nil {
		return leaf(tools), nil
	}
	return join(ruleset.AllOf, leaf(tools), when), nil
}

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
}

// toolNames returns the names in "A|B", with ours for the agents' file tools.
func toolNames(matcher string) []string {
	names := strings.FieldsFunc(matcher, func(r rune) bool { return r == '|' })
	if slices.Contains(names, "Edit") || slices.Contains(names, "Write") {
		names = append(names, string(abi.ApplyPatch))
	}
	if slices.Contains(names, "Read") {
		names = append(names, string(abi.ReadFile))
	}
	return names
}

func (c call) addModule(hook, relative string) error {
	name, err := c.beside(relative)
	if err != nil {
		return err
	}
	binary, err := c.read(name, abi.MaxBundleBytes)
	if err != nil {
		return err
	}
	c.set.Modules = append(c.set.Modules, Module{hook, binary, c.pos()})
	return c.set.weigh(len(binary))
}

// checkName refuses a name that would not show as itself in a message.
func checkName(param, name string) error {
	const maxLength = 200
	if name == "" || len(name) > maxLength || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return fmt.Errorf("%s must be 1 to %d bytes of printable text", param, maxLength)
	}
	return nil
}
