package compile

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"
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

// check runs the examples of one file.
func (b *builder) check(s rules.Suite) error {
	if err := b.run(s.Commands, append(b.tagged(s.Commands), s.Executables...), tryCommand); err != nil {
		return err
	}
	return b.run(s.Actions, s.Rules, tryAction)
}

// run tries examples on a module of the given rules.
func (b *builder) run(examples []rules.Example, list []ruleset.Rule, try trial) error {
	if len(examples) == 0 {
		return nil
	}
	p, err := b.policy(list)
	if err != nil {
		return err
	}
	defer p.Close()
	for _, e := range examples {
		rule := &b.set.Rules[e.Rule]
		matches, hint, err := try(p, e, rule)
		if err != nil {
			return &rules.Error{Pos: e.Pos, Msg: fmt.Sprintf("example %s: %v", quote(e.Text), err)}
		}
		if b.examples++; matches != e.Match && len(b.failures) < maxFailures {
			b.failures = append(b.failures, &rules.Error{Pos: e.Pos, Msg: failure(e, rule), Hint: hint})
		}
	}
	return nil
}

func (b *builder) policy(list []ruleset.Rule) (*policy.Policy, error) {
	data, err := pack(list, bundle.Manifest{Name: "examples"}, nil)
	if err != nil {
		return nil, err
	}
	opened, err := bundle.Open(data)
	if err != nil {
		return nil, err
	}
	return policy.New(policy.Options{Engine: b.Engine}, policy.Layer{Name: opened.Name, Bundle: opened})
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

// tagged returns the rules of examples, each with its own second word. An
// example that is given the same word meets that rule and no other, so one
// module serves them all.
func (b *builder) tagged(examples []rules.Example) (list []ruleset.Rule) {
	for i, e := range examples {
		if i == 0 || e.Rule != examples[i-1].Rule {
			r := b.set.Rules[e.Rule]
			r.Pattern, r.Justification = withTag(r.Pattern, []string{strconv.Itoa(e.Rule)}), ""
			list = append(list, r)
		}
	}
	return list
}

func withTag[T any](words []T, tag T) []T { return slices.Concat(words[:1], []T{tag}, words[1:]) }

func tryCommand(p *policy.Policy, e rules.Example, _ *ruleset.Rule) (bool, string, error) {
	argv := e.Action.Command
	out, err := p.MatchArgv(withTag(argv, strconv.Itoa(e.Rule)), absolute(argv[0]))
	return !bytes.HasPrefix(out, []byte(`{"matchedRules":[]`)),
		"an example is one command, compared word for word with the start of the pattern", err
}

func absolute(program string) string {
	if rest, ok := strings.CutPrefix(program, "~/"); ok {
		return path.Join(home, rest)
	}
	if path.IsAbs(program) {
		return path.Clean(program)
	}
	return path.Join(workspace, program)
}

func tryAction(p *policy.Policy, e rules.Example, r *ruleset.Rule) (bool, string, error) {
	v, err := p.Evaluate(*e.Action, abi.World{Home: home, Workspace: workspace})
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
