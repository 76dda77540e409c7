//go:build sandbox

package main

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// retrying runs a command in the mode that offers a retry.
const retrying = "wasmapprove run --approval-policy granular:rules,sandbox_approval -- "

// A screen is a real pseudo-terminal, in which a shell runs.
type screen struct {
	*testing.T
	shell  *exec.Cmd
	pty    *os.File
	output chan string
	unread string
}

func (d *desk) inTerminal(args ...string) *screen {
	s := &screen{T: d.T, shell: d.command("sh", args...), output: make(chan string, 1024)}
	var err error
	if s.pty, err = pty.StartWithAttrs(s.shell, nil, &syscall.SysProcAttr{Setsid: true, Setctty: true}); err != nil {
		d.Fatal(err)
	}
	d.Cleanup(func() { s.pty.Close(); _ = s.shell.Wait() })
	go func() {
		defer close(s.output)
		for buffer := make([]byte, 4096); ; {
			n, err := s.pty.Read(buffer)
			if s.output <- string(buffer[:n]); err != nil {
				return
			}
		}
	}()
	return s
}

// expect waits for each text in turn.
func (s *screen) expect(texts ...string) *screen {
	s.Helper()
	for _, text := range texts {
		for !strings.Contains(s.unread, text) {
			select {
			case more, open := <-s.output:
				if s.unread += more; !open {
					s.Fatalf("the shell ended with no %q in:\n%s", text, s.unread)
				}
			case <-time.After(time.Minute):
				s.Fatalf("no %q in:\n%s", text, s.unread)
			}
		}
		_, s.unread, _ = strings.Cut(s.unread, text)
	}
	return s
}

func (s *screen) press(keys string) *screen {
	_, _ = s.pty.WriteString(keys)
	return s
}

func TestSandboxRetryInATerminal(t *testing.T) {
	d := newDesk(t)
	s := d.inTerminal("-c", retrying+`sh -c 'echo hi > ../outside'; echo "status $?"`)
	s.expect("Read-only file system", "echo hi > ../outside", "command failed; retry without sandbox?", "NO sandbox", "Allow?")
	if got := d.read("outside"); got != "missing" {
		t.Fatalf("before the approval, the file has %q", got)
	}
	if s.press("y\n").expect("status 0"); d.read("outside") != "hi\n" {
		t.Errorf("the file has %q", d.read("outside"))
	}
}

func TestSandboxRetryForTheNetwork(t *testing.T) {
	newDesk(t).inTerminal("-c", retrying+`sh -c 'echo Network is unreachable >&2; exit 1'`).expect("retry without sandbox?", "Allow?").press("n\n")
}

func TestSandboxHasNoControllingTerminal(t *testing.T) {
	newDesk(t).inTerminal("-c", `wasmapprove run -- sh -c 'echo y > /dev/tty'`).expect("No such device")
}

func TestSandboxRetryRefused(t *testing.T) {
	for keys, status := range map[string]string{"n\n": "5", "\n": "5", "\x04": "5", "q\n": "130"} {
		d := newDesk(t)
		s := d.inTerminal("-c", "yes | "+retrying+`sh -c 'touch ../outside || exit 5'; echo "status $?."`)
		if s.expect("Allow?").press(keys).expect("status " + status + "."); d.read("outside") != "missing" {
			t.Errorf("%q let it run", keys)
		}
	}
}

func TestSandboxRetryIgnoresWhatWasTypedForTheCommand(t *testing.T) {
	d := newDesk(t)
	s := d.inTerminal("-c", retrying+`sh -c 'echo ready; read line; touch ../outside'; echo "status $?."`)
	s.expect("ready").press("y\ny\n").expect("Allow?").press("n\n").expect("status ")
	if d.read("outside") != "missing" {
		t.Error("a line that was typed before the prompt answered it")
	}
}

func TestSandboxRetryGetsTheWholeInput(t *testing.T) {
	for _, script := range []string{"cat data | " + retrying + "tee ../outside", retrying + "tee ../outside < data"} {
		d := newDesk(t)
		data := strings.Repeat("y\n", 300_000)
		d.write("project/data", data)
		d.inTerminal("-c", script+` > /dev/null; echo "status $?"`).expect("Allow?").press("y\n").expect("status 0")
		if got := d.read("outside"); got != data {
			t.Errorf("%s: wrote %d bytes of %d", script, len(got), len(data))
		}
	}
}

func TestSandboxOneApprovalCoversTheRetryOnlyIfItSaysSo(t *testing.T) {
	d := newDesk(t)
	d.inTerminal("-c", `wasmapprove run -- touch ../outside; wasmapprove run --approval-policy untrusted -- touch ../outside; echo "status $?"`).
		expect("ask with --escalate", "again with NO sandbox if that stops it", "Allow?").press("y\n").expect("running it again", "status 0")
}

func TestSandboxSessionAndAlways(t *testing.T) {
	d := newDesk(t)
	const twice = `for i in 1 2; do wasmapprove run --escalate -- touch ../outside; echo "run $i: $?"; done`
	d.inTerminal("-c", twice).expect("Allow?").press("s\n").expect("run 1: 0", "run 2: 0")
	d.inTerminal("-c", twice).expect("Allow?").press("a\n").expect("run 1: 0", "run 2: 0") // another terminal is asked
	if got, want := d.read("config/wasmapprove/rules/default.rules"), `prefix_rule(pattern=["touch", "../outside"], decision="allow")`+"\n"; got != want {
		t.Errorf("saved %q", got)
	}
	if got := d.sh("rm ../outside && wasmapprove run -- touch ../outside"); got.status != 0 {
		t.Errorf("with the saved rule, got %+v", got)
	}
}

func TestSandboxPromptShowsText(t *testing.T) {
	d := newDesk(t)
	d.env = append(d.env, "WORD=a\x1b[2K\rb\u202e")
	d.inTerminal("-c", `wasmapprove run --escalate -- echo "$WORD"`).expect(`echo 'a\x1b[2K\rb\u202e'`, "Allow?").press("n\n").expect("rejected by user")
}

func TestSandboxKeyboard(t *testing.T) {
	for _, sandbox := range []string{"workspace-write", "external"} {
		d := newDesk(t)
		d.write("project/job", `test -t 0 -a -t 1 -a -t 2 || exit
			n=0; trap 'n=$((n+1))' INT
			echo ready; read line; echo "read $line"
			until [ $n != 0 ]; do sleep 0.01; done; sleep 0.2; echo "interrupts: $n"`)
		s := d.inTerminal("-i").press("wasmapprove run --sandbox " + sandbox + " -- sh job\n")
		// On a busy machine, the job's read may take one more byte before it stops: the space.
		s.expect("ready").press("\x1a").expect("Stopped").press(` echo "$((6*7))."; fg` + "\n").expect("42.")
		s.press("word\n").expect("read word").press("\x03").expect("interrupts: 1").press("exit\n")
	}
}
