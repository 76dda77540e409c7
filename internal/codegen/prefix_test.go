package codegen_test

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// naiveMatch is Codex's matching of one argv, by trying every rule.
func naiveMatch(rules []ruleset.Rule, argv []string, program string) string {
	var matches []string
	strictest := abi.Unmatched
	pass := func(argv []string, resolved string) {
		for _, r := range rules {
			if r.Kind != abi.PrefixRule || len(argv) < len(r.Pattern) ||
				!slices.EqualFunc(r.Pattern, argv[:len(r.Pattern)], slices.Contains) {
				continue
			}
			match := `{"prefixRuleMatch":{"matchedPrefix":` + string(abi.AppendStrings(nil, argv[:len(r.Pattern)])) +
				`,"decision":"` + r.Decision.String() + `"` + resolved
			if r.Justification != "" {
				match += `,"justification":` + string(abi.AppendString(nil, r.Justification))
			}
			for _, first := range r.Pattern[0] {
				if first == argv[0] {
					matches, strictest = append(matches, match+"}}"), max(strictest, r.Decision)
				}
			}
		}
	}
	pass(argv, "")
	listed := program != ""
	for _, r := range rules {
		if r.Kind == abi.HostExecutable && r.ID == path.Base(program) {
			listed = slices.Contains(r.Pattern[0], program)
		}
	}
	if len(matches) == 0 && listed {
		pass(append([]string{path.Base(program)}, argv[1:]...), `,"resolvedProgram":`+strconv.Quote(program))
	}
	if len(matches) == 0 {
		return `{"matchedRules":[]}`
	}
	return `{"matchedRules":[` + strings.Join(matches, ",") + `],"decision":"` + strictest.String() + `"}`
}

func TestStrictMatchingAgreesWithNaive(t *testing.T) {
	vocabulary := []string{
		"a", "b", "-f", "--force", "", "é", "\"\\\n\x01\x1f", "/bin/a", "exactly8", "exactly8+", "exactly8-",
		strings.Repeat("long", 40), strings.Repeat("long", 39) + "lone", "*",
	}
	eachEngine(t, func(t *testing.T, engine runtime.Engine, rnd random) {
		matched := 0
		for range 15 {
			known := vocabulary[:2+rnd.IntN(len(vocabulary)-1)]
			word := func() string { return pick(rnd, known...) }
			file := func() string { return pick(rnd, "/bin/a", "/opt/a", "/bin/b") }
			rules := some(rnd, 0, pick(rnd, 4, 40, 400), func() ruleset.Rule {
				if rnd.IntN(20) == 0 {
					return ruleset.Rule{Rule: abi.Rule{Kind: abi.HostExecutable, ID: "a", Pattern: [][]string{some(rnd, 0, 2, file)}}}
				}
				pattern := some(rnd, 1, 6, func() []string { return some(rnd, 1, pick(rnd, 1, 1, 6), word) })
				r := prefix(pick(rnd, abi.Allow, abi.Prompt, abi.Forbidden), pattern...)
				r.Justification = word()
				return r
			})
			m := load(t, engine, rules...)
			for range 150 {
				argv, program, query := some(rnd, 1, 7, word), "", ""
				if rnd.IntN(4) == 0 {
					program = file()
					argv[0], query = program, `,"program":"`+program+`"`
				}
				query = `{"argv":` + string(abi.AppendStrings(nil, argv)) + query + "}"
				got, want := m.call(query), naiveMatch(rules, argv, program)
				if got != want {
					t.Fatalf("%s\ngot  %s\nwant %s", query, got, want)
				}
				matched += strings.Count(got, `],"decision":"forbidden"}`)
			}
		}
		if matched < 100 {
			t.Errorf("only %d commands were forbidden; the generator is too sparse", matched)
		}
	})
}

func TestRestrictingPrefix(t *testing.T) {
	for _, c := range []struct {
		pattern, command string
		want             abi.Truth
	}{
		{"rm -rf", "rm -f x -r", abi.Yes},
		{"rm -rf", "rm -r x", abi.No},
		{"rm -rf /", "rm -r -f build /", abi.Yes},
		{"rm -rf /", "rm -r -f build", abi.No},
		{"git push --force|-f", "git --no-pager push origin -f", abi.Yes},
		{"git push --force", "git push --force-with-lease", abi.No},
		{"git push --force", "git push *", abi.Maybe},
		{"git push --force", "git push src/*", abi.No},
		{"git push --force", "git *", abi.Likely},
		{"git push", "git pu*", abi.Likely},
		{"git push", "git st*", abi.No},
		{"git push", "git stash push", abi.No},
		{"git checkout --", "git checkout main -- x", abi.Yes},
		{"kubectl -n prod delete", "kubectl delete pod -n=prod", abi.Yes},
		{"kubectl -n prod delete", "kubectl delete pod -n=test", abi.No},
		{"git commit -n", "git commit -m=-n", abi.No},
		{"a b c d e f", "a b c d e *", abi.Likely},
	} {
		m := load(t, wazero.Interpreter(), prefix(abi.Forbidden, positions(c.pattern)...), prefix(abi.Allow, positions(c.pattern)...))
		got := m.truths(abi.Facts{Readings: []abi.Reading{command(words(c.command)...)}})
		if got[0] != c.want || got[1] != abi.No {
			t.Errorf("%q on %q: the ban is %d, want %d; the allow is %d, want 0", c.pattern, c.command, got[0], c.want, got[1])
		}
	}
}
