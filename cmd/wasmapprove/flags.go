package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/config"
	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
	"github.com/wasmapprove/wasmapprove/internal/xdg"
	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/policy"
)

// policyFlags say which rules are in force.
type policyFlags struct {
	rules, bundles []string

	// oneShot is set by a command that decides once and exits.
	oneShot bool

	// newPolicy, if set, takes the place of [policy.New].
	newPolicy func(policy.Options, ...policy.Layer) (*policy.Policy, error)
}

func (f *policyFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.rules, "rules", "r", nil, "use the rules of `SOURCE`: a file, a directory, std or std:NAME (repeatable)")
	cmd.Flags().StringArrayVar(&f.bundles, "bundle", nil, "use the bundle in `FILE` (repeatable)")
	_ = cmd.MarkFlagFilename("bundle", "wasm")
}

// given reports whether the flags replace the user's and the project's layers.
func (f *policyFlags) given() bool { return len(f.rules)+len(f.bundles) > 0 }

func (f *policyFlags) loader() sources.Loader {
	l := sources.Loader{OneShot: f.oneShot}
	if dir := xdg.Cache(); dir != "" {
		l.Cache, l.Native = filepath.Join(dir, "rules"), filepath.Join(dir, "native")
	}
	return l
}

// systemDirs is a variable only so that tests can have a managed layer.
var systemDirs = config.SystemDirs

// load returns the policy that c puts in force. Every command gets its policy
// here, so none of them goes without the managed layer.
func (f *policyFlags) load(ctx context.Context, c *config.Config) (*policy.Policy, error) {
	given, err := f.layers(ctx, sources.Read)
	if err != nil {
		return nil, err
	}
	layers, engine, err := c.Load(ctx, f.loader(), given)
	if err != nil {
		return nil, err
	}
	options := policy.Options{Engine: engine}
	if f.newPolicy != nil {
		return f.newPolicy(options, layers...)
	}
	return policy.New(options, layers...)
}

// config reads the config for the project whose root is given, or for none if
// that is empty. Under the flags, the user's settings still hold.
func (f *policyFlags) config(root string) (*config.Config, error) {
	if f.given() {
		root = ""
	}
	return config.Read(systemDirs(), root)
}

// layers returns the layers that the flags name: one for all the sources, which
// it gets from read, and one for each bundle.
func (f *policyFlags) layers(ctx context.Context, read func(...string) (*sources.Set, error)) ([]policy.Layer, error) {
	var layers []policy.Layer
	loader := f.loader()
	if len(f.rules) > 0 {
		set, err := read(f.rules...)
		if err != nil {
			return nil, err
		}
		b, err := loader.Bundle(ctx, set)
		if err != nil {
			return nil, err
		}
		layers = append(layers, policy.Layer{Name: "--rules", Level: policy.User, Bundle: b})
	}
	for _, path := range f.bundles {
		b, err := loader.Open(path)
		if err != nil {
			return nil, err
		}
		layers = append(layers, policy.Layer{Name: path, Level: policy.User, Bundle: b})
	}
	return layers, nil
}

// decideFlags are the flags of every command that decides.
type decideFlags struct {
	policyFlags
	cwd     string
	context approval.Context
}

func (f *decideFlags) register(cmd *cobra.Command) { f.registerWith(cmd, approval.DefaultContext()) }

func (f *decideFlags) registerWith(cmd *cobra.Command, defaults approval.Context) {
	f.policyFlags.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.cwd, "cwd", "", "decide as if in `DIR`, which need not exist")
	flags.TextVar(&f.context.Mode, "approval-policy", defaults.Mode,
		"when to ask: `MODE` is on-request, untrusted, never or granular:SWITCH,...")
	flags.TextVar(&f.context.Sandbox, "sandbox", defaults.Sandbox,
		"the sandbox's `KIND`: workspace-write, read-only, danger-full-access or external")
	_ = cmd.MarkFlagDirname("cwd")
	completeFlag(cmd, "approval-policy", "on-request", "untrusted", "never", "granular:")
	completeFlag(cmd, "sandbox", "workspace-write", "read-only", "danger-full-access", "external")
}

func completeFlag(cmd *cobra.Command, name string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// A setting is all that a decision needs besides the action. Its links are
// followed by [workspace.Resolve].
type setting struct {
	config  *config.Config
	policy  *policy.Policy
	context approval.Context
	cwd     string

	journal   journal.Options // of the sessions to come
	backlog   *backlog        // or nil, to write each entry at once
	recorders []*recorder
}

// setting finds the workspace, loads its policy, and prints its notices.
func (f *decideFlags) setting(ctx context.Context) (*setting, error) {
	s, err := f.settingIn(ctx, f.cwd, f.context)
	if err != nil {
		return nil, err
	}
	for _, notice := range s.config.Notices() {
		fmt.Fprintf(os.Stderr, "wasmapprove: %s\n", term.Escape(notice))
	}
	return s, nil
}

// settingIn returns the setting of dir, with c filled in.
func (f *policyFlags) settingIn(ctx context.Context, dir string, c approval.Context) (*setting, error) {
	cwd, world, err := workspace.Find(dir)
	if err != nil {
		return nil, fmt.Errorf("working directory: %w", err)
	}
	s := &setting{context: c, cwd: cwd}
	s.context.Workspace, s.context.Home = world.Workspace, world.Home
	if s.config, err = f.config(world.Workspace); err != nil {
		return nil, err
	}
	s.context.Reviewer = s.config.Reviewer()
	if s.policy, err = f.load(ctx, s.config); err != nil {
		return nil, err
	}
	return s, nil
}
