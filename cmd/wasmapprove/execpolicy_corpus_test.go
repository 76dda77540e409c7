//go:build corpus

package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

// TestPublicRulesAgreeWithCodex runs both programs on other people's rules, with
// commands made from the patterns there.
func TestPublicRulesAgreeWithCodex(t *testing.T) {
	codex, corpus := os.Getenv("WASMAPPROVE_CODEX"), os.Getenv("WASMAPPROVE_CORPUS")
	files, _ := filepath.Glob(filepath.Join(corpus, "rules", "*.rules"))
	if codex == "" || !filepath.IsAbs(corpus) || len(files) == 0 {
		t.Fatal("set WASMAPPROVE_CODEX to the codex program, and WASMAPPROVE_CORPUS to the absolute path of the public data")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			commands := commandsFor(patternsOf(t, buildBundle(t, dir, file)))
			for _, argv := range commands {
				args := append([]string{"execpolicy", "check", "--resolve-host-executables", "--rules", file, "--"}, argv...)
				got, want := runIn(t, dir, "wasmapprove", args...), runIn(t, dir, codex, args...)
				if got.status != 0 || want.status != 0 || got.stdout != want.stdout {
					t.Errorf("%q: got %+v, want %+v", argv, got, want)
				}
			}
			t.Logf("%d commands", len(commands))
		})
	}
}

func patternsOf(t *testing.T, bundle string) (patterns [][][]string) {
	data, err := os.ReadFile(bundle)
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.Load(data)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	rules, err := p.Rules()
	if err != nil || len(rules) == 0 {
		t.Fatalf("got %d rules, %v", len(rules), err)
	}
	for _, r := range rules {
		if r.Kind == abi.PrefixRule {
			patterns = append(patterns, r.Pattern)
		}
	}
	return patterns
}

// commandsFor returns, for a sample of patterns, a match and its neighbours.
func commandsFor(patterns [][][]string) (commands [][]string) {
	const sample = 16 // Codex needs most of a second for the largest file
	random := rand.New(rand.NewPCG(1, 2))
	for _, i := range random.Perm(len(patterns))[:min(sample, len(patterns))] {
		var argv []string
		for _, alternatives := range patterns[i] {
			argv = append(argv, alternatives[random.IntN(len(alternatives))])
		}
		misspelt := slices.Clone(argv)
		misspelt[random.IntN(len(argv))] += "x"
		commands = append(commands, argv, misspelt,
			argv[:max(1, len(argv)-1)],
			slices.Concat([]string{"/usr/bin/" + argv[0]}, argv[1:], []string{"--more"}))
	}
	return commands
}
