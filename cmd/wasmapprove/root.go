package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// newRoot returns the tree of commands, ready to run args.
func newRoot(args []string) *cobra.Command {
	var showVersion bool
	root := &cobra.Command{
		Use:   "wasmapprove",
		Short: "One approval policy for every coding agent",
		Example: `  wasmapprove check 'git status && git push --force'
  wasmapprove install claude
  wasmapprove build -o policy.wasm std team.rules`,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !showVersion {
				return cmd.Help()
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "wasmapprove %s (%s %s/%s)\n",
				version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
	root.Flags().BoolVarP(&showVersion, "version", "v", false, "print the version")
	if cmd := newUrgent(args); cmd != nil {
		root.AddCommand(cmd)
		root.CompletionOptions.DisableDefaultCmd = true
	} else {
		addCommands(root)
	}
	root.SetArgs(args)
	root.InitDefaultCompletionCmd(args...)
	markFailures(root)
	return root
}

// newUrgent returns the command that args name, if it is one that agents wait
// for. Those do without the time it takes to declare all the others' flags.
func newUrgent(args []string) *cobra.Command {
	if len(args) == 0 {
		return nil
	}
	switch args[0] {
	case "check":
		return newCheck()
	case "execpolicy":
		return newExecpolicy()
	case "hook":
		return newHook()
	}
	return nil
}

func addCommands(root *cobra.Command) {
	addGroup(root, "Decide:",
		newCheck(),
		newExecpolicy(),
		newRun(),
		newServe(),
	)
	addGroup(root, "Guard an agent:",
		newInstall(),
		newUninstall(),
		newDoctor(),
		newApprove(),
		newTrust(),
		newImport(),
		newHook(),
	)
	addGroup(root, "The journal:",
		newLog(),
		newReplay(),
		newSuggest(),
	)
	addGroup(root, "Rules and bundles:",
		newBuild(),
		newTest(),
		newInspect(),
		newDiff(),
		newSign(),
		newVerify(),
		newPull(),
	)
}

// addGroup adds commands to root, under a title in its help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// version returns the version that the Go toolchain stamped on this build.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
