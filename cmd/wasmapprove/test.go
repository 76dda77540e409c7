package main

import (
	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

type testCommand struct {
	strict bool
}

func newTest() *cobra.Command {
	var c testCommand
	cmd := &cobra.Command{
		Use:   "test [flags] SOURCE...",
		Short: "Run the examples of rules, and lint them",
		Long: `Run every match and not_match example, and warn of rules that can never decide,
duplicates, allows that hand over a shell or an interpreter, and exemptions of
unknown ids. A failing example exits 1. A warning does so only with --strict.`,
		Example: "  wasmapprove test --strict std team.rules",
		Args:    needSources,
		RunE:    c.run,
	}
	cmd.Flags().BoolVar(&c.strict, "strict", false, "exit 1 if there is a warning")
	return cmd
}

func (c *testCommand) run(cmd *cobra.Command, args []string) error {
	set, err := sources.Read(args...)
	if err != nil {
		return err
	}
	result, err := set.Compile(cmd.Context(), compile.Options{Test: true})
	if err != nil {
		return err
	}
	p := term.NewPrinter(cmd.OutOrStdout())
	for _, f := range result.Findings {
		p.Printf("%s: %s: %s %s\n", term.Bold.Of(f.Pos), term.Yellow.Of("warning"), f.Msg, term.Dim.Of("("+f.Check+")"))
	}
	outcome, status := term.Green.Of("ok"), exitOK
	if c.strict && len(result.Findings) > 0 {
		outcome, status = term.Red.Of("failed"), exitFailure
	}
	p.Printf("%s: %s, %s passed, %s\n", outcome,
		count(result.Rules, "rule"), count(result.Examples, "example"), count(len(result.Findings), "warning"))
	if err := p.Flush(); err != nil {
		return err
	}
	return status
}
