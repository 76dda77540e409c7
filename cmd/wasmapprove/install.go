package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/agent/setup"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// placeFlags are the flags of the commands that change an agent's settings.
type placeFlags struct {
	scope  string
	dryRun bool
}

func (f *placeFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.scope, "scope", string(setup.User), "whose settings to change: `SCOPE` is user, project or managed")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the change, and do not make it")
	completeFlag(cmd, "scope", "user", "project", "managed")
}

// place returns the settings file that the command line names.
func (f *placeFlags) place(args []string) (*setup.Machine, setup.Place, error) {
	client, err := agentOf(args)
	if err != nil {
		return nil, setup.Place{}, usageError{err}
	}
	m, err := thisMachine()
	if err != nil {
		return nil, setup.Place{}, err
	}
	p, err := m.Place(client, setup.Scope(f.scope))
	if err != nil {
		return nil, p, usageError{err}
	}
	return m, p, nil
}

func thisMachine() (*setup.Machine, error) {
	_, world, err := workspace.Find("")
	if err != nil {
		return nil, fmt.Errorf("working directory: %w", err)
	}
	program, err := os.Executable()
	dirs := systemDirs()
	return &setup.Machine{
		Home: dirs.Home, Workspace: world.Workspace, Etc: filepath.Dir(dirs.Managed), State: dirs.State, Program: program,
	}, err
}

// carryOut applies a plan, or only shows it.
func (f *placeFlags) carryOut(out *term.Printer, plan *setup.Plan) error {
	if !f.dryRun {
		err := plan.Apply()
		if errors.Is(err, fs.ErrPermission) && setup.Scope(f.scope) == setup.Managed {
			return fmt.Errorf("%w\n  hint: the managed scope takes an administrator", err)
		}
		return err
	}
	for _, c := range plan.Changes {
		for line := range strings.Lines(string(diff.Diff(c.Path, c.Before, c.Path, c.After))) {
			style := map[byte]term.Style{'+': term.Green, '-': term.Red}[line[0]]
			out.Printf("%s\n", style.Of(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
		}
	}
	out.Printf("Nothing was changed: this is a dry run.\n")
	return nil
}

func printNotes(out *term.Printer, plan *setup.Plan) {
	for _, note := range plan.Notes {
		out.Printf("%s\n", note)
	}
}

type installCommand struct {
	placeFlags
	policy  policyFlags
	noTrust bool
}

func newInstall() *cobra.Command {
	var c installCommand
	cmd := &cobra.Command{
		Use:   "install AGENT",
		Short: "Set up the hook in codex, claude or gemini",
		Long: `Set up the hook in an agent's settings. AGENT is codex, claude or gemini.

The rest of the file stays as it is. For Codex, this also records in your
config.toml that you trust the hook, which Codex would otherwise skip.
With --rules or --bundle, the hook uses those in place of your own layers.`,
		Example: `  wasmapprove install claude
  wasmapprove install codex --scope project --dry-run`,
		ValidArgs: agentNames(),
		RunE:      c.run,
	}
	c.register(cmd)
	c.policy.register(cmd)
	cmd.Flags().BoolVar(&c.noTrust, "no-trust", false, "leave it to you to trust the hook when Codex starts")
	return cmd
}

func (c *installCommand) run(cmd *cobra.Command, args []string) error {
	m, place, err := c.place(args)
	if err != nil {
		return err
	}
	flags, err := c.hookFlags()
	if err != nil {
		return err
	}
	plan, err := m.Install(place, setup.Options{Flags: flags, NoTrust: c.noTrust})
	if err != nil {
		return err
	}
	out := term.NewPrinter(cmd.OutOrStdout())
	if err := c.carryOut(out, plan); err != nil || c.dryRun {
		return errors.Join(err, out.Flush())
	}
	if len(plan.Changes) == 0 {
		out.Printf("The hook is already in %s.\n", place.Path)
	} else {
		out.Printf("Installed the hook in %s. It guards new sessions of %s.\n", place.Path, place.Client.Title())
	}
	printNotes(out, plan)
	for _, problem := range m.Obstacles(place) {
		out.Printf("%s %s\n", term.Yellow.Of("It will not work yet:"), problem)
	}
	if err := c.warm(cmd.Context()); err != nil {
		out.Printf("%s\n", term.Yellow.Of("It will block every call until this is mended:"))
		for line := range strings.Lines(err.Error()) {
			out.Printf("  %s\n", strings.TrimSuffix(line, "\n"))
		}
	}
	out.Printf("Run %s to try it, and to see what it cannot guard.\n", term.Bold.Of("wasmapprove doctor"))
	return out.Flush()
}

// warm loads the policy, so that the first call finds it compiled.
func (c *installCommand) warm(ctx context.Context) error {
	s, err := c.policy.settingIn(ctx, "", approval.Context{})
	if err != nil {
		return err
	}
	for _, l := range s.policy.Layers() {
		c.policy.loader().Precompile(ctx, l.Bundle)
	}
	return s.policy.Close()
}

// hookFlags returns --rules and --bundle in a form that holds in any directory.
func (c *installCommand) hookFlags() (flags []string, _ error) {
	for i, name := range append(c.policy.rules, c.policy.bundles...) {
		flag := "--bundle"
		if i < len(c.policy.rules) {
			flag = "--rules"
		}
		if flag == "--bundle" || !compile.IsBuiltin(name) {
			if _, err := os.Stat(name); err != nil {
				return nil, err
			}
			name, _ = filepath.Abs(name) // the working directory is known by now
		}
		flags = append(flags, flag, name)
	}
	return flags, nil
}
