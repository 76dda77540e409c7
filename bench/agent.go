package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

func init() {
	register(section{15, "agent", "One call of Claude Code's hook under std: whole process, warm cache", agentHook})
}

func agentHook(e *env, t *table) error {
	peer, err := filepath.Abs(cmp.Or(os.Getenv("WASMAPPROVE_SAFETY_NET"), "../e2e/node_modules/.bin/cc-safety-net"))
	if err == nil {
		_, err = os.Stat(peer)
	}
	if err != nil {
		return fmt.Errorf("run `npm ci` in e2e, or set WASMAPPROVE_SAFETY_NET to the cc-safety-net program: %w", err)
	}
	ours, err := e.wasmapprove()
	if err != nil {
		return err
	}
	t.row("", "wasmapprove", "other", "ratio", "target", "")
	for _, c := range []struct{ name, script, ours, theirs string }{
		{"allowed", "git status && grep -rn TODO src | head", `"allow"`, ""},
		{"stopped", "git fetch && git reset --hard origin/main", "rule git.", `"deny"`},
	} {
		hook := e.hook(c.script, ours, "hook", "claude")
		ns, err := e.race(
			process(c.ours, hook),
			process(c.theirs, e.hook(c.script, peer, "hook", "--coding-cli")),
			process("wasmapprove", func() *exec.Cmd { return e.command(ours, "--version") }),
		)
		if err != nil {
			return err
		}
		t.faster(c.name+", against cc-safety-net", ns[0], ns[1], 12)
		t.within(c.name+", against --version", ns[0], ns[2], 2)
		mb, err := peakMemory(hook())
		if err != nil {
			return err
		}
		t.target(mb <= 25, c.name+", peak memory", fmt.Sprintf("%.1f MB", mb), "", "", "25 MB")
	}
	return nil
}

// hook returns a command that is given a call of the shell tool.
func (e *env) hook(script, program string, args ...string) func() *exec.Cmd {
	fed := e.fed(hookCall(e, "Bash", script), program, args...)
	return func() *exec.Cmd {
		cmd := fed()
		cmd.Env = append(cmd.Env, "CLAUDE_PROJECT_DIR="+cmd.Dir)
		return cmd
	}
}

// hookCall returns what Claude Code and Codex give a hook before a tool runs.
func hookCall(e *env, tool, command string) []byte {
	call, _ := json.Marshal(map[string]any{
		"session_id": "s", "cwd": e.project(), "hook_event_name": "PreToolUse",
		"tool_name": tool, "tool_input": map[string]string{"command": command},
	})
	return call
}

// peakMemory runs cmd under time(1), and returns its largest resident size in
// MB. The usage of our own child would count this process's memory too.
func peakMemory(cmd *exec.Cmd) (float64, error) {
	cmd.Path, cmd.Args = "/usr/bin/time", append([]string{"time", "-f", "\n%M"}, cmd.Args...)
	var out strings.Builder
	cmd.Stderr = &out
	if err := cmd.Run(); err != nil {
		return 0, fmt.Errorf("GNU time: %w: %s", err, &out)
	}
	fields := strings.Fields(out.String())
	kib, err := strconv.ParseFloat(fields[len(fields)-1], 64)
	return kib * 1024 / 1e6, err
}
