package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/workload"
	"github.com/wasmapprove/wasmapprove/journal"
)

func init() {
	register(section{60, "journal", "What the journal adds to a call of a hook: whole process", journalCost})
	register(section{61, "replay", "Replay, against check --batch on the same actions: whole process, time for each", replaySpeed})
	register(section{62, "million", "A million actions of mixed sessions, against 100,000: one run of each", million})
}

func journalCost(e *env, t *table) error {
	ours, err := e.wasmapprove()
	if err != nil {
		return err
	}
	t.row("", "on", "off", "ratio", "target", "")
	for _, c := range []struct{ name, script, want string }{
		{"allowed", "git status && grep -rn TODO src | head", `"allow"`},
		{"stopped", "git fetch && git reset --hard origin/main", "rule git."},
		{"with a secret", "git status && API_TOKEN=abc123 git reset --hard", "rule git."},
	} {
		var samplers []sampler
		for _, on := range []string{"true", "false"} {
			config := filepath.Join(e.dir, "journal-"+on)
			err := errors.Join(os.MkdirAll(filepath.Join(config, "wasmapprove"), 0o700),
				os.WriteFile(filepath.Join(config, "wasmapprove", "config.toml"), []byte("journal = "+on), 0o600))
			if err != nil {
				return err
			}
			samplers = append(samplers, process(c.want, func() *exec.Cmd {
				cmd := e.hook(c.script, ours, "hook", "claude")()
				cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME="+config)
				return cmd
			}))
		}
		ns, err := e.race(samplers...)
		if err != nil {
			return err
		}
		t.within(c.name, ns[0], ns[1], 1.1)
	}
	return nil
}

func replaySpeed(e *env, t *table) error {
	ours, err := e.wasmapprove()
	if err != nil {
		return err
	}
	rules, path, checks := filepath.Join(e.dir, "policy.rules"), filepath.Join(e.dir, "journal.jsonl"), filepath.Join(e.dir, "checks.jsonl")
	if err := os.WriteFile(rules, []byte(workload.Rules), 0o600); err != nil {
		return err
	}
	t.row("", "replay", "check --batch", "throughput", "target", "")
	for _, c := range []struct {
		name, rules string
		record      func(io.Writer) error
	}{
		{"mixed sessions", rules, func(w io.Writer) error { return recordMixed(w, 50_000, false) }},
		{"the same with amendments in most", rules, func(w io.Writer) error { return recordMixed(w, 50_000, true) }},
		{"an agent's commands under std", "std", func(w io.Writer) error { return recordCorpus(e, w, 50_000) }},
	} {
		var entries, lines int
		err := writeBuffered(path, c.record)
		if err == nil {
			err = writeBuffered(checks, func(w io.Writer) (err error) { entries, lines, err = writeChecks(w, path); return err })
		}
		if err != nil {
			return err
		}
		ns, err := e.race(
			process("no changes", func() *exec.Cmd { return e.command(ours, "replay", "--rules", c.rules, path) }),
			process(`"requirement"`, func() *exec.Cmd {
				cmd := e.command(ours, "check", "--batch", "--rules", c.rules)
				cmd.Stdin, cmd.Err = os.Open(checks) // the collector closes it
				return cmd
			}),
		)
		if err != nil {
			return err
		}
		// Entries with no action to decide are replay's overhead, so they do not count.
		replay, check := ns[0]/float64(lines), ns[1]/float64(lines)
		t.target(check/replay >= 0.7, fmt.Sprintf("%s, %d entries", c.name, entries), duration(replay), duration(check),
			fmt.Sprintf("%.0f%%", 100*check/replay), "at least 70%")
	}
	return nil
}

func million(e *env, t *table) error {
	ours, err := e.wasmapprove()
	rules, path, checks := filepath.Join(e.dir, "policy.rules"), filepath.Join(e.dir, "journal.jsonl"), filepath.Join(e.dir, "checks.jsonl")
	if err = errors.Join(err, os.WriteFile(rules, []byte(workload.Rules), 0o600)); err != nil {
		return err
	}
	commands := [][]string{{"replay", "--exit-code", "--rules", rules, path}, {"check", "--batch", "--rules", rules}, {"suggest", "--rules", rules, path}}
	ns, mb := make([][2]float64, len(commands)), make([][2]float64, len(commands))
	for size, actions := range [...]int{100_000, 1_000_000} {
		if err := errors.Join(
			writeBuffered(path, func(w io.Writer) error { return recordMixed(w, actions, true) }),
			writeBuffered(checks, func(w io.Writer) error { _, _, err := writeChecks(w, path); return err }),
		); err != nil {
			return err
		}
		for i, args := range commands {
			cmd, start := e.command(ours, args...), time.Now()
			cmd.Stdin, cmd.Err = os.Open(checks) // the collector closes it
			if mb[i][size], err = peakMemory(cmd); err != nil {
				return err
			}
			ns[i][size] = float64(time.Since(start))
		}
	}
	t.row("", "time", "growth", "memory", "growth", "target", "")
	for i, args := range commands {
		most := 1.25
		if args[0] == "suggest" { // which remembers distinct prompts
			most = 10
		}
		t.target(mb[i][1] <= most*mb[i][0], args[0], duration(ns[i][1]), fmt.Sprintf("%.1fx", ns[i][1]/ns[i][0]),
			fmt.Sprintf("%.0f MB", mb[i][1]), fmt.Sprintf("%.2fx", mb[i][1]/mb[i][0]), fmt.Sprintf("at most %gx", most))
	}
	return nil
}

func writeBuffered(path string, write func(io.Writer) error) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	return errors.Join(write(w), w.Flush(), f.Close())
}

func recordMixed(w io.Writer, actions int, amend bool) error {
	p, err := workload.Policy(workload.Rules)
	if err != nil {
		return err
	}
	return errors.Join(workload.Plan{Sessions: actions / 200, AtOnce: 8, Callers: 2, Actions: 100, Amend: amend}.Record(w, p), p.Close())
}

// recordCorpus has a session for each command, as a hook does.
func recordCorpus(e *env, w io.Writer, actions int) error {
	commands, std, err := agentWork(e)
	if err != nil {
		return err
	}
	c := approval.DefaultContext()
	c.Workspace, c.Home = agentWorld.Workspace, agentWorld.Home
	for i := 0; i < actions && err == nil; i++ {
		r := journal.NewRecorder(w, std, journal.Options{Source: "claude"})
		turn := approval.NewSession(approval.Config{Policy: std, Observe: r.Observe}).Begin("", c)
		_, _ = turn.Approve(context.Background(), bashAction(commands[i%len(commands)].Command))
		err = r.Close()
	}
	return errors.Join(err, std.Close())
}

// writeChecks writes a line of check --batch for each entry that has an action.
func writeChecks(w io.Writer, journalPath string) (entries, lines int, _ error) {
	f, err := os.Open(journalPath)
	if err != nil {
		return 0, 0, err
	}
	defer f.Close()
	for e, err := range journal.Entries(journal.Input{Name: journalPath, Reader: f}) {
		if entries++; err == nil && e.Action.Kind != "" {
			lines++
			err = json.NewEncoder(w).Encode(map[string]any{"action": e.Action, "context": e.Context})
		}
		if err != nil {
			return 0, 0, err
		}
	}
	return entries, lines, nil
}
