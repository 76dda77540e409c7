package main

import (
	"bytes"
	"errors"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wasmapprove/wasmapprove/internal/config"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/script")

// TestMain puts the real main on PATH, as wasmapprove. Its managed layer is
// $WORK/etc, and never this machine's.
func TestMain(m *testing.M) {
	systemDirs = func() config.Dirs {
		dirs := config.SystemDirs()
		dirs.Managed = filepath.Join(filepath.Dir(dirs.Home), "etc")
		return dirs
	}
	testscript.Main(m, map[string]func(){"wasmapprove": main, "gosh": gosh})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "keygen": keygen},
		Setup: func(env *testscript.Env) error {
			examples, err := filepath.Abs("../../examples")
			env.Vars = append(append(env.Vars, homeIn(env.WorkDir)...), "EXAMPLES="+examples)
			return err
		},
	})
}

// homeIn returns the variables that keep all of a user's files within dir.
func homeIn(dir string) []string {
	return []string{
		"HOME=" + filepath.Join(dir, "home"),
		"XDG_CACHE_HOME=" + filepath.Join(dir, "cache"),
		"XDG_CONFIG_HOME=" + filepath.Join(dir, "config"),
		"XDG_STATE_HOME=" + filepath.Join(dir, "state"),
	}
}

// exits is the script command "exits STATUS PROGRAM ARG...".
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARG...")
	}
	status, err := exitStatus(ts.Exec(args[1], args[2:]...))
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func exitStatus(err error) (int, error) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// await is "await NETWORK ADDRESS": it waits for a server that the script started.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for range 600 {
		if conn, err := net.Dial(args[0], args[1]); err == nil {
			conn.Close()
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	ts.Fatalf("nothing listens at %s", args[1])
}

// expand is "expand FILE": it fills in the variables there.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}

// An outcome is what a program did.
type outcome struct {
	status         int
	stdout, stderr string
}

// runIn runs a program in dir, which is also where its home is.
func runIn(t *testing.T, dir, program string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(homeIn(dir), "PATH="+os.Getenv("PATH"), "GOCOVERDIR="+os.Getenv("GOCOVERDIR"))
	status, err := exitStatus(cmd.Run())
	if err != nil {
		t.Error(err)
	}
	return outcome{status, stdout.String(), stderr.String()}
}

func writeTestFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
