//go:build limits

package policy_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

const limitRules = `
prefix_rule([["ls", "a", "cat", "cd"]])
prefix_rule(["rm"], "forbidden")
rule("keys", touches("~/.ssh/**"), "forbidden")
[rule("r%d" % i, command("git"), "prompt") for i in range(100)]`

// The last command of the largest script is still seen, whatever comes before it.
func TestLimitOfAScript(t *testing.T) {
	p := openLayers(t, compileLayer(t, "a.rules", policy.User, []byte(limitRules)))
	for _, unit := range []string{"a\n", "ls;", "a&&", "cat x|", "a ", "#\n", "(a);", "x=1;", "cd src/a && cat b; cd ../..\n"} {
		const last = "a\nrm x"
		script := strings.Repeat(unit, (abi.MaxScriptBytes-len(last))/len(unit)) + last
		script += strings.Repeat(" ", abi.MaxScriptBytes-len(script))
		if v, err := p.Evaluate(bash(script), testWorld); err != nil || v.Decision != abi.Forbidden {
			t.Errorf("%q to the limit: %v, %v", unit, v.Decision, err)
		}
		if _, err := p.Evaluate(bash(script+" "), testWorld); err == nil || !strings.Contains(err.Error(), "1 MiB") {
			t.Errorf("%q past the limit: %v", unit, err)
		}
	}
}

func TestLimitOfFacts(t *testing.T) {
	p := openLayers(t, compileLayer(t, "a.rules", policy.User, []byte(limitRules)))
	list := func(n int) []string { return append(slices.Repeat([]string{"a"}, n-1), "/home/user/.ssh/id") }
	for name, c := range map[string]struct {
		action abi.Action
		limit  string
	}{
		"most files":     {action: abi.Action{Kind: abi.ReadFile, Files: list(abi.MaxReadings)}},
		"most words":     {action: abi.Action{Kind: abi.ExecCommand, Command: list(abi.MaxWords)}},
		"too many files": {abi.Action{Kind: abi.ReadFile, Files: list(abi.MaxReadings + 1)}, "600000 files"},
		"too many words": {abi.Action{Kind: abi.ExecCommand, Command: list(abi.MaxWords + 1)}, "600000 words"},
		"long paths":     {abi.Action{Kind: abi.ReadFile, Files: list(200), Cwd: strings.Repeat("/a", 1<<19)}, "128 MiB"},
		"many readings":  {bash(strings.Repeat("/a;", abi.MaxReadings/2)), "600000 readings"},
		"many hits":      {bash(strings.Repeat("git;", 21_000)), "2000000 times"},
	} {
		v, err := p.Evaluate(c.action, testWorld)
		if c.limit == "" && v.Decision != abi.Forbidden || c.limit != "" && (err == nil || !strings.Contains(err.Error(), c.limit)) {
			t.Errorf("%s: %v, %v", name, v.Decision, err)
		}
	}
}

// Each of these regexes that has begun stays alive to the end of the line, so the
// automaton's cache is of little use. Batches and layers share the one limit.
func TestLimitOfFuel(t *testing.T) {
	layer := compileLayer(t, "a.rules", policy.User,
		[]byte(`[rule("r%d" % i, command(text = "<%d>.*</%d>" % (i, i)), "forbidden") for i in range(1000)]`))
	random := rand.New(rand.NewPCG(1, 1))
	line := func(tags int) (text string) {
		for range tags {
			text += fmt.Sprintf("<%d>", random.IntN(1000))
		}
		return text + "<7></7>"
	}
	script := func(lines int) abi.Action {
		var text strings.Builder
		for range lines {
			text.WriteString("a '" + line(2000) + "'\n" + strings.Repeat("a\n", 1024))
		}
		return bash(text.String())
	}
	few := script(8)
	if v, err := openLayers(t, layer).Evaluate(few, testWorld); err != nil || v.Decision != abi.Forbidden {
		t.Errorf("within the limit: %v, %v", v.Decision, err)
	}
	_, batches := openLayers(t, layer).Evaluate(script(80), testWorld)
	_, layers := openLayers(t, slices.Repeat([]policy.Layer{layer}, 10)...).Evaluate(few, testWorld)
	for _, err := range []error{batches, layers} {
		if err == nil || !strings.Contains(err.Error(), "750 million units of fuel") {
			t.Errorf("past the limit: %v", err)
		}
	}
}
