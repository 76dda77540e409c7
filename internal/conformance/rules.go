package conformance

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/runtime"
)

// Rules runs rule modules on the cases in testdata: each with its own rules, and
// then all with the built-in packs.
func Rules(t *testing.T, engines Engines) {
	dir := filepath.Join(Root(t), "testdata", "cases")
	queries := map[string][]string{} // by the text of their rules
	var all []string
	for _, c := range readLines[struct{ Rules, Script string }](t, filepath.Join(dir, "reported-scripts.jsonl")) {
		all = append(all, facts(t, "bash", "-lc", c.Script))
		queries[c.Rules] = append(queries[c.Rules], all[len(all)-1])
	}
	for _, c := range readLines[struct {
		Rules string
		Argv  []string
	}](t, filepath.Join(dir, "exec-requirement.jsonl")) {
		all = append(all, facts(t, c.Argv...))
		strict := string(abi.AppendStrings([]byte(`{"argv":`), c.Argv)) + "}"
		queries[c.Rules] = append(queries[c.Rules], all[len(all)-1], strict)
	}
	hits := 0
	for rules, inputs := range queries {
		hits += agree(t, engines, inputs, compile.Source{Name: "case.rules", Text: []byte(rules)})
	}
	if builtin := agree(t, engines, all, packs(t)...); hits == 0 || builtin == 0 {
		t.Errorf("only %d and %d inputs matched a rule", hits, builtin)
	}
}

// Corpus runs the built-in packs, and then the public rules files, on the public
// command sets in $WASMAPPROVE_CORPUS.
func Corpus(t *testing.T, engines Engines) {
	dir := os.Getenv("WASMAPPROVE_CORPUS")
	if dir == "" {
		t.Fatal("WASMAPPROVE_CORPUS is not set")
	}
	var inputs []string
	for _, name := range []string{"agent-sessions.jsonl", "labelled-dcg.jsonl"} {
		for _, c := range readLines[struct{ Command string }](t, filepath.Join(dir, "commands", name)) {
			inputs = append(inputs, facts(t, "bash", "-lc", c.Command))
		}
	}
	for line := range bytes.Lines(readFile(t, filepath.Join(dir, "commands", "nl2bash.txt"))) {
		inputs = append(inputs, facts(t, "bash", "-lc", string(line)))
	}
	public, err := compile.Dir(os.DirFS(filepath.Join(dir, "rules")), "rules")
	if err != nil {
		t.Fatal(err)
	}
	for name, sources := range map[string][]compile.Source{"built-in": packs(t), "public": public} {
		hits := agree(t, engines, inputs, sources...)
		if t.Logf("%s rules: %d commands, of which %d match", name, len(inputs), hits); hits == 0 {
			t.Fail()
		}
	}
}

// agree checks that the engines agree on each input, and counts those with hits.
func agree(t *testing.T, engines Engines, inputs []string, sources ...compile.Source) (hits int) {
	t.Helper()
	g := engines.Load(t, runtime.Load, RuleModule(t, sources...))
	for _, input := range inputs {
		got := g.Call(t, input)
		if got.Err != nil || !json.Valid([]byte(got.Answer)) {
			t.Fatalf("%.300s: got %+v", input, got)
		}
		if strings.HasPrefix(got.Answer, `{"hits":[[`) {
			hits++
		}
	}
	return hits
}

// RuleModule compiles sources and returns their module.
func RuleModule(t testing.TB, sources ...compile.Source) []byte {
	t.Helper()
	result, err := compile.Bundle(compile.Options{}, sources...)
	if err != nil {
		t.Fatal(err)
	}
	b, err := bundle.Open(result.Bundle)
	if err != nil {
		t.Fatal(err)
	}
	return b.Module
}

func packs(t *testing.T) (sources []compile.Source) {
	t.Helper()
	for _, name := range []string{"std", "std:dev"} {
		pack, err := compile.Builtin(name)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, pack...)
	}
	return sources
}

// facts returns what a rule module is told about a command.
func facts(t *testing.T, argv ...string) string {
	t.Helper()
	p, err := policy.New(policy.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	v, err := p.Evaluate(abi.Action{Kind: abi.ExecCommand, Command: argv}, abi.World{Home: "/home/user", Workspace: "/repo"})
	if err != nil {
		t.Fatalf("%q: %v", argv, err)
	}
	return string(v.Facts.AppendJSON(nil))
}

func readLines[T any](t *testing.T, file string) (items []T) {
	t.Helper()
	for line := range bytes.Lines(readFile(t, file)) {
		var item T
		if err := json.Unmarshal(line, &item); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		items = append(items, item)
	}
	return items
}

func readFile(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
