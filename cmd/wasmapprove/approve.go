package main

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/internal/agent/grant"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

func newApprove() *cobra.Command {
	return &cobra.Command{
		Use:   "approve CODE",
		Short: "Grant an action that an agent could not ask you about",
		Long: `Show the action that an agent was refused with CODE, and ask whether to grant it.

A grant is for that exact action, in that session and directory. It lasts 15
minutes if it is for once, and 12 hours if it is for the session. This command
needs a terminal, so that it is you who answers.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !term.IsTerminal(cmd.InOrStdin()) || !term.IsTerminal(cmd.OutOrStdout()) {
				return errors.New("approve needs a terminal: run it yourself, outside the agent")
			}
			return approve(grant.In(systemDirs().State), args[0], cmd.InOrStdin(), term.NewPrinter(cmd.OutOrStdout()))
		},
	}
}

func approve(grants grant.Store, code string, in io.Reader, out *term.Printer) error {
	r, err := grants.Find(code)
	if err != nil {
		return err
	}
	out.Printf("%s wants to use %s in %s %s\n\n", term.Bold.Of(r.Agent), term.Bold.Of(r.Tool), r.Dir, term.Dim.Of("(session "+r.Session+")"))
	for line := range strings.Lines(r.Action) { // all of it, and marked, so that it cannot pass for our words
		out.Printf("  | %s\n", term.Bold.Of(strings.TrimSuffix(line, "\n")))
	}
	for line := range strings.Lines(r.Reason) {
		out.Printf("\n%s", strings.TrimSuffix(line, "\n"))
	}
	out.Printf("\n\nGrant it? [o]nce, for the [s]ession, or [N]o: ")
	if err := out.Flush(); err != nil {
		return err
	}
	answer, _ := bufio.NewReader(in).ReadString('\n')
	scope := grant.Once
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "o", "once", "y", "yes":
	case "s", "session":
		scope = grant.Session
	default:
		return errors.New("not granted")
	}
	if err := grants.Grant(r, scope); err != nil {
		return err
	}
	out.Printf("%s Tell the agent to try again.\n", term.Green.Of("Granted."))
	return out.Flush()
}
