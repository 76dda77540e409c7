package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

func init() {
	register(section{80, "large-rules", "Large policies: whole process, at full size and at a tenth", largeRules})
	register(section{81, "large-actions", "Large actions under std: whole process, at full size and at a tenth", largeActions})
}

// A trial is one command on an input of the given number of tenths. Its output
// must contain want.
type trial func(tenths int) (want string, command func() *exec.Cmd)

// growth adds a row in which ten times the input may take ten times the time and
// memory, and half as much again for the processor's caches.
func (e *env) growth(t *table, what string, try trial) error {
	wantWhole, whole := try(10)
	wantTenth, tenth := try(1)
	ns, err := e.race(process(wantWhole, whole), process(wantTenth, tenth))
	if err != nil {
		return err
	}
	wholeMB, wholeErr := peakMemory(whole())
	tenthMB, tenthErr := peakMemory(tenth())
	t.target(ns[0] <= 15*ns[1] && wholeMB <= 15*tenthMB, what,
		duration(ns[0]), fmt.Sprintf("%.1fx", ns[0]/ns[1]), fmt.Sprintf("%.0f MB", wholeMB), fmt.Sprintf("%.1fx", wholeMB/tenthMB))
	return errors.Join(wholeErr, tenthErr)
}

// A largePolicy is rules that forbid the command [banned], among others.
type largePolicy struct {
	name  string
	rules int
	rule  func(i int) string
	codex bool // Codex can load it
}

var banned = []string{"tool7", "sub7", "drop-7-now"}

var largePolicies = []largePolicy{
	{"1,000 rules of 200 alternatives, 3 MB", 1000, func(i int) string {
		var words []string
		for k := range 200 {
			words = append(words, fmt.Sprintf(`"drop-%d-%x"`, k, uint16(i*k*40503)))
		}
		return fmt.Sprintf(`prefix_rule(["tool%d", "sub%d", ["drop-%[2]d-now", %s]], "forbidden")`, i%50, i, strings.Join(words, ", "))
	}, true},
	{"100,000 rules", 100_000, func(i int) string {
		return fmt.Sprintf(`prefix_rule(["tool%d", "sub%d", "drop-%[2]d-now"], "forbidden", justification = "See item %[2]d.")`, i%5000, i)
	}, true},
	{"1,000 regexes", 1000, func(i int) string {
		return fmt.Sprintf(`rule("r%d", command(text = r"(?i)\bdrop[-_]%[1]d-[a-z]+"), "forbidden")`, i)
	}, false},
}

func largeRules(e *env, t *table) error {
	ours, err := e.wasmapprove()
	if err != nil {
		return err
	}
	t.row("", "time", "growth", "memory", "growth", "")
	for n, p := range largePolicies {
		file := func(tenths int) string { return filepath.Join(e.dir, fmt.Sprintf("large%d-%d.rules", n, tenths)) }
		for _, tenths := range []int{1, 10} {
			var text strings.Builder
			for i := range p.rules * tenths / 10 {
				fmt.Fprintln(&text, p.rule(i))
			}
			_, rest, _ := strings.Cut(text.String(), "\n")
			err := errors.Join(os.WriteFile(file(tenths), []byte(text.String()), 0o600), os.WriteFile(file(tenths)+".less.rules", []byte(rest), 0o600))
			if out, buildErr := e.command(ours, "build", "-o", file(tenths)+".less.wasm", file(tenths)+".less.rules").CombinedOutput(); errors.Join(err, buildErr) != nil {
				return fmt.Errorf("%w: %s", errors.Join(err, buildErr), out)
			}
		}
		// In the arguments of a command, @ stands for the rules file.
		run := func(want string, input []byte, args ...string) trial {
			return func(tenths int) (string, func() *exec.Cmd) {
				filled := make([]string, len(args))
				for i, arg := range args {
					filled[i] = strings.ReplaceAll(arg, "@", file(tenths))
				}
				return want, e.fed(input, ours, filled...)
			}
		}
		script := strings.Join(banned, " ")
		t.row(p.name, "", "", "", "", "")
		if err := errors.Join(
			e.growth(t, "  build", run("digest", nil, "build", "-o", "@.wasm", "@")),
			e.growth(t, "  check, from the bundle", run("forbidden", nil, "check", "--bundle", "@.wasm", script)),
			e.growth(t, "  check, warm cache", run("forbidden", nil, "check", "--rules", "@", script)),
			e.growth(t, "  hook", run(`"deny"`, hookCall(e, "Bash", script), "hook", "codex", "--bundle", "@.wasm")),
			e.growth(t, "  run", run("", nil, "run", "--bundle", "@.wasm", "--sandbox", "danger-full-access", "--", "true")),
			e.growth(t, "  batch of 10,000", run("forbidden", bytes.Repeat(checkLine(bashAction(script)), 10_000), "check", "--batch", "--bundle", "@.wasm")),
			e.growth(t, "  diff", run("", nil, "diff", "@.less.wasm", "@.wasm")),
		); err != nil {
			return err
		}
		if p.codex {
			if err := e.againstCodex(t, ours, file(10)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *env) againstCodex(t *table, ours, file string) error {
	codex, err := e.codex()
	if err != nil {
		return err
	}
	check := func(program string) func() *exec.Cmd {
		return e.fed(nil, program, append([]string{"execpolicy", "check", "--rules", file}, banned...)...)
	}
	ns, err := e.race(process("forbidden", check(codex)), process("forbidden", check(ours)), process("forbidden", e.withEmptyCache(check(ours))))
	if err == nil {
		t.faster("  execpolicy check against Codex, warm cache", ns[1], ns[0], 10)
		t.within("  the same, empty cache", ns[2], ns[0], 1.5)
	}
	return err
}

func largeActions(e *env, t *table) error {
	ours, err := e.wasmapprove()
	if err != nil {
		return err
	}
	t.row("", "time", "growth", "memory", "growth", "")
	for n, c := range []struct {
		name, tool string
		text       func(tenths int) string
	}{
		{"1 MiB script of 35,000 commands", "Bash", func(tenths int) string { return greps(3500*tenths, "\n") + "\nrm -rf /" }},
		{"10 MB patch of 10,000 files", "apply_patch", func(tenths int) string { return patchOf(1000 * tenths) }},
	} {
		action := func(tenths int) abi.Action {
			if c.tool == "Bash" {
				return bashAction(c.text(tenths))
			}
			return abi.Action{Kind: abi.ApplyPatch, Patch: c.text(tenths)}
		}
		journal := func(tenths int) string { return filepath.Join(e.dir, fmt.Sprintf("state%d-%d", n, tenths)) }
		serve := func(tenths int) func() *exec.Cmd {
			data, _ := json.Marshal(action(tenths))
			return e.fed(fmt.Appendf(nil, `{"id":1,"method":"action/approve","params":{"action":%s}}`+"\n", data), ours, "serve", "--approval-policy", "never")
		}
		t.row(c.name, "", "", "", "", "")
		if err := errors.Join(
			e.growth(t, "  check --batch", func(tenths int) (string, func() *exec.Cmd) {
				return `"requirement"`, e.fed(checkLine(action(tenths)), ours, "check", "--batch")
			}),
			e.growth(t, "  hook", func(tenths int) (string, func() *exec.Cmd) {
				return "rule ", e.fed(hookCall(e, c.tool, c.text(tenths)), ours, "hook", "codex")
			}),
			e.growth(t, "  serve", func(tenths int) (string, func() *exec.Cmd) { return `"result"`, serve(tenths) }),
			e.growth(t, "  replay", func(tenths int) (string, func() *exec.Cmd) {
				record := serve(tenths)()
				record.Env = append(record.Env, "XDG_STATE_HOME="+journal(tenths))
				_ = record.Run() // if this fails, so does the replay
				return "no differences", e.fed(nil, ours, "replay", filepath.Join(journal(tenths), "wasmapprove"))
			}),
		); err != nil {
			return err
		}
	}
	return nil
}

// patchOf returns a patch of so many files of a kilobyte, and one that std protects.
func patchOf(files int) string {
	var patch strings.Builder
	for i := range files {
		fmt.Fprintf(&patch, "*** Add File: src/pkg%d/file%d.go\n%s", i%100, i, strings.Repeat("+// Forty-eight bytes of a comment, and so on. \n", 20))
	}
	return "*** Begin Patch\n" + patch.String() + "*** Add File: .git/hooks/pre-commit\n+exit\n*** End Patch\n"
}

func checkLine(a abi.Action) []byte {
	line, _ := json.Marshal(map[string]any{"action": a})
	return append(line, '\n')
}
