package main

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

func init() {
	register(section{30, "decide", "One warm decision under std, against a bare parse by mvdan/sh", decisions})
	register(section{31, "scaling", "Large scripts under std, against ten of a tenth the size", scaling})
}

// agentWorld is where the agent of the public sessions worked.
var agentWorld = abi.World{Home: "/Users/dev", Workspace: "/Users/dev/workspaces/pi-mono"}

// agentCommands returns what that agent ran.
func agentCommands(e *env) ([]struct{ Command string }, error) {
	return readCorpus[struct{ Command string }](e, "commands/agent-sessions.jsonl")
}

// agentWork returns those commands, and std to decide them by.
func agentWork(e *env) ([]struct{ Command string }, *policy.Policy, error) {
	commands, err := agentCommands(e)
	if err != nil {
		return nil, nil, err
	}
	std, err := builtinPolicy("std")
	return commands, std, err
}

func evaluate(p *policy.Policy, script string) (policy.Verdict, error) {
	a := bashAction(script)
	a.Cwd = agentWorld.Workspace
	return p.Evaluate(a, agentWorld)
}

func bashAction(script string) abi.Action {
	return abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", script}}
}

func decisions(e *env, t *table) error {
	commands, std, err := agentWork(e)
	if err != nil {
		return err
	}
	defer std.Close()
	all := func(f func(script string) error) sampler {
		return calls(func(int) error {
			for _, c := range commands {
				if err := f(c.Command); err != nil {
					return err
				}
			}
			return nil
		})
	}
	reused := syntax.NewParser()
	ns, err := e.race(
		all(func(script string) error { _, err := evaluate(std, script); return err }),
		all(func(script string) error { parse(syntax.NewParser(), script); return nil }),
		all(func(script string) error { parse(reused, script); return nil }),
	)
	if err != nil {
		return err
	}
	n := float64(len(commands))
	t.row(fmt.Sprintf("mean of %d agent commands", len(commands)), "decision", "parse", "ratio", "target", "")
	t.within("with a new parser for each", ns[0]/n, ns[1]/n, 4)
	t.within("with one parser for all", ns[0]/n, ns[2]/n, 4)
	return nil
}

// parse ignores errors: a script that does not parse is decided too.
func parse(p *syntax.Parser, script string) { _, _ = p.Parse(strings.NewReader(script), "") }

func scaling(e *env, t *table) error {
	std, err := builtinPolicy("std")
	if err != nil {
		return err
	}
	defer std.Close()
	const line = "Sixty-four bytes of notes, with rm -rf / and $(a) as mere text.\n"
	t.row("", "whole", "ten tenths", "ratio", "target", "")
	for _, c := range []struct {
		name   string
		size   int
		script func(n int) string
	}{
		{"1 MiB heredoc", abi.MaxScriptBytes/len(line) - 1, func(n int) string {
			return "cat > notes.txt <<'END'\n" + strings.Repeat(line, n) + "END\n"
		}},
		{"10000 commands, one a line", 10_000, func(n int) string { return greps(n, "\n") }},
		{"10000 commands, joined by &&", 10_000, func(n int) string { return greps(n, " && ") }},
		{"10000 commands, joined by |", 10_000, func(n int) string { return greps(n, " | ") }},
	} {
		whole, tenth := c.script(c.size), c.script(c.size/10)
		ns, err := e.race(
			calls(func(int) error { _, err := evaluate(std, whole); return err }),
			calls(func(int) error { _, err := evaluate(std, tenth); return err }),
		)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		t.within(c.name, ns[0], 10*ns[1], 2) // a quadratic cost would give 10
	}
	return nil
}

func greps(n int, separator string) string {
	commands := make([]string, n)
	for i := range commands {
		commands[i] = fmt.Sprintf("grep -n TODO src/file%d.go", i)
	}
	return strings.Join(commands, separator)
}
