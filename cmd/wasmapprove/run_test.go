//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A desk is a directory with a user's files, and a project to run commands in.
type desk struct {
	*testing.T
	dir, project string
	env          []string
}

func newDesk(t *testing.T) *desk {
	dir := t.TempDir()
	d := &desk{t, dir, filepath.Join(dir, "project"), append(homeIn(dir), "PATH="+os.Getenv("PATH"), "NO_COLOR=1")}
	d.write("project/.git/HEAD", "")
	d.write("config/wasmapprove/config.toml", "std = false\n")
	return d
}

func (d *desk) write(name, text string) {
	path := filepath.Join(d.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		d.Fatal(err)
	}
	writeTestFile(d.T, path, text)
}

// read returns the text of a file, or "missing".
func (d *desk) read(name string) string {
	text, err := os.ReadFile(filepath.Join(d.dir, name))
	if err != nil {
		return "missing"
	}
	return string(text)
}

// command returns a command in the project, which has no controlling terminal.
func (d *desk) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = d.project, d.env, &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// sh runs a script to its end.
func (d *desk) sh(script string) outcome {
	d.Helper()
	var stdout, stderr strings.Builder
	cmd := d.command("sh", "-c", script)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	status, err := exitStatus(cmd.Run())
	if err != nil {
		d.Fatal(err)
	}
	return outcome{status, stdout.String(), stderr.String()}
}

// start runs a script under wasmapprove until it has printed a line.
func (d *desk) start(sandbox, script string) (*exec.Cmd, io.WriteCloser, io.Reader) {
	d.Helper()
	cmd := d.command("wasmapprove", "run", "--sandbox", sandbox, "--", "sh", "-c", script)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		d.Fatal(err)
	}
	rest := bufio.NewReader(stdout)
	if _, err := rest.ReadString('\n'); err != nil {
		d.Fatal(err)
	}
	return cmd, stdin, rest
}

func testSignals(t *testing.T, sandbox string) {
	d := newDesk(t)
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGUSR1} {
		cmd, _, out := d.start(sandbox, fmt.Sprintf(`trap 'echo caught; exit 9' %d; echo ready; while :; do sleep 0.01; done`, sig))
		_ = cmd.Process.Signal(sig)
		said, _ := io.ReadAll(out)
		if status, _ := exitStatus(cmd.Wait()); status != 9 || string(said) != "caught\n" {
			t.Errorf("%v: status %d after %q", sig, status, said)
		}
	}
	cmd, _, _ := d.start(sandbox, "echo ready; exec cat")
	_ = cmd.Process.Signal(syscall.SIGTERM)
	if err := cmd.Wait(); err == nil || cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
		t.Errorf("got %v, want death by SIGTERM", err)
	}
}

func TestRunPassesSignals(t *testing.T) { testSignals(t, "external") }

func TestRunDeniesWithNoTerminal(t *testing.T) {
	d := newDesk(t)
	got := d.sh("echo y | wasmapprove run --escalate -- touch made")
	if got.status != 3 || !strings.Contains(got.stderr, "no terminal") || d.read("project/made") != "missing" {
		t.Errorf("got %+v", got)
	}
}

func TestGuardianComesFromTheConfig(t *testing.T) {
	const key = "sk-dummy-0123456789"
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		outcome := "deny"
		if r.Header.Get("Authorization") == "Bearer "+key && strings.Contains(string(body), "open sesame") {
			outcome = "allow"
		}
		fmt.Fprintf(w, `{"choices":[{"message":{"content":"{\"outcome\":\"%s\"}"}}]}`, outcome)
	}))
	defer model.Close()
	d := newDesk(t)
	d.write("config/wasmapprove/config.toml", fmt.Sprintf(
		"std = false\nreviewer = 'auto_review'\n[guardian]\nendpoint = %q\nmodel = 'judge'\napi_key_env = 'JUDGE_KEY'\n", model.URL))
	d.write("etc/managed.rules", `prefix_rule(["true"], decision = "prompt")`)
	d.write("project/requests", `{"method":"transcript/append","params":{"entries":[{"role":"user","text":"open sesame"}]}}
{"id":1,"method":"action/approve","params":{"action":{"kind":"exec_command","command":["ls"],"sandbox_permissions":"require_escalated"}}}`)
	d.env = append(d.env, "JUDGE_KEY="+key)

	for _, c := range []struct {
		script string
		status int
		want   string
	}{
		{"wasmapprove run --escalate --justification 'open sesame' -- env", 0, "review approved"},
		{"wasmapprove run --escalate -- env", 3, "unacceptable risk"},
		{"JUDGE_KEY= wasmapprove run --escalate -- env", 3, "api_key_env"},
		{"wasmapprove run --justification 'open sesame' -- true", 3, "denied"}, // the managed layer's prompt
		{"wasmapprove serve < requests", 0, `"status":"approved","by":"guardian"`},
		{"wasmapprove serve < requests", 0, `"method":"guardianWarning"`},
		{"! grep -r " + key + " ..", 0, ""},
	} {
		got := d.sh(c.script)
		if all := got.stdout + got.stderr; got.status != c.status || !strings.Contains(all, c.want) || strings.Contains(all, key) {
			t.Errorf("%s: got %+v", c.script, got)
		}
	}
}
