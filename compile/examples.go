package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/rules"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// The world of every example.
const (
	home      = "/home/user"
	workspace = home + "/project"
)

// maxFailures is how many failing examples are reported.
const maxFailures = 200

// A trial runs an example. It reports whether the example's rule matches, and
// a hint for if that is the wrong answer.
type trial func(*policy.Policy, rules.Example, *ruleset.Rule) (matches bool, hint string, err error)

// check runs the examples of suites. Its error is no mere failure of one.
func (b *builder) check(suites []rules.Suite) error {
	var commands commandBatch
	for _, s := range suites {
		if !commands.admits(s) {
			if err := b.checkCommands(&commands); err != nil {
				return err
			}
		}
		commands.add(s)
	}
	if err := b.checkCommands(&commands); err != nil {
		return err
	}
	for _, s := range suites {
		if len(s.Actions) == 0 {
			continue
		}
		m, err := b.emitScope(s.Rules())
		if err == nil {
			err = b.try(s.Actions, m, tryAction)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// try runs examples on a module.
func (b *builder) try(examples []rules.Example, m *module, run trial) error {
	p, err := b.policy(m, len(examples))
	if err != nil {
		return err
	}
	defer p.Close()
	for _, e := range examples {
		rule := &b.set.Rules[e.Rule]
		matches, hint, err := run(p, e, rule)
		if err != nil {
			return &rules.Error{Pos: e.Pos, Msg: fmt.Sprintf("example %s: %v", quote(e.Text), err)}
		}
		if b.examples++; matches != e.Match && len(b.failures) < maxFailures {
			b.failures = append(b.failures, &rules.Error{Pos: e.Pos, Msg: failure(e, rule), Hint: hint})
		}
	}
	return nil
}

// policy loads m, to run so many examples on.
func (b *builder) policy(m *module, examples int) (*policy.Policy, error) {
	const worthCompiling = 1000 // the default engine would learn so only after interpreting them
	engine := b.engine
	if b.Engine == nil && examples >= worthCompiling {
		engine = eagerEngine()
	}
	data, err := m.pack("examples", 0, nil)
	if err != nil {
		return nil, err
	}
	opened, err := bundle.Open(data)
	if err != nil {
		return nil, err
	}
	return policy.New(policy.Options{Engine: engine}, policy.Layer{Name: opened.Name, Bundle: opened})
}

// failure begins with Codex's words for a prefix rule.
func failure(e rules.Example, r *ruleset.Rule) string {
	switch {
	case !e.Match:
		return fmt.Sprintf("expected example to not match rule %s: %s", r.Name(), quote(e.Text))
	case r.Kind == abi.PrefixRule:
		return "expected every example to match at least one rule. This one does not: " + quote(e.Text)
	}
	return fmt.Sprintf("expected example to match rule %s: %s", r.Name(), quote(e.Text))
}

func quote(text string) string { return fmt.Sprintf("%#.200q", text) }

func tryAction(p *policy.Policy, e rules.Example, r *ruleset.Rule) (bool, string, error) {
	action := abi.Action{Kind: abi.ExecCommand, Command: e.Command}
	if e.Action != nil {
		action = *e.Action
	}
	v, err := p.Evaluate(action, abi.World{Home: home, Workspace: workspace})
	if err != nil {
		return false, "", err
	}
	isRule := func(m policy.Match) bool { return m.Rule.Kind == r.Kind && m.Rule.ID == r.ID }
	matches := slices.ContainsFunc(v.Matches, isRule) && v.Decision != abi.Unmatched
	switch {
	case matches:
		return true, "", nil
	case slices.ContainsFunc(v.Exempted, isRule):
		return false, "an exemption lifts the rule here", nil
	case r.Decision == abi.Allow:
		for _, part := range v.Parts {
			if part.Decision == abi.Unmatched && !part.Transparent {
				return false, strings.TrimSuffix(quote(part.Text)+" is not allowed: "+part.Note, ": "), nil
			}
		}
	}
	return false, "", nil
}
