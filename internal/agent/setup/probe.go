package setup

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/wasmapprove/wasmapprove/internal/agent"
)

// probe runs a hook as its client would, on a call that it must block once it
// has loaded the policy.
func (m *Machine) probe(ctx context.Context, p Place, h *handler) (time.Duration, error) {
	argv := m.argv(h)
	program, err := exec.LookPath(argv[0])
	switch {
	case err != nil:
		return 0, fmt.Errorf("its program %s is not there: run `wasmapprove install %s`", argv[0], p.Client)
	case p.Scope == Project && argv[0] != programName && !sameFile(program, m.Program):
		return 0, fmt.Errorf("its program %s is the project's choice, so it was not tried", argv[0])
	}
	if runtime.GOOS != "windows" && !h.fields.Get("args").Exists() {
		argv = []string{"/bin/sh", "-c", h.command()}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	dir := cmp.Or(m.Workspace, m.Home, "/")
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &stdout, &stderr, time.Second
	payload, want := p.Client.Probe(agent.Event(h.event), dir)
	cmd.Stdin = bytes.NewReader(payload)
	start := time.Now()
	err = cmd.Run()
	if !bytes.Equal(stdout.Bytes(), want) {
		cause, _, _ := strings.Cut(stderr.String(), "\n")
		return 0, fmt.Errorf("it did not answer a probe as it should: %s", cmp.Or(cause, fmt.Sprintf("got %.200q, %v", &stdout, err)))
	}
	return time.Since(start), nil
}
