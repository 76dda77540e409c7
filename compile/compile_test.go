package compile_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/codegen"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/rules"
)

// sources names texts 0.rules, 1.rules and so on.
func sources(texts ...string) (all []compile.Source) {
	for i, text := range texts {
		all = append(all, compile.Source{Name: fmt.Sprint(i, ".rules"), Text: []byte(text)})
	}
	return all
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A codexCase is a run of `codex execpolicy check`.
type codexCase struct {
	Name      string
	Rules     []string
	Args      []string
	Command   []string
	Stdout    any
	ErrorKind string `json:"error_kind"`
}

func TestCodexCases(t *testing.T) {
	accepted := []string{ // as docs/rules.md lists
		"text/bom", "text/tab-indent", "text/tab-between", "text/tab-trailing", "dialect/varargs-tuple", "example/tuple-example",
	}
	messages := map[string]string{
		"undefined_name": "undefined: |does not support", "load": "cannot load", "bad_arguments": "argument|for parameter",
		"invalid_decision": "invalid decision: ", "invalid_pattern": "invalid pattern element: ",
		"invalid_example": "invalid example: ", "invalid_rule": "invalid rule: ",
		"example_unmatched": "expected every example to match", "example_matched": "expected example to not match",
	}
	for line := range bytes.Lines(must(os.ReadFile("../testdata/cases/execpolicy-check.jsonl"))) {
		var c codexCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		result, err := compile.Bundle(compile.Options{}, sources(c.Rules...)...)
		switch e, _ := errors.AsType[*rules.Error](err); {
		case c.ErrorKind == "" && err == nil:
			c.compare(t, result.Bundle)
		case c.ErrorKind == "" || c.ErrorKind == "usage" || slices.Contains(accepted, c.Name):
			if err != nil {
				t.Errorf("%s: %v", c.Name, err)
			}
		case e == nil || e.Pos.Col == 0 || !regexp.MustCompile(messages[c.ErrorKind]).MatchString(e.Msg):
			t.Errorf("%s: got %v, want an error of kind %s, with a position", c.Name, err, c.ErrorKind)
		}
	}
}

func (c *codexCase) compare(t *testing.T, data []byte) {
	p := must(policy.Load(data))
	defer p.Close()
	var program string
	if slices.Contains(c.Args, "--resolve-host-executables") {
		if program = path.Clean(c.Command[0]); !path.IsAbs(program) {
			program = path.Join("/cwd", program)
		}
	}
	var got any
	if err := json.Unmarshal(must(p.MatchArgv(c.Command, program)), &got); err != nil || !reflect.DeepEqual(got, c.Stdout) {
		t.Errorf("%s: got %v, %v; want %v", c.Name, got, err, c.Stdout)
	}
}

func TestExamples(t *testing.T) {
	const ls = `rule("ls", command("ls"), "allow", `
	for _, tc := range []struct {
		want  string
		files []string
	}{
		{"", []string{`prefix_rule(["a"], not_match = ["b"])` + "\n" + `prefix_rule(["b"], not_match = ["a", "a 1"])`}},
		{"", []string{`host_executable("a", ["/x/a"])`, `prefix_rule(["a"], match = ["/x/y/../a"], not_match = ["./a", "~/a"])`}},
		{"", []string{
			`prefix_rule(["a"], match = ["/x/a", "/y/a"])`, `host_executable("a", ["/x/a"])`,
			`prefix_rule(["a"], match = ["/x/a"], not_match = ["/y/a"])`,
			`prefix_rule(["a"], match = ["/y/a"], not_match = ["/x/a"])` + "\n" + `host_executable("a", ["/y/a"])`,
			`prefix_rule(["a"], match = ["a", "/y/a"], not_match = ["/x/a"])`,
		}},
		{"", []string{`prefix_rule(["/x/a", "b"])` + "\n" + `prefix_rule(["a"], match = ["/x/a b"])` + "\n" + ls + ")"}},
		{"0.rules:2:1: expected every example", []string{`prefix_rule(["b"])` + "\n" + `prefix_rule(["a"], match = ["b"])`}},
		{"", []string{ls + `match = ["ls; ls -l", ["ls"]], not_match = ["ls; cat x", "ls > x"])`}},
		{"", []string{`prefix_rule(["cat"])`, ls + `not_match = ["ls; cat x"])`, `prefix_rule(["cat"])`}},
		{"0.rules:1:1: expected example to match rule ls: `ls | cat`\n  hint: `cat` is not allowed", []string{ls + `match = ["ls | cat"])`}},
		{"0.rules:1:1: expected example to not match rule ls: `ls -l`", []string{ls + `not_match = ["ls -l"])`}},
		{"an exemption lifts", []string{`rule("r", command("a"), "prompt", match = ["a"])` + "\nexempt('r')"}},
		{"", []string{`rule("r", command("a"), "prompt", match = ["a"])`, "exempt('r')"}},
		{"0.rules:1:1: example ", []string{ls + `match = ["x" * (2 << 20)])`}},
	} {
		_, err := compile.Bundle(compile.Options{}, sources(tc.files...)...)
		if (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%q\n got %v\nwant %s", tc.files, err, tc.want)
		}
	}
}

func TestAllFailuresAreReportedInOrder(t *testing.T) {
	const failing = `prefix_rule(["a"], match = ["b"], not_match = ["a"])`
	_, err := compile.Bundle(compile.Options{}, sources(failing, failing, "oops", failing)...)
	got := regexp.MustCompile(`\d.rules:1:1: \w+ \w+`).FindAllString(err.Error(), -1)
	want := []string{"0.rules:1:1: expected example", "0.rules:1:1: expected every", "1.rules:1:1: expected example", "1.rules:1:1: expected every"}
	if !slices.Equal(got, want) || !strings.Contains(err.Error(), "\n2.rules:1:1: undefined: oops") {
		t.Errorf("got %v", err)
	}
}

func TestOptionTest(t *testing.T) {
	for _, test := range []bool{false, true} {
		all := append(must(compile.Builtin("std:git")), sources("exempt('nope')\nexempt('shell.unreadable')")...)
		r := must(compile.Bundle(compile.Options{Test: test}, all...))
		if (r.Examples > 0) != test || (len(r.Findings) == 1) != test {
			t.Errorf("Test is %v: got %d examples and findings %v", test, r.Examples, r.Findings)
		}
	}
}

func TestReproducible(t *testing.T) {
	build := func(text string) []byte {
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{
			"team.rules":  {Data: []byte(text)},
			"lib/h.rules": {Data: []byte("WORDS = {'b': 1, 'a': 2}\nprefix_rule(['h'])\n")},
		}); err != nil {
			t.Fatal(err)
		}
		r := must(compile.Bundle(compile.Options{Name: "team", Version: 7}, must(compile.Dir(os.DirFS(dir), dir))...))
		if m := must(bundle.Open(r.Bundle)).Manifest; m.Name != "team" || m.Version != 7 || m.Rules != r.Rules {
			t.Errorf("got manifest %+v", m)
		}
		if len(r.Files) != 1 || r.Files[0].Dir != dir || r.Files[0].Name != "lib/h.rules" {
			t.Errorf("got files %v", r.Files)
		}
		return r.Bundle
	}
	const text = "load('std:git')\nload('lib/h.rules', 'WORDS')\nfor w in WORDS:\n    prefix_rule([w])\n"
	saved := "\ufeff" + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\r\n")
	if !bytes.Equal(build(text), build(saved)) {
		t.Error("the bundles differ")
	}
}

func TestHookModules(t *testing.T) {
	module, _, err := codegen.Emit(nil) // any module with the right exports will do
	if err != nil {
		t.Fatal(err)
	}
	root := fstest.MapFS{"hooks/good.wasm": {Data: module}, "hooks/bad.wasm": {Data: module[:len(module)/2]}}
	build := func(file string) (*compile.Result, error) {
		return compile.Bundle(compile.Options{}, compile.Source{
			Name: "hooks/t.rules", Root: root, Text: fmt.Appendf(nil, "\nhook('h', module = %q)", file),
		})
	}
	r := must(build("good.wasm"))
	if !bytes.Equal(must(must(bundle.Open(r.Bundle)).Hook("h")), module) || r.Files[0].Name != "hooks/good.wasm" {
		t.Errorf("the module is not packed, or not among the files %v", r.Files)
	}
	if _, err := build("bad.wasm"); err == nil || !strings.HasPrefix(err.Error(), `hooks/t.rules:2:1: hook "h": `) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkBundle(b *testing.B) {
	generate := func(n int, line func(i int) string) []compile.Source {
		var text strings.Builder
		for i := range n {
			text.WriteString(line(i))
		}
		return sources(text.String())
	}
	plain := func(extra string) func(int) string {
		return func(i int) string {
			return strings.ReplaceAll(`prefix_rule(pattern = ["tool#", "sub", "arg#"], decision = "prompt", justification = "Rule #."`+extra+")\n", "#", fmt.Sprint(i))
		}
	}
	wide := func(i int) string {
		words := make([]string, 250)
		for j := range words {
			words[j] = fmt.Sprintf(`"word%d"`, (i*31+j*7)%9973)
		}
		return fmt.Sprintf("prefix_rule([\"tool%d\", [%s], [%s]])\n", i%50, strings.Join(words[:150], ", "), strings.Join(words[150:], ", "))
	}
	for _, bench := range []struct {
		name    string
		sources []compile.Source
	}{
		{"10", generate(10, plain(""))},
		{"1000", generate(1000, plain(""))},
		{"10000", generate(10_000, plain(""))},
		{"10000-examples", generate(10_000, plain(`, match = ["tool# sub arg#"], not_match = ["tool# sub"]`))},
		{"1000-wide", generate(1000, wide)},
		{"std", must(compile.Builtin("std"))},
	} {
		b.Run(bench.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(compile.Bundle(compile.Options{}, bench.sources...))
			}
		})
	}
}
