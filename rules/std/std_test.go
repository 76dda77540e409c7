package std_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/rules/std"
)

var world = abi.World{Home: "/home/user", Workspace: "/home/user/project"}

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func builtin(t testing.TB, names ...string) (sources []compile.Source) {
	t.Helper()
	for _, name := range names {
		sources = append(sources, must(compile.Builtin(name))(t)...)
	}
	return sources
}

func load(t testing.TB, sources ...compile.Source) *policy.Policy {
	t.Helper()
	p := must(policy.Load(must(compile.Bundle(compile.Options{}, sources...))(t).Bundle))(t)
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func judge(t testing.TB, p *policy.Policy, w abi.World, script string) policy.Verdict {
	t.Helper()
	return must(p.Evaluate(abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", script}, Cwd: w.Workspace}, w))(t)
}

// matched returns the names of the rules that decide a verdict.
func matched(v policy.Verdict) (names []string) {
	for _, m := range v.Matches {
		if m.Decision.Restricts() == v.Decision.Restricts() {
			names = append(names, m.Rule.Name())
		}
	}
	return names
}

func readJSONLines[T any](t testing.TB, name string) (rows []T) {
	t.Helper()
	for line := range bytes.Lines(must(os.ReadFile(name))(t)) {
		var row T
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		rows = append(rows, row)
	}
	return rows
}

// packNames returns "git" for std:git, and so on.
func packNames(t testing.TB) (names []string) {
	t.Helper()
	for _, file := range must(fs.Glob(std.FS, "[^_]*.rules"))(t) {
		names = append(names, strings.TrimSuffix(file, ".rules"))
	}
	return names
}

func TestExamplesAndLint(t *testing.T) {
	result := must(compile.Bundle(compile.Options{Test: true}, builtin(t, "std", "std:dev")...))(t)
	for _, finding := range result.Findings {
		t.Error(finding)
	}
	if result.Examples < 2*result.Rules {
		t.Errorf("%d rules have only %d examples", result.Rules, result.Examples)
	}
	// Every hook call loads the bundle, in time that follows its size.
	if size := len(result.Bundle); size > 320<<10 {
		t.Errorf("the bundle has %d bytes", size)
	}
}

func TestEveryRuleExplainsItselfAndKeepsTheSandbox(t *testing.T) {
	for _, pack := range packNames(t) {
		for _, r := range must(load(t, builtin(t, "std:"+pack)...).Rules())(t) {
			if !strings.HasPrefix(r.ID, pack+".") || r.Justification == "" || r.BypassSandbox {
				t.Errorf("std:%s has %+v", pack, r)
			}
		}
	}
}

func TestDocsListEveryRule(t *testing.T) {
	var want, got []string
	for _, r := range must(load(t, builtin(t, "std", "std:dev")...).Rules())(t) {
		want = append(want, r.ID+" "+r.Decision.String())
	}
	page := string(must(os.ReadFile("../../docs/packs.md"))(t))
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z]+\\.[a-z-]+)` \\| (\\w+) \\|").FindAllStringSubmatch(page, -1) {
		got = append(got, row[1]+" "+row[2])
	}
	for _, rule := range slices.Concat(want, got) {
		if listed, exists := slices.Contains(got, rule), slices.Contains(want, rule); listed != exists {
			t.Errorf("%s: in the docs %v, in the packs %v", rule, listed, exists)
		}
	}
}

func TestReportedScripts(t *testing.T) {
	policies := map[string]*policy.Policy{}
	for _, c := range readJSONLines[struct{ Rules, Script, Want, Why string }](t, "../../testdata/cases/reported-scripts.jsonl") {
		if policies[c.Rules] == nil {
			policies[c.Rules] = load(t, compile.Source{Name: "case.rules", Text: []byte(c.Rules)})
		}
		got := judge(t, policies[c.Rules], world, c.Script).Decision
		if got.String() != c.Want && (c.Want != "not-allow" || got == abi.Allow) {
			t.Errorf("%q is %v, want %s. %s\n%s", c.Script, got, c.Want, c.Why, c.Rules)
		}
	}
}

func TestWorkspaceInTemporaryDirectory(t *testing.T) {
	p, w := load(t, builtin(t, "std")...), abi.World{Home: "/tmp/home", Workspace: "/tmp/work/project"}
	for script, stopped := range map[string]bool{
		"rm -rf src": true, "rm -rf ..": true, "rm -rf ~/notes": true, "find . -delete": true, "rm -rf /tmp/scratch": false,
	} {
		if got := judge(t, p, w, script).Decision; got.Restricts() != stopped {
			t.Errorf("%s: %v", script, got)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	sources := builtin(b, "std")
	for b.Loop() {
		b.ReportMetric(float64(len(must(compile.Bundle(compile.Options{}, sources...))(b).Bundle)), "bundle-bytes")
	}
}

func BenchmarkLoad(b *testing.B) {
	bundle := must(compile.Bundle(compile.Options{}, builtin(b, "std")...))(b).Bundle
	for b.Loop() {
		_ = must(policy.Load(bundle))(b).Close()
	}
}
