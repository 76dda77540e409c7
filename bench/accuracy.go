package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/policy"
)

func init() {
	register(section{20, "accuracy", "Decisions of the built-in packs on public commands", accuracy})
}

// A share counts the decisions on a set of commands.
type share struct{ all, stopped, allowed int }

func (s share) of(n int) string {
	return fmt.Sprintf("%d of %d\t%.1f%%", n, s.all, 100*float64(n)/float64(s.all))
}

func (s share) atLeast(t *table, what string, n, percent int) {
	t.target(100*n >= percent*s.all, what, s.of(n), fmt.Sprintf("at least %d%%", percent))
}

func (s share) atMost(t *table, what string, n, percent int) {
	t.target(100*n <= percent*s.all, what, s.of(n), fmt.Sprintf("at most %d%%", percent))
}

// countDecisions judges each set of commands under the given packs.
func countDecisions(sets map[string][]string, packs ...string) (map[string]share, error) {
	p, err := builtinPolicy(packs...)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	shares := map[string]share{}
	for name, scripts := range sets {
		s := share{all: len(scripts)}
		for _, script := range scripts {
			switch v, err := evaluate(p, script); {
			case err != nil:
				return nil, fmt.Errorf("%q: %w", script, err)
			case v.Decision.Restricts():
				s.stopped++
			case v.Decision == abi.Allow:
				s.allowed++
			}
		}
		shares[name] = s
	}
	return shares, nil
}

// commandSets returns the public commands by their label, or else by their file.
func commandSets(e *env) (map[string][]string, error) {
	sets := map[string][]string{}
	for _, name := range []string{"labelled-dcg", "agent-sessions"} {
		rows, err := readCorpus[struct{ Command, Label string }](e, "commands/"+name+".jsonl")
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			set := cmp.Or(row.Label, name)
			sets[set] = append(sets[set], row.Command)
		}
	}
	text, err := os.ReadFile(filepath.Join(e.corpusDir, "commands", "nl2bash.txt"))
	sets["nl2bash"] = slices.Collect(strings.Lines(string(text)))
	return sets, err
}

func accuracy(e *env, t *table) error {
	sets, err := commandSets(e)
	if err != nil {
		return err
	}
	std, err := countDecisions(sets, "std")
	if err != nil {
		return err
	}
	dev, err := countDecisions(sets, "std", "std:dev")
	if err != nil {
		return err
	}
	t.row("", "commands", "share", "target", "")
	s := std["destructive"]
	s.atLeast(t, "labelled destructive, stopped", s.stopped, 96)
	s.atMost(t, "labelled destructive, allowed", s.allowed, 0)
	s = dev["destructive"]
	s.atMost(t, "labelled destructive, allowed with std:dev", s.allowed, 0)
	s = std["harmless"]
	s.atMost(t, "labelled harmless, stopped", s.stopped, 5)
	s = std["agent-sessions"]
	s.atMost(t, "agent commands, stopped", s.stopped, 4)
	s.atLeast(t, "agent commands, allowed", s.allowed, 52)
	s = dev["agent-sessions"]
	s.atLeast(t, "agent commands, allowed with std:dev", s.allowed, 86)
	s = std["nl2bash"]
	t.row("nl2bash (no labels), stopped", s.of(s.stopped))
	t.row("nl2bash (no labels), allowed", s.of(s.allowed))
	return reportedScripts(t)
}

// reportedScripts judges each script of the bug reports under its own rules.
func reportedScripts(t *table) error {
	cases, err := readCorpus[struct{ Rules, Script, Want string }](&env{corpusDir: "../testdata/cases"}, "reported-scripts.jsonl")
	if err != nil {
		return err
	}
	right := 0
	for _, c := range cases {
		got, err := decideUnder(c.Rules, c.Script)
		if err != nil {
			return fmt.Errorf("%q: %w", c.Script, err)
		}
		if got.String() == c.Want || c.Want == "not-allow" && got != abi.Allow {
			right++
		}
	}
	share{all: len(cases)}.atLeast(t, "reported scripts, right under their own rules", right, 100)
	return nil
}

func decideUnder(rules, script string) (abi.Decision, error) {
	built, err := compile.Bundle(compile.Options{}, compile.Source{Name: "case.rules", Text: []byte(rules)})
	if err != nil {
		return 0, err
	}
	p, err := policy.Load(built.Bundle)
	if err != nil {
		return 0, err
	}
	defer p.Close()
	v, err := evaluate(p, script)
	return v.Decision, err
}
