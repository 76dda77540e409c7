package rules_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules"
)

func tree(files map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

const lib = "NAMES = ['a']\ndef ban(word):\n    prefix_rule([word], 'forbidden')\nban('lib')\n"

// source returns text as t.rules, beside some helpers.
func source(text string) rules.Source {
	return rules.Source{Name: "t.rules", Text: []byte(text), Root: tree(map[string]string{
		"_lib.rules":    lib,
		"_broken.rules": "\noops",
		"_cycle.rules":  "load('t.rules')",
		"sub/a.rules":   "load('../_lib.rules', 'ban')\nban('sub')",
		"h.wasm":        "module",
	})}
}

func load(t *testing.T, sources ...rules.Source) *rules.Set {
	t.Helper()
	set, err := rules.Load(sources...)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// eachCase runs test for each line "input  =>  want" of a file in testdata.
func eachCase(t *testing.T, file string, test func(input, want string)) {
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		line = strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "⏎", "\n")
		if input, want, ok := strings.Cut(line, "  =>  "); ok {
			test(input, want)
		}
	}
}

func TestErrors(t *testing.T) {
	eachCase(t, "errors.txt", func(text, want string) {
		_, err := rules.Load(source(text))
		if e, ok := errors.AsType[*rules.Error](err); !ok || e.Pos.Col == 0 || !strings.Contains(e.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	})
}

func TestErrorIsShort(t *testing.T) {
	if _, err := rules.Load(source(`fail("é" * 1000000)`)); err == nil || len(err.Error()) > 5000 || !strings.HasSuffix(err.Error(), "é...") {
		t.Errorf("got %.100v", err)
	}
}

func TestConditions(t *testing.T) {
	eachCase(t, "conditions.txt", func(when, want string) {
		if got := load(t, source("rule('r', "+when+", 'prompt')")).Rules[0].Condition.String(); got != want {
			t.Errorf("%s\n got %s\nwant %s", when, got, want)
		}
	})
}

func TestLint(t *testing.T) {
	eachCase(t, "lint.txt", func(text, want string) {
		findings, err := load(t, source(text)).Lint("known")
		if got := fmt.Sprint(findings); got != want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", text, got, err, want)
		}
	})
}

func TestHooks(t *testing.T) {
	for args, want := range map[string]string{
		`matcher = "*"`:                     `tool("*")`,
		`matcher = "", when = host("a")`:    `host("a")`,
		`matcher = "Bash|mcp__a-b__c"`:      `tool("Bash", "mcp__a-b__c")`,
		`matcher = "Edit|Read"`:             `tool("Edit", "Read", "apply_patch", "read_file")`,
		`matcher = "^Ba", when = command()`: `all_of(tool(regex="^Ba"), command())`,
	} {
		r := load(t, source(`hook("h", decision = "deny", message = "No.", `+args+")")).Rules[0]
		if got := r.Condition.String(); got != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
		if r.Decision != abi.Forbidden || r.Justification != "No." || r.Event != abi.PermissionRequest {
			t.Errorf("%s: got %+v", args, r.Rule)
		}
	}
}

// listing has each rule's position and first word.
func listing(s *rules.Set) (lines []string) {
	for _, r := range s.Rules {
		lines = append(lines, r.Source()+" "+r.Pattern[0][0])
	}
	return lines
}

func TestPositions(t *testing.T) {
	src := source(`
def allow(word):
    prefix_rule([word])
def main():
    prefix_rule(
        ["main"],
    )
    allow("template")
main()
[allow(w) for w in ["each"]]
`)
	src.Dir = "/somewhere/else"
	want := []string{"t.rules:5 main", "t.rules:8 template", "t.rules:10 each"}
	if got := listing(load(t, src)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	src.Text = []byte("oops")
	if _, err := rules.Load(src); err == nil || !strings.HasPrefix(err.Error(), "/somewhere/else/t.rules:1:1: ") {
		t.Errorf("got %v, want the whole path", err)
	}
}

func TestFilesLoadOnce(t *testing.T) {
	src := source("load('_lib.rules', deny = 'ban')\nload('sub/a.rules')\nload('./_lib.rules',)\ndeny('top')")
	sub, err := rules.ReadFile(src.Root, "", "sub/a.rules")
	if err != nil {
		t.Fatal(err)
	}
	set := load(t, src, sub)
	want := []string{"_lib.rules:4 lib", "sub/a.rules:2 sub", "t.rules:4 top"}
	if got := listing(set); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	files := []rules.File{{Name: "_lib.rules", Digest: sha256.Sum256([]byte(lib))}, {Name: "sub/a.rules", Digest: sha256.Sum256(sub.Text)}}
	if !reflect.DeepEqual(set.Files, files) {
		t.Errorf("got files %v, want %v", set.Files, files)
	}

	helper, err := rules.ReadFile(src.Root, "", "_lib.rules")
	if got := listing(load(t, helper, src)); !slices.Equal(got, want) || err != nil {
		t.Errorf("a helper that is also a source: got %q, %v", got, err)
	}

	other := rules.Source{Name: "t.rules", Dir: "other", Text: []byte("load('_lib.rules')"), Root: tree(map[string]string{"_lib.rules": "prefix_rule(['other'])"})}
	if got := listing(load(t, src, other)); !slices.Equal(got, append(want, "_lib.rules:1 other")) {
		t.Errorf("a helper of the same name in another directory: got %q", got)
	}
}

func TestLoadWithoutRoot(t *testing.T) {
	_, err := rules.Load(rules.Source{Name: "t.rules", Text: []byte("load('x.rules')")})
	if err == nil || !strings.Contains(err.Error(), "no directory") {
		t.Errorf("got %v", err)
	}
}

func TestLoadDepth(t *testing.T) {
	files := map[string]string{}
	for i := range 100 {
		files[fmt.Sprint(i)] = fmt.Sprintf("load('%d')", i+1)
	}
	_, err := rules.Load(rules.Source{Name: "t.rules", Text: []byte("load('0')"), Root: tree(files)})
	if err == nil || !strings.Contains(err.Error(), "loads nest more than 50 deep") {
		t.Errorf("got %v", err)
	}
}

func TestSourceLimit(t *testing.T) {
	big := make([]byte, abi.MaxSourceBytes+1)
	_, loadErr := rules.Load(source("#"), rules.Source{Name: "big.rules", Text: big[1:]})
	_, readErr := rules.ReadDir(fstest.MapFS{"big.rules": {Data: big}}, "d")
	for _, err := range []error{loadErr, readErr} {
		if err == nil || !strings.Contains(err.Error(), "big.rules: ") || !strings.Contains(err.Error(), "limit of 32 MiB") {
			t.Errorf("got %v", err)
		}
	}
}

func TestReadDir(t *testing.T) {
	root := tree(map[string]string{"b.rules": "", "a.rules": "#", "_h.rules": "", ".#a.rules": "", "._a.rules": "", "a.txt": "", "d.rules/c.rules": ""})
	root["link.rules"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("d.rules/c.rules")}
	sources, err := rules.ReadDir(root, "d")
	var names []string
	for _, s := range sources {
		names = append(names, s.Name)
	}
	if want := []string{"_h.rules", "a.rules", "b.rules", "link.rules"}; !slices.Equal(names, want) || err != nil {
		t.Errorf("got %q, %v; want %q", names, err, want)
	}
	for name, file := range map[string]*fstest.MapFile{
		"a broken link": {Mode: fs.ModeSymlink, Data: []byte("gone")},
		"a pipe":        {Mode: fs.ModeNamedPipe},
	} {
		root["link.rules"] = file
		if _, err := rules.ReadDir(root, "d"); err == nil || !strings.HasPrefix(err.Error(), "d/link.rules: ") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func builtin(t *testing.T, name string) []rules.Source {
	t.Helper()
	sources, err := rules.Builtin(name)
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

func TestPacks(t *testing.T) {
	std, git := builtin(t, "std"), builtin(t, "std:git")
	for _, s := range std {
		if s.Name == "dev.rules" || s.Name[0] == '_' {
			t.Errorf("std has %s", s.Name)
		}
	}
	once := load(t, std...)
	again := load(t, slices.Concat(git, []rules.Source{source("load('std')\nload('std:git')")}, std)...)
	if len(again.Rules) != len(once.Rules) || len(again.Files) > 0 {
		t.Errorf("got %d rules and files %v, want %d and none", len(again.Rules), again.Files, len(once.Rules))
	}
	for _, r := range load(t, builtin(t, "std:dev")...).Rules {
		if r.File != "std/dev.rules" {
			t.Fatalf("std:dev has a rule from %s", r.File)
		}
	}
	id := load(t, git...).Rules[0].ID
	if findings, err := load(t, source(fmt.Sprintf("exempt(%q)", id))).Lint(); len(findings) > 0 || err != nil {
		t.Errorf("exempting %s: got %v, %v", id, findings, err)
	}
	for _, name := range []string{"std:", "std:nope", "std:../git", "std:_lib", "git"} {
		if _, err := rules.Builtin(name); err == nil {
			t.Errorf("%s is a pack", name)
		}
	}
}

func BenchmarkLint(b *testing.B) {
	for _, n := range []int{20_000, abi.MaxRules} {
		set, err := rules.Load(source(fmt.Sprintf(`
for i in range(%d):
    prefix_rule(["p%%d" %% (i %% 7), ["a", "s%%d" %% (i %% 1001)], str(i)], ["allow", "prompt", "forbidden"][i %% 3])`, n)))
		if err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, err := set.Lint(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
