//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// binVariable has the directory of the program under test, within the namespaces.
const binVariable = "WASMAPPROVE_E2E_BIN"

func TestMain(m *testing.M) {
	if os.Getenv(binVariable) != "" {
		os.Exit(m.Run())
	}
	if err := isolate(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// isolate builds the program, and runs this test binary again where it can write
// only to a scratch directory. Claude Code refuses its bypass mode to root.
func isolate() error {
	scratch, err := os.MkdirTemp("", "e2e")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	bin := filepath.Join(scratch, "bin")
	if out, err := exec.Command("go", "build", "-o", bin+"/", "../cmd/wasmapprove").CombinedOutput(); err != nil {
		return fmt.Errorf("build: %w\n%s", err, out)
	}
	// Without its log of the files that were read, go test caches no result.
	args := slices.DeleteFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile") })
	cmd := exec.Command("bwrap", append([]string{
		"--unshare-user", "--uid", "1000", "--unshare-net", "--unshare-pid", "--die-with-parent",
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", scratch, scratch,
		"--setenv", binVariable, bin, "--setenv", "TMPDIR", scratch, "--",
	}, args...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}
