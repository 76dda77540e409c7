//go:build sandbox

package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/approval"
)

func TestSandboxPassesSignals(t *testing.T) { testSignals(t, "workspace-write") }

func TestSandboxPassesStreams(t *testing.T) {
	d := newDesk(t)
	for _, run := range []string{"wasmapprove run -- ", retrying} {
		for script, want := range map[string]outcome{
			`printf 'a\0b' | ` + run + `sh -c 'cat; echo err >&2; exit 7'`:          {7, "a\x00b", "err\n"},
			run + `sh -c 'echo 1; echo 2 >&2; echo 3' 2>&1`:                         {0, "1\n2\n3\n", ""},
			run + `sh -c 'kill -9 $$'`:                                              {137, "", ""},
			run + `yes | head -n 1`:                                                 {0, "y\n", ""},
			run + `sh -c 'sleep 600 & echo left'`:                                   {0, "left\n", ""},
			run + `sh -c 'echo t > "$TMPDIR/t"; cat "$TMPDIR/t" > in; cat in; pwd'`: {0, "t\n" + d.project + "\n", ""},
		} {
			if got := d.sh(script); got != want {
				t.Errorf("%s: got %+v, want %+v", script, got, want)
			}
		}
	}
}

func TestSandboxOutputThatCannotBeWritten(t *testing.T) {
	d := newDesk(t)
	d.mustFail(retrying+"echo hi > /dev/full", "no space left")
	d.mustPass(retrying + `yes | true; test "$(ls -A)" = .git`)
}

func (d *desk) mustFail(script, want string) {
	d.Helper()
	if got := d.sh(script); got.status == 0 || !strings.Contains(got.stderr, want) {
		d.Errorf("%s: got %+v, want %q", script, got, want)
	}
}

func (d *desk) mustPass(script string) {
	d.Helper()
	if got := d.sh(script); got != (outcome{}) {
		d.Errorf("%s: got %+v", script, got)
	}
}

func TestSandboxProtectsDirectories(t *testing.T) {
	const readOnly = "Read-only file system"
	for _, name := range append(approval.ProtectedDirs(), ".git", ".wasmapprove", ".claude", ".codex", ".gemini") {
		d := newDesk(t)
		d.mustPass("rm -r .git")
		write := fmt.Sprintf(`wasmapprove run -- sh -c 'mkdir -p %s && touch %[1]s/new'`, name)
		d.mustFail(write, readOnly)
		d.mustPass(`test -z "$(ls -A)"`)
		d.write("project/"+name+"/old", "")
		d.mustFail(write, readOnly)
		d.mustFail("wasmapprove run -- mv "+name+" moved", "busy")
	}
	d := newDesk(t)
	d.mustFail("wasmapprove run --sandbox read-only -- touch new", readOnly)
	d.mustPass("wasmapprove run --writable .. -- touch ../new")
	d.mustFail("wasmapprove run --writable .. -- touch ../config/wasmapprove/new.rules", readOnly)
	d.mustFail("wasmapprove run --writable .. -- mv ../config ../moved", "busy")
	d.mustFail(`GEMINI_CLI_HOME="$PWD/g" wasmapprove run -- touch g/.gemini/settings.json`, readOnly)
	d.mustFail("mv .git .bare; echo 'gitdir: .bare' > .git; wasmapprove run -- touch .bare/config", readOnly)
	d.mustFail("ln -s elsewhere .claude; wasmapprove run -- true", "symbolic link")
}

func TestSandboxIsNotBlamedForABadProgram(t *testing.T) {
	d := newDesk(t)
	d.write("project/script", "#!/no/such/shell\n")
	if got := d.sh("chmod +x script; wasmapprove run -- ./script"); got.status != 126 || strings.Contains(got.stderr, "--escalate") {
		t.Errorf("got %+v", got)
	}
}

func TestSandboxAtTheLimitOfWords(t *testing.T) {
	d := newDesk(t)
	_, rest, _ := strings.Cut(d.sh("wasmapprove run -- true $(seq 9000)").stderr, "room for ")
	room, _, _ := strings.Cut(rest, ":")
	d.mustPass("test " + room + " -gt 8900 && wasmapprove run -- true $(seq 2 " + room + ")")
	d.mustFail("wasmapprove run -- true $(seq "+room+")", "bubblewrap's limit")
}

func TestSandboxOutlivesAnotherInTheSameWorkspace(t *testing.T) {
	d := newDesk(t)
	first, firstIn, _ := d.start("workspace-write", "echo ready; cat")
	second, secondIn, out := d.start("workspace-write", "echo ready; cat; mkdir -p .claude/hooks 2>&1")
	firstIn.Close()
	_ = first.Wait()
	d.mustPass("wasmapprove run -- true") // with no notice of an untrusted .wasmapprove
	secondIn.Close()
	if said, _ := io.ReadAll(out); second.Wait() == nil {
		t.Errorf("it could write: %q", said)
	}
	d.mustPass(`test "$(ls -A)" = .git`)

	killed, _, out := d.start("workspace-write", "echo ready; sleep 600")
	_ = killed.Process.Kill()
	_, _ = io.ReadAll(out) // it ends, since the command dies too
	_ = killed.Wait()
	d.mustPass(`wasmapprove run -- true; test "$(ls -A)" = .git`)
}

// TestSandboxDialHelper is the command of TestSandboxNetwork.
func TestSandboxDialHelper(*testing.T) {
	network, address, ok := strings.Cut(os.Getenv("DIAL"), " ")
	if !ok {
		return
	}
	if _, err := net.Dial(network, address); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func TestSandboxNetwork(t *testing.T) {
	d := newDesk(t)
	self, _ := os.Executable()
	for _, c := range [][3]string{{"tcp", "127.0.0.1:0", "connection refused"}, {"unix", filepath.Join(d.dir, "socket"), "not permitted"}} {
		listener, err := net.Listen(c[0], c[1])
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		dial := func(flag string) string {
			return fmt.Sprintf("DIAL='%s %s' wasmapprove run %s -- %s -test.run DialHelper > /dev/null", c[0], listener.Addr(), flag, self)
		}
		d.mustPass(dial("--network"))
		d.mustFail(dial(""), c[2])
	}
}

func TestSandboxThatFailsIsNoDenial(t *testing.T) {
	d := newDesk(t)
	const broken = "#!/bin/sh\necho 'bwrap: Creating new namespace failed: Operation not permitted' >&2; exit 1\n"
	d.write("bin/bwrap", broken)
	d.write("project/bin/bwrap", broken)
	d.mustPass("chmod +x bin/bwrap ../bin/bwrap")
	d.inTerminal("-c", `PATH="$PWD/../bin:$PATH" wasmapprove run --approval-policy untrusted -- touch made; echo "status $?"`).
		expect("Allow?").press("y\n").expect("no sandbox: bubblewrap could not start", "status 1")
	d.mustFail(`PATH="$PWD/bin:$PATH" wasmapprove run -- touch made`, "confined commands can write")
	d.mustPass("test ! -e made")
}
