package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/config"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

func newTrust() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "trust [DIR]",
		Short: "Put a project's rules in force, as they are now",
		Long: `Put the rules in a project's .wasmapprove in force, as they are now.

Read them first: they can allow commands, and exempt built-in rules. If they
change, those that you trusted stay in force until you run this again.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, _, err := workspace.Find(filepath.Join(args...))
			if err != nil {
				return err
			}
			if _, err := os.Stat(dir); err != nil && !revoke {
				return err // or a slip of the finger would trust the project around it
			}
			root := config.ProjectRoot(systemDirs(), dir)
			if root == "" {
				return fmt.Errorf("there is no %s in %s or above it", config.ProjectDir, dir)
			}
			out := term.NewPrinter(cmd.OutOrStdout())
			if revoke || !workspace.Has(filepath.Join(root, config.ProjectDir)) {
				return distrust(root, out)
			}
			return trust(cmd, root, out)
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "take the project's rules out of force")
	return cmd
}

func distrust(root string, out *term.Printer) error {
	if err := config.Distrust(systemDirs(), root); err != nil {
		return err
	}
	out.Printf("No rules of %s are in force.\n", root)
	return out.Flush()
}

func trust(cmd *cobra.Command, root string, out *term.Printer) error {
	digest, rules, err := config.Trust(cmd.Context(), systemDirs(), root, new(policyFlags).loader())
	if err != nil {
		return err
	}
	out.Printf("Trusted %s: %s, digest %.12s.\n", filepath.Join(root, config.ProjectDir), count(len(rules), "rule"), digest)
	const maxListed = 20
	loosening := 0
	for _, r := range rules {
		if what := loosens(&r); what != "" {
			if loosening++; loosening <= maxListed {
				out.Printf("  %s %s\n", term.Dim.Of(r.Source()), what)
			}
		}
	}
	if loosening > maxListed {
		out.Printf("  and %d more that loosen the policy\n", loosening-maxListed)
	}
	return out.Flush()
}

// loosens says how r goes beyond allowing or restricting, if it does.
func loosens(r *abi.Rule) string {
	switch {
	case r.Kind == abi.Exemption:
		return "exempts " + r.ID
	case r.Kind == abi.Hook && !r.Decision.Restricts() && r.Event != abi.PreToolUse:
		return "may answer prompts, as the hook " + r.ID
	case r.Decision == abi.Allow && r.BypassSandbox:
		return "allows a command to leave the sandbox"
	}
	return ""
}
