package std_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

// TestTables runs testdata/PACK.txt under all of std, and dev.txt with std:dev too.
//
// A line is a script, with ⏎ for a newline, or an action as JSON. The heading
// above it says what is expected:
//
//	[RULE]       that rule applies, and gives the decision
//	[harmless]   nothing stops it
//	[unmatched]  nothing stops it, and it is not allowed
//	[no allow]   it is not allowed
func TestTables(t *testing.T) {
	plain, withDev := load(t, builtin(t, "std")...), load(t, builtin(t, "std", "std:dev")...)
	var headings []string
	for _, pack := range packNames(t) {
		p, file := plain, "testdata/"+pack+".txt"
		if pack == "dev" {
			p = withDev
		}
		heading, number := "", 0
		for line := range strings.Lines(string(must(os.ReadFile(file))(t))) {
			number++
			switch line = strings.TrimSpace(line); {
			case line == "" || line[0] == '#':
			case line[0] == '[' && line[1] != ' ' && line[1] != '[':
				heading = strings.Trim(line, "[]")
				headings = append(headings, heading)
			default:
				if v := judgeLine(t, p, line); !meets(v, heading) {
					t.Errorf("%s:%d: %s\n\twant %s, got %v %v", file, number, line, heading, v.Decision, matched(v))
				}
			}
		}
	}
	for _, r := range must(withDev.Rules())(t) {
		if !slices.Contains(headings, r.ID) {
			t.Errorf("no table has [%s]", r.ID)
		}
	}
}

func judgeLine(t *testing.T, p *policy.Policy, line string) policy.Verdict {
	t.Helper()
	if !strings.HasPrefix(line, `{"`) {
		return judge(t, p, world, strings.ReplaceAll(line, "⏎", "\n"))
	}
	action := must(abi.ParseAction([]byte(line)))(t)
	action.Cwd = world.Workspace
	return must(p.Evaluate(action, world))(t)
}

func meets(v policy.Verdict, heading string) bool {
	switch heading {
	case "harmless":
		return !v.Decision.Restricts()
	case "unmatched":
		return v.Decision == abi.Unmatched
	case "no allow":
		return v.Decision != abi.Allow
	}
	return slices.ContainsFunc(v.Matches, func(m policy.Match) bool { return m.Rule.ID == heading && m.Decision == v.Decision })
}
