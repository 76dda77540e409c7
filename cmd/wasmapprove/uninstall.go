package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/internal/term"
)

func newUninstall() *cobra.Command {
	var f placeFlags
	cmd := &cobra.Command{
		Use:       "uninstall AGENT",
		Short:     "Take the hook out of an agent's settings",
		ValidArgs: agentNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, place, err := f.place(args)
			if err != nil {
				return err
			}
			plan, err := m.Uninstall(place)
			if err != nil {
				return err
			}
			out := term.NewPrinter(cmd.OutOrStdout())
			switch err = f.carryOut(out, plan); {
			case err != nil, f.dryRun:
			case len(plan.Changes) == 0:
				out.Printf("The hook is not in %s.\n", place.Path)
			default:
				out.Printf("Removed the hook from %s.\n", place.Path)
				printNotes(out, plan)
			}
			for _, other := range m.Places(place.Client) {
				if other != place && m.Installed(other) {
					out.Printf("It is still in %s, of the %s scope.\n", other.Path, other.Scope)
				}
			}
			return errors.Join(err, out.Flush())
		},
	}
	f.register(cmd)
	return cmd
}
