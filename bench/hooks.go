package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func init() {
	register(section{50, "hooks", "Whole process, with a Go hook that does not fire against none", idleHook})
}

func idleHook(e *env, t *table) error {
	ours, err := e.wasmapprove()
	if err != nil {
		return err
	}
	build := exec.Command("go", "build", "-buildmode=c-shared", "-trimpath", "-ldflags=-s",
		"-o", filepath.Join(e.dir, "tickets.wasm"), "./examples/hooks/tickets")
	build.Dir, build.Env, build.Stderr = "..", append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("building the hook: %w", err)
	}
	const rules = "prefix_rule(['git', 'push'], decision = 'prompt', justification = 'Publishes.')\n"
	const hook = "hook('tickets', event = 'pre_tool_use', when = command('git', 'commit'), module = 'tickets.wasm')\n"
	var samplers []sampler
	for i, text := range []string{rules, rules + hook} {
		file := filepath.Join(e.dir, fmt.Sprintf("hooks-%d.rules", i))
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return err
		}
		if out, err := e.command(ours, "build", "-o", file+".wasm", file).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		for _, flag := range []string{"--bundle=" + file + ".wasm", "--rules=" + file} {
			samplers = append(samplers, process("Publishes.", func() *exec.Cmd { return e.command(ours, "check", flag, "git push") }))
		}
	}
	ns, err := e.race(samplers...)
	if err != nil {
		return err
	}
	t.row("", "with", "without", "ratio", "target", "")
	t.within("bundle", ns[2], ns[0], 1.3)
	t.within("sources, warm cache", ns[3], ns[1], 1.3)
	return nil
}
