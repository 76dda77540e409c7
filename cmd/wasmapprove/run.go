package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/approval/guardian"
	"github.com/wasmapprove/wasmapprove/internal/agent/grant"
	"github.com/wasmapprove/wasmapprove/internal/oneshot"
	"github.com/wasmapprove/wasmapprove/internal/prompt"
	"github.com/wasmapprove/wasmapprove/internal/sandbox"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// exitAborted is the status of a program that its user interrupted.
const exitAborted exitCode = 130

type runCommand struct {
	decideFlags
	escalate, network bool
	justification     string
	writable          []string
}

func newRun() *cobra.Command {
	var c runCommand
	cmd := &cobra.Command{
		Use:   "run [flags] -- ARGV...",
		Short: "Approve a command, and run it in a sandbox",
		Long: `Approve a command, and run it in a sandbox made with bubblewrap.

Questions go to the controlling terminal; with none, the answer is no. If the
sandbox stops the command, the policies granular:sandbox_approval and untrusted
offer to run it again without one. Under on-request, ask with --escalate.

The exit status is the command's. One that did not run gives 3 (not approved),
4 (forbidden), 130 (aborted), 126 or 127 (no such program), or 1.`,
		Example: `  wasmapprove run -- make test
  wasmapprove run --escalate -- npm install
  wasmapprove run --approval-policy granular:rules,sandbox_approval -- make install`,
		RunE: c.run,
	}
	c.register(cmd)
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.Lookup("cwd").Usage = "run in `DIR`"
	flags.BoolVar(&c.escalate, "escalate", false, "ask to run with no sandbox")
	flags.StringVar(&c.justification, "justification", "", "tell the reviewer why, in `TEXT`")
	flags.StringArrayVar(&c.writable, "writable", nil, "let the sandbox write in `DIR` too (repeatable)")
	flags.BoolVar(&c.network, "network", false, "let the sandbox use the network")
	_ = cmd.MarkFlagDirname("writable")
	return cmd
}

func (c *runCommand) run(cmd *cobra.Command, argv []string) (err error) {
	if len(argv) == 0 {
		return usagef("nothing to run: give a command after --")
	}
	if c.context.Permissions, err = c.permissions(); err != nil {
		return err
	}
	oneshot.Tune()
	c.oneShot = true
	s, err := c.setting(cmd.Context())
	if err != nil {
		return err
	}
	s.journal.Source = "run"
	session := approval.NewSession(s.sessionConfig(rand.Text(), terminalUser(s), &guardian.Conversation{Notify: say}))
	turn := session.Begin("", s.context)
	a := newAttempts(s, argv)
	outcome, err := turn.Run(cmd.Context(), c.action(s, argv), a.try)
	turn.End()
	_ = errors.Join(session.Close(), s.close())

	if outcome.Warning != "" {
		say(outcome.Warning)
	}
	return conclude(a, &outcome, err)
}

// permissions returns what the flags add to the sandbox.
func (c *runCommand) permissions() (*abi.Permissions, error) {
	if !c.network && len(c.writable) == 0 {
		return nil, nil
	}
	p := &abi.Permissions{Network: &abi.NetworkPermissions{Enabled: c.network}, FileSystem: new(abi.FilePermissions)}
	for _, dir := range c.writable {
		path, err := filepath.Abs(dir)
		if _, missing := os.Stat(dir); err != nil || missing != nil {
			return nil, fmt.Errorf("--writable: %w", errors.Join(err, missing))
		}
		p.FileSystem.Write = append(p.FileSystem.Write, workspace.Resolve(path))
	}
	return p, nil
}

func (c *runCommand) action(s *setting, argv []string) abi.Action {
	a := abi.Action{
		Kind: abi.ExecCommand, Command: argv, Cwd: s.cwd, TTY: term.IsTerminal(os.Stdin),
		SandboxPermissions: abi.UseDefault, Justification: c.justification,
	}
	if c.escalate {
		a.SandboxPermissions = abi.RequireEscalated
	}
	return a
}

// terminalUser returns the person at the controlling terminal, or nil.
func terminalUser(s *setting) approval.Reviewer {
	terminal, err := prompt.Open(grant.In(s.config.Dirs.State))
	if err != nil {
		return nil
	}
	return terminal
}

// conclude says what needs saying about a run, and returns its status.
func conclude(a *attempts, o *approval.Outcome, err error) error {
	if start, ok := errors.AsType[*sandbox.StartError](err); ok {
		say(err.Error())
		return exitCode(start.Code())
	}
	switch {
	case err == nil:
		a.exit.Raise()
		return exitCode(a.exit.Code)
	case errors.Is(err, sandbox.ErrUnavailable):
		return fmt.Errorf("%w\nThe command was not run. Use --escalate to ask to run it unconfined, "+
			"or --sandbox external if something else confines it", err)
	case o.Status == approval.StatusApproved, o.Status == approval.StatusFailed:
		return err
	case o.Status == approval.StatusAborted:
		say("aborted")
		return exitAborted
	case o.Status == approval.StatusUnanswered && o.By == approval.ByUser:
		err = errors.New(strings.TrimSuffix("it needs approval, and there is no terminal to ask on: "+o.Requirement.Reason, ": "))
	}
	switch {
	case a.made > 0:
		say("not run again: " + err.Error())
		return exitCode(a.exit.Code)
	case o.Status == approval.StatusForbidden:
		say("forbidden: " + err.Error())
		return exitForbidden
	}
	say("denied: " + err.Error())
	return exitNeedsApproval
}

// say tells the user something, apart from the command's output.
func say(message string) { fmt.Fprintf(os.Stderr, "wasmapprove: %s\n", term.EscapeLines(message)) }
