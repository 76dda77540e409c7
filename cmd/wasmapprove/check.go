package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/oneshot"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

type checkCommand struct {
	decideFlags
	json, batch, exitCode bool
}

func newCheck() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check [flags] (SCRIPT | -- ARGV... | --batch)",
		Short: "Decide a command and explain why",
		Long: `Decide a command and explain why. The command is never run.

SCRIPT is one argument, and means bash -lc SCRIPT. With --batch, each line of
standard input is {"action":...,"context":...} and gets one line of JSON.`,
		Example: `  wasmapprove check 'git status && git push origin main'
  wasmapprove check --rules team.rules --json -- git push --force
  wasmapprove check --bundle policy.wasm --batch < actions.jsonl`,
		Args:              c.checkArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              c.run,
	}
	c.register(cmd)
	cmd.Flags().BoolVar(&c.json, "json", false, "print the result as one line of JSON")
	cmd.Flags().BoolVar(&c.batch, "batch", false, "decide JSON Lines from standard input")
	cmd.Flags().BoolVar(&c.exitCode, "exit-code", false, "exit 3 if approval is needed, and 4 if forbidden")
	return cmd
}

func (c *checkCommand) checkArgs(cmd *cobra.Command, args []string) error {
	switch {
	case c.batch && len(args) > 0:
		return usagef("--batch reads standard input, and takes no command")
	case !c.batch && len(args) == 0:
		return usagef("nothing to check: give a script, a command after --, or --batch")
	case len(args) > 1 && cmd.ArgsLenAtDash() != 0:
		return usagef("a script is one argument: quote it, or put -- before a command's words")
	}
	return nil
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	if c.oneShot = !c.batch; c.oneShot {
		oneshot.Tune()
	}
	s, err := c.setting(cmd.Context())
	if err != nil {
		return err
	}
	var status exitCode
	switch {
	case c.batch:
		status, err = checkBatch(s, cmd.InOrStdin(), cmd.OutOrStdout())
	case cmd.ArgsLenAtDash() == 0:
		status, err = c.checkOne(s, args, cmd.OutOrStdout())
	default:
		status, err = c.checkOne(s, []string{"bash", "-lc", args[0]}, cmd.OutOrStdout())
	}
	if err != nil || !c.exitCode {
		return err
	}
	return status
}

func (c *checkCommand) checkOne(s *setting, argv []string, out io.Writer) (exitCode, error) {
	check := approval.Check{Action: abi.Action{Kind: abi.ExecCommand, Command: argv, Cwd: s.cwd}, Context: s.context}
	verdict, requirement, err := check.Decide(s.policy, workspace.Resolve)
	if err != nil {
		return exitFailure, err
	}
	if c.json {
		_, err = out.Write(append(check.AppendResult(nil, &verdict, &requirement), '\n'))
	} else {
		err = explain(out, &check, &verdict, &requirement)
	}
	return statusOf(requirement.Type), err
}

// statusOf returns the status that --exit-code gives a requirement.
func statusOf(t approval.RequirementType) exitCode {
	switch t {
	case approval.Skip:
		return exitOK
	case approval.NeedsApproval:
		return exitNeedsApproval
	}
	return exitForbidden
}
