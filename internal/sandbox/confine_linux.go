package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// The descriptors that bubblewrap is given, after the three streams.
const (
	statusFD = "3"
	filterFD = "4"
)

// privateTemp is in the sandbox's own /dev. /tmp is not replaced, since what a
// command wrote there would seem to be saved and then be gone.
const privateTemp = "/dev/shm"

// maxArguments is how many bubblewrap takes, its own and the command's together.
const maxArguments = 9000

func (c *Command) confine(ctx context.Context, p *Profile) (Exit, error) {
	exit, err := c.bubblewrap(ctx, p)
	switch {
	case errors.Is(err, errNotStarted) && c.canStart(ctx, p):
		return Exit{}, &StartError{c.Argv[0], errors.New("it cannot be executed in the sandbox")}
	case err != nil:
		return Exit{}, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return exit, nil
}

var errNotStarted = errors.New("bubblewrap could not start the command")

// canStart reports whether any program starts within p. Bubblewrap does not tell
// a sandbox that cannot be set up from, say, a script with no interpreter.
func (c *Command) canStart(ctx context.Context, p *Profile) bool {
	trial := Command{Argv: []string{"bwrap", "--version"}, Dir: c.Dir, Env: c.Env}
	_, err := trial.bubblewrap(ctx, p)
	return err == nil
}

func (c *Command) bubblewrap(ctx context.Context, p *Profile) (Exit, error) {
	m, err := planMounts(p)
	defer m.release()
	if err != nil {
		return Exit{}, err
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return Exit{}, errors.New("bubblewrap (bwrap) is not installed, or not on PATH")
	}
	if m.writable(bwrap) || m.writable(workspace.Resolve(bwrap)) {
		return Exit{}, fmt.Errorf("%s is in a place that confined commands can write", bwrap)
	}
	args := c.arguments(p, m)
	if over := len(args) - 1 - maxArguments; over > 0 {
		return Exit{}, fmt.Errorf("the command has %d words, and bubblewrap's limit leaves room for %d: split it", len(c.Argv), len(c.Argv)-over)
	}
	filter, err := filterFile(p.Network)
	if err != nil {
		return Exit{}, err
	}
	defer filter.Close()
	return supervise(c.process(ctx, bwrap, args), filter)
}

func (c *Command) arguments(p *Profile, m *mounts) []string {
	args := []string{
		"bwrap", "--unshare-user", "--unshare-all", "--cap-drop", "ALL", "--die-with-parent",
		"--new-session", // or the command could answer a prompt on the terminal
		"--json-status-fd", statusFD, "--seccomp", filterFD,
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
		"--setenv", "TMPDIR", privateTemp, "--chdir", c.Dir,
	}
	if p.Network {
		args = append(args, "--share-net")
	}
	return slices.Concat(args, m.args, []string{"--"}, c.Argv)
}

// supervise runs bubblewrap, which passes on no signal and dies of any. So it is
// kept out of the terminal's job, and signals go straight to the process group
// inside, whose id it reports.
func supervise(cmd *exec.Cmd, filter *os.File) (Exit, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer r.Close()
	cmd.ExtraFiles = []*os.File{w, filter}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	signals := listen(syscall.SIGWINCH, syscall.SIGTSTP, syscall.SIGCONT)
	defer signals.close()
	runtime.LockOSThread() // --die-with-parent goes by the thread that started it
	defer runtime.UnlockOSThread()
	err = cmd.Start()
	if w.Close(); err != nil {
		return Exit{}, err
	}
	status := bufio.NewScanner(r)
	group, _ := reported(status, "child-pid")
	exit, err := signals.relay(cmd, func(sig syscall.Signal) { forward(sig, group, cmd.Process) })
	if err != nil || !cmd.ProcessState.Exited() {
		return exit, err
	}
	// Only a command that started has an exit code.
	if _, started := reported(status, "exit-code"); !started {
		return Exit{}, errNotStarted
	}
	return exit, nil
}

// reported waits for the line of bubblewrap's status that has a key. Later versions
// may add other lines anywhere.
func reported(status *bufio.Scanner, key string) (n int, ok bool) {
	for status.Scan() {
		if value := gjson.GetBytes(status.Bytes(), key); value.Exists() {
			return int(value.Int()), true
		}
	}
	return 0, false
}

func forward(sig syscall.Signal, group int, bwrap *os.Process) {
	if sig == syscall.SIGTSTP {
		sig = syscall.SIGSTOP // the kernel drops the other for a group with no terminal
		defer func() { _ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) }()
	}
	if group <= 1 || syscall.Kill(-group, sig) != nil {
		_ = bwrap.Signal(sig) // it is still setting up
	}
}
