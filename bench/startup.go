package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

func init() {
	register(section{10, "startup", "Whole process, against the native program behind codex execpolicy check", startup})
}

func startup(e *env, t *table) error {
	codex, err := e.codex()
	if err != nil {
		return err
	}
	ours, err := e.wasmapprove()
	if err != nil {
		return err
	}
	t.row("", "wasmapprove", "Codex", "ratio", "target", "")
	s := startupRace{e, t, ours, codex}
	for _, size := range [][2]int{{10, 3}, {1000, 3}, {10_000, 10}} {
		if err := s.prefixRules(size[0], float64(size[1])); err != nil {
			return err
		}
	}
	return s.std()
}

type startupRace struct {
	*env
	*table
	ours, theirs string
}

func (s startupRace) prefixRules(n int, target float64) error {
	file, last, err := s.writeRules(n)
	if err != nil {
		return err
	}
	bundle := file + ".wasm"
	if out, err := s.command(s.ours, "build", "-o", bundle, file).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	want, err := s.execpolicy(s.theirs, "--rules", file, last)().Output()
	if err != nil {
		return fmt.Errorf("codex: %w", err)
	}
	ns, err := s.race(
		process(string(want), s.execpolicy(s.theirs, "--rules", file, last)),
		process(string(want), s.execpolicy(s.ours, "--bundle", bundle, last)),
		process(string(want), s.execpolicy(s.ours, "--rules", file, last)),
		process(string(want), s.withEmptyCache(s.execpolicy(s.ours, "--rules", file, last))),
	)
	if err != nil {
		return err
	}
	s.faster(fmt.Sprintf("%d rules, bundle", n), ns[1], ns[0], target)
	s.faster(fmt.Sprintf("%d rules, warm cache", n), ns[2], ns[0], target)
	s.within(fmt.Sprintf("%d rules, empty cache", n), ns[3], ns[0], 1.5)
	return nil
}

// std races a whole script under the default policy with Codex's ten rules.
func (s startupRace) std() error {
	file, last, err := s.writeRules(10)
	if err != nil {
		return err
	}
	check := func() *exec.Cmd { return s.command(s.ours, "check", "git status && git push --force origin main") }
	ns, err := s.race(
		process(last.justification, s.execpolicy(s.theirs, "--rules", file, last)),
		process("git push", check),
		process("git push", s.withEmptyCache(check)),
	)
	if err != nil {
		return err
	}
	s.faster("check under std, warm cache (Codex: 10 rules)", ns[1], ns[0], 3)
	s.row("check under std, empty cache", duration(ns[2]), "", "", "", "")
	return nil
}

func (s startupRace) writeRules(n int) (file string, last rule, err error) {
	rules := makeRules(n)
	file = filepath.Join(s.dir, fmt.Sprintf("%d.rules", n))
	return file, rules[n-1], os.WriteFile(file, source(rules), 0o600)
}

func (s startupRace) execpolicy(program, flag, file string, r rule) func() *exec.Cmd {
	return func() *exec.Cmd {
		return s.command(program, slices.Concat([]string{"execpolicy", "check", flag, file}, r.argv())...)
	}
}

// withEmptyCache gives each run of a command a cache directory of its own.
func (e *env) withEmptyCache(command func() *exec.Cmd) func() *exec.Cmd {
	return func() *exec.Cmd {
		cmd := command()
		dir, err := os.MkdirTemp(e.dir, "cache-")
		if err != nil {
			cmd.Err = err
		}
		cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+dir)
		return cmd
	}
}
