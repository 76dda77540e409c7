// Package guesttest makes inputs for the native tests of a hook.
package guesttest

import (
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/guest"
	"github.com/wasmapprove/wasmapprove/policy"
)

// Script returns what a hook is asked when a shell script needs approval. The
// script runs in the workspace /repo, for a user whose home is /home/user.
func Script(t testing.TB, script string) *guest.Input {
	t.Helper()
	p, err := policy.New(policy.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	action := abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", script}, Cwd: "/repo"}
	v, err := p.Evaluate(action, abi.World{Home: "/home/user", Workspace: action.Cwd})
	if err != nil {
		t.Fatal(err)
	}
	return &guest.Input{
		Event:     abi.PermissionRequest,
		RunID:     "call-1",
		ToolName:  abi.ShellTool,
		ToolInput: append(abi.AppendString([]byte(`{"command":`), script), '}'),
		Cwd:       action.Cwd,
		Facts:     v.Facts,
	}
}
