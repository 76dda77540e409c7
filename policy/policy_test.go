package policy_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/policy"
)

var testWorld = abi.World{Home: "/home/user", Workspace: "/repo", Resolve: func(path string) string {
	return strings.Replace(path, "/repo/link", "/home/user/.ssh", 1)
}}

func compileLayer(tb testing.TB, name string, level policy.Level, text []byte) policy.Layer {
	tb.Helper()
	result, err := compile.Bundle(compile.Options{}, compile.Source{Name: name, Text: text})
	if err != nil {
		tb.Fatal(err)
	}
	b, err := bundle.Open(result.Bundle)
	if err != nil {
		tb.Fatal(err)
	}
	return policy.Layer{Name: name, Level: level, Bundle: b}
}

func openLayers(tb testing.TB, layers ...policy.Layer) *policy.Policy {
	tb.Helper()
	p, err := policy.New(policy.Options{}, layers...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { p.Close() })
	return p
}

func bash(script string) abi.Action {
	return abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", script}}
}

// summary returns the decision, then "bypass" and "dangerous" if they hold, then
// the restrictions (doubtful ones with "?"), the exempted ones and the hooks.
func summary(v policy.Verdict) string {
	words := []string{v.Decision.String()}
	if v.BypassSandbox {
		words = append(words, "bypass")
	}
	if v.Parts[0].Dangerous {
		words = append(words, "dangerous")
	}
	for _, m := range v.Matches {
		if m.Decision.Restricts() {
			words = append(words, m.Rule.Name()+map[bool]string{true: "?"}[m.Doubtful])
		}
	}
	for _, m := range v.Exempted {
		words = append(words, "-"+m.Rule.Name())
	}
	for _, m := range v.Hooks {
		words = append(words, "hook:"+m.Rule.Name())
	}
	return strings.Join(words, " ")
}

// TestVerdicts runs the archives in testdata. Each has a rules file for each
// layer, and cases: a script or an action's JSON, then " => " and its summary.
func TestVerdicts(t *testing.T) {
	levels := map[string]policy.Level{"managed": policy.Managed, "user": policy.User, "project": policy.Project, "builtin": policy.Builtin}
	files, _ := filepath.Glob("testdata/verdicts/*.txtar")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			last := len(archive.Files) - 1
			var layers []policy.Layer
			for _, f := range archive.Files[:last] {
				layers = append(layers, compileLayer(t, f.Name, levels[f.Name], f.Data))
			}
			p := openLayers(t, layers...)
			for line := range strings.Lines(string(archive.Files[last].Data)) {
				script, want, ok := strings.Cut(strings.TrimSpace(line), " => ")
				if !ok {
					continue
				}
				action := bash(strings.TrimSpace(script))
				if json.Valid([]byte(script)) {
					if action, err = abi.ParseAction([]byte(script)); err != nil {
						t.Fatal(err)
					}
				}
				if v, err := p.Evaluate(action, testWorld); err != nil {
					t.Errorf("%s: %v", script, err)
				} else if got := summary(v); got != want {
					t.Errorf("%s\n\tgot  %s\n\twant %s", script, got, want)
				}
			}
		})
	}
}

func TestNotesSayWhyAnAllowDidNotApply(t *testing.T) {
	p := openLayers(t, compileLayer(t, "a.rules", policy.User, []byte(`
prefix_rule([["git", "find"]])
prefix_rule(["git", "push", "--force"], "forbidden")`)))
	for script, want := range map[string]string{
		"git push $F":             "a.rules:3",
		"./git status":            "another path",
		"find . -exec touch {} +": "not allowed",
		"git log > f":             ">",
	} {
		v, err := p.Evaluate(bash(script), testWorld)
		if err != nil || !strings.Contains(v.Parts[1].Note, want) {
			t.Errorf("%s: %+v, %v; want a note with %q", script, v.Parts, err, want)
		}
	}
}

func TestWithLeavesThePolicyAlone(t *testing.T) {
	p := openLayers(t, compileLayer(t, "a.rules", policy.User, []byte(`prefix_rule(["ls"])`)))
	wider, err := p.With(compileLayer(t, "b.rules", policy.User, []byte(`prefix_rule(["pwd"])`)))
	if err != nil {
		t.Fatal(err)
	}
	if v, err := wider.Evaluate(bash("ls; pwd"), testWorld); err != nil || v.Decision != abi.Allow {
		t.Errorf("with the layer: %v, %v", v.Decision, err)
	}
	if rules, err := wider.Rules(); err != nil || len(rules) != 2 || rules[1].Source() != "b.rules:1" {
		t.Errorf("rules: %v, %v", rules, err)
	}
	if err := wider.Close(); err != nil {
		t.Fatal(err)
	}
	if v, err := p.Evaluate(bash("ls; pwd"), testWorld); err != nil || v.Decision != abi.Unmatched {
		t.Errorf("without it: %v, %v", v.Decision, err)
	}
}

func TestConcurrentVerdictsStayApart(t *testing.T) {
	p := openLayers(t, compileLayer(t, "a.rules", policy.User, []byte(`[prefix_rule(["t", str(i)], "prompt") for i in range(8)]`)))
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			script, verdicts := fmt.Sprint("t ", i), make([]policy.Verdict, 200)
			for k := range verdicts {
				verdicts[k], _ = p.Evaluate(bash(script), testWorld)
			}
			for _, v := range verdicts {
				if len(v.Matches) != 1 || strings.Join(v.Matches[0].Command, " ") != script || v.Parts[1].Reading.Argv[1].Text != script[2:] {
					t.Errorf("%s: %+v", script, v)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestFailureAllowsNothing(t *testing.T) {
	p := openLayers(t, compileLayer(t, "a.rules", policy.User, []byte(`rule("all", tool("*"), "allow")`)))
	for name, action := range map[string]abi.Action{
		"no kind":     {},
		"no command":  {Kind: abi.ExecCommand},
		"huge script": bash(strings.Repeat("x", abi.MaxScriptBytes+1)),
	} {
		if v, err := p.Evaluate(action, testWorld); err == nil || v.Decision != abi.Unmatched {
			t.Errorf("%s: %v, %v", name, v.Decision, err)
		}
	}
}

func TestSegments(t *testing.T) {
	p := openLayers(t)
	action := bash("timeout 5 ls; sudo id; nice")
	action.AdditionalPermissions = &abi.Permissions{FileSystem: &abi.FilePermissions{Read: []string{"/opt"}}}
	v, err := p.Evaluate(action, testWorld)
	var got []string
	for _, part := range v.Parts {
		if part.Segment {
			got = append(got, part.Text)
		}
	}
	if want := []string{"ls", "sudo id", "nice"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// A long script is shown to a module in batches, which must not show in the verdict.
func TestLongScriptsKeepTheirPipes(t *testing.T) {
	p := openLayers(t, compileLayer(t, "a.rules", policy.User, []byte(`
rule("upload", all_of(command("nc"), piped_from(command("env"))), "forbidden")
prefix_rule(["bash"], "forbidden")`)))
	const unit, units = "env | sort | nc a; env; id | nc b; ", 1000
	v, err := p.Evaluate(bash(strings.Repeat(unit, units)+"env"+strings.Repeat(" | sort", 3000)+" | nc a"), testWorld)
	if err != nil || len(v.Matches) != units+1 {
		t.Fatalf("%d matches, %v; want %d", len(v.Matches), err, units+1)
	}
	for _, m := range v.Matches {
		part := v.Parts[m.Part]
		if from := v.Facts.Readings[part.Reading.Piped[0]].Argv; part.Text != "nc a" || from[0].Text != "env" {
			t.Fatalf("matched %q, piped from %v", part.Text, from)
		}
	}
	if carrier := v.Parts[0].Reading.Argv; len(carrier) != 3 {
		t.Errorf("the carrier has %d words", len(carrier))
	}
}

func TestWindowsPaths(t *testing.T) {
	p := openLayers(t, compileLayer(t, "a.rules", policy.User, []byte(`
rule("keys", touches("~/.ssh/**", "/D:/keys/**"), "forbidden")
rule("read", all_of(command(["cat", "cd"]), not_(reads("/**", outside = True))), "allow")
rule("docs", reads("./docs/**"), "allow")`)))
	w := abi.World{Home: `C:\Users\me`, Workspace: "C:/repo", Resolve: strings.NewReplacer("C:/repo/link", "c:/Users/me/.ssh").Replace}
	check := func(a abi.Action, want string) {
		a.Cwd = `c:\repo`
		if v, err := p.Evaluate(a, w); err != nil || summary(v) != want {
			t.Errorf("%q %q: %v, %v; want %s", a.Command, a.Files, v.Decision, err, want)
		}
	}
	for script, want := range map[string]string{
		`cat a.go C:/repo/b.go /c/repo/c.go`: "allow",
		`cat D:/repo/a.go`:                   "unmatched",
		`cat ~/.ssh/id`:                      "forbidden keys",
		`cat 'c:\Users\me\.ssh\id'`:          "forbidden keys",
		`cat '..\Users\me\.ssh\'*`:           "forbidden keys",
		`cat /d/keys/a`:                      "forbidden keys",
		`cd C:/Users/me && cat .ssh/id`:      "forbidden keys",
		`cat link/id`:                        "forbidden keys",
	} {
		check(bash(script), want)
	}
	for file, want := range map[string]string{`C:\repo\docs\a.md`: "allow", `docs\..\a.go`: "unmatched", `~\.ssh\id`: "forbidden keys"} {
		check(abi.Action{Kind: abi.ReadFile, Files: []string{file}}, want)
	}
}

// Past the ration of doubts, a ban still holds, and what stands in for a managed
// rule is a managed prompt that no other layer can lift.
func TestRationedDoubtsStayStrict(t *testing.T) {
	p := openLayers(t,
		compileLayer(t, "managed", policy.Managed, []byte(`
[rule("pad%d" % i, command("pad", operands = "p%d" % i), "prompt") for i in range(5000)]
[rule("sub%d" % i, command("git", "s%d" % i), "prompt") for i in range(100)]
[rule("ban%d" % i, command("cut", operands = "b%d-*" % i), "forbidden") for i in range(100)]`)),
		compileLayer(t, "user", policy.User, []byte(`
prefix_rule([["pad", "git", "cut"]])
exempt("rules.in-doubt")`)))
	for last, want := range map[string]abi.Decision{`cut x`: abi.Allow, `cut "$X"`: abi.Unmatched, `git "$X"`: abi.Prompt, `cut "$X" b99-"$X"`: abi.Forbidden} {
		v, err := p.Evaluate(bash(`pad "$X"; `+last), testWorld)
		if err != nil {
			t.Fatal(err)
		}
		if got := v.Parts[len(v.Parts)-1].Decision; got != want || v.ManagedPrompt() != want.Restricts() {
			t.Errorf("%s: got %v, want %v: %s", last, got, want, summary(v))
		}
		if want == abi.Prompt && !strings.Contains(summary(v), "rules.in-doubt?") {
			t.Errorf("%s: the ration was not used up: %s", last, summary(v))
		}
	}
}
