package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/sandbox"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/internal/xdg"
)

// attempts carries out what a session approves of one command.
type attempts struct {
	*setting
	command sandbox.Command
	input   *sandbox.Input // nil unless there may be a retry

	made int
	exit sandbox.Exit // of the last
}

func newAttempts(s *setting, argv []string) *attempts {
	withheld := []string{"PWD"}
	if g, _ := s.config.Guardian(); g != nil {
		withheld = append(withheld, g.APIKeyEnv)
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name != "" && slices.Contains(withheld, name)
	})
	dir := filepath.FromSlash(s.cwd)
	return &attempts{setting: s, command: sandbox.Command{Argv: argv, Dir: dir, Env: append(env, "PWD="+dir)}}
}

// try makes one attempt. The command has this process's own streams, unless a
// retry may follow: for that, its output is watched and its input kept.
func (a *attempts) try(ctx context.Context, at approval.Attempt) (approval.Result, error) {
	if at.Number > 1 {
		say("running it again with no sandbox")
	}
	c, p := a.command, a.profile(at)
	c.Stdin, c.Stdout, c.Stderr = os.Stdin, os.Stdout, os.Stderr
	if mode := a.context.Mode; p == nil || mode == approval.OnRequest || !mode.Allows(approval.AskSandbox) {
		err := a.run(ctx, &c, p)
		return approval.Result{ExitCode: a.exit.Code}, err
	}
	a.input = sandbox.NewInput(os.Stdin)
	watched := c.Watch(os.Stdout, os.Stderr)
	err := a.run(ctx, &c, p)
	output, lost := watched()
	if !p.Network && sandbox.Offline(output) {
		output += "\nthe sandbox has no network" // which a session takes for a denial
	}
	final := a.exit.Signal != 0 || !a.input.Repeatable()
	return approval.Result{ExitCode: a.exit.Code, Output: output, Final: final}, errors.Join(err, lost)
}

func (a *attempts) run(ctx context.Context, c *sandbox.Command, p *sandbox.Profile) (err error) {
	if a.input != nil {
		var done func()
		if c.Stdin, done, err = a.input.Open(); err != nil {
			return err
		}
		defer done()
	}
	if a.exit, err = c.Run(ctx, p); err != nil {
		return err
	}
	if a.made++; p != nil {
		a.hint()
	}
	return nil
}

// hint tells a person how to ask for more, in the mode that leaves that to them.
func (a *attempts) hint() {
	if a.exit.Code != 0 && a.exit.Signal == 0 && a.context.Mode == approval.OnRequest && term.IsTerminal(os.Stderr) {
		say(fmt.Sprintf("exit status %d in the %s sandbox; if that stopped it, ask with --escalate", a.exit.Code, a.context.Sandbox))
	}
}

// profile returns the sandbox of an attempt, or nil if it has none.
func (a *attempts) profile(at approval.Attempt) *sandbox.Profile {
	if at.Unsandboxed {
		return nil
	}
	var p sandbox.Profile
	if a.context.Sandbox == approval.WorkspaceWrite && a.context.Workspace != "" {
		p.Writable = append(p.Writable, a.context.Workspace)
	}
	if more := at.Permissions; more != nil {
		p.Network = more.Network != nil && more.Network.Enabled
		if more.FileSystem != nil {
			p.Writable = append(p.Writable, more.FileSystem.Write...)
		}
	}
	for _, root := range p.Writable {
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			for _, name := range approval.ProtectedDirs() {
				p.Protected = append(p.Protected, filepath.Join(root, name))
			}
		}
	}
	// Wherever they are, the files that later decisions rest on.
	dirs := a.config.Dirs
	elsewhere := []string{dirs.Managed, dirs.User, dirs.State, xdg.Cache()}
	for _, client := range agent.Clients() {
		elsewhere = append(elsewhere, client.MovedDir())
	}
	for _, dir := range elsewhere {
		if filepath.IsAbs(dir) {
			p.Protected = append(p.Protected, dir)
		}
	}
	return &p
}
