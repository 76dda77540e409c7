package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/agent/setup"
	"github.com/wasmapprove/wasmapprove/internal/config"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/policy"
)

func newDoctor() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show the layers in force, and try each installed hook",
		Long: `Show the layers in force here, and try each installed hook.

Each hook is run as its agent would run it, on a call that it must block. The
agent's settings are checked for whatever would keep it from firing, and Codex
is asked itself. The status is 1 if anything is wrong.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, err := thisMachine()
			if err != nil {
				return err
			}
			d := doctor{Printer: term.NewPrinter(cmd.OutOrStdout())}
			unattended := d.printPolicy(cmd.Context(), m.Workspace)
			for _, client := range agent.Clients() {
				d.printClient(client, m.Examine(cmd.Context(), client, unattended))
			}
			if err := d.Flush(); err != nil || !d.failed {
				return err
			}
			return exitFailure
		},
	}
}

// A doctor prints findings, and remembers whether any was a problem.
type doctor struct {
	*term.Printer
	failed bool
}

func (d *doctor) line(style term.Style, label, text string) {
	for line := range strings.Lines(text) {
		d.Printf("  %-10s %s\n", style.Of(label), strings.TrimSuffix(line, "\n"))
		label = ""
	}
}

func (d *doctor) problem(text string) {
	d.failed = true
	d.line(term.Red, "problem", text)
}

func (d *doctor) warn(text string) { d.line(term.Yellow, "warning", text) }

// printPolicy also returns the setting that the clients' blind spots depend on.
func (d *doctor) printPolicy(ctx context.Context, root string) (unattended bool) {
	d.Printf("%s\n", term.Bold.Of("Layers"))
	var flags policyFlags
	c, err := flags.config(root)
	if err != nil {
		d.problem(err.Error())
		return false
	}
	d.printLayer(&c.Managed, c.Managed.Dir)
	d.printLayer(&c.User, c.User.Dir)
	for _, p := range c.Projects {
		if p.Digest != "" {
			d.printLayer(&p.Layer, p.Root+", trusted as "+p.Digest[:12])
		}
	}
	if p, err := flags.load(ctx, c); err != nil {
		d.problem(err.Error())
	} else {
		d.printBundles(p)
	}
	d.printSettings(c)
	return c.Unattended()
}

func (d *doctor) printLayer(l *config.Layer, where string) {
	if len(l.Rules)+len(l.Bundles) == 0 {
		where += " (not there)"
	}
	d.line(term.Plain, l.Name(), where)
	if l.Signed() {
		d.printSigned(l)
	}
	if l.Level != policy.Managed {
		return
	}
	for _, path := range slices.Concat(l.Rules, l.Bundles) {
		if !compile.IsBuiltin(path) && config.UserWritable(path) {
			d.warn(path + " can be changed without being an administrator")
		}
	}
}

func (d *doctor) printBundles(p *policy.Policy) {
	defer p.Close()
	if len(p.Layers()) == 0 {
		d.warn("no rules are in force")
	}
	for _, l := range p.Layers() {
		d.Printf("  %-10s %s: %s, digest %.12s\n", term.Green.Of("in force"), l.Name, count(l.Bundle.Rules, "rule"), l.Bundle.Digest)
		if err := l.Bundle.CheckHooks(); err != nil {
			d.problem(err.Error())
		}
		if l.Name == "managed" {
			d.line(term.Dim, "note", "managed rules files are compiled at every call; a bundle in policy.wasm is faster")
		}
	}
}

func (d *doctor) printSettings(c *config.Config) {
	for _, notice := range c.Notices() {
		d.warn(notice)
	}
	switch logOnly, all := c.LogOnly(); {
	case all:
		d.warn("log-only mode: hooks enforce nothing")
	case logOnly:
		d.warn("log-only mode: hooks enforce only the managed layer")
	}
	switch g, _ := c.Guardian(); {
	case c.Reviewer() != approval.AutoReview:
	case g == nil:
		d.problem(`reviewer is "auto_review", and no config has a [guardian]`)
	default:
		d.line(term.Plain, "reviewer", "the Guardian, with the model "+g.Model)
	}
}

func (d *doctor) printClient(c agent.Client, r *setup.Report) {
	d.Printf("\n%s\n", term.Bold.Of(c.Title()))
	switch {
	case len(r.Hooks) > 0:
	case r.Present:
		d.warn("the hook is not installed: run `wasmapprove install " + string(c) + "`")
	default:
		d.line(term.Dim, "not found", "on this machine")
	}
	for _, h := range r.Hooks {
		where := string(h.Event) + " in " + h.Path
		if len(h.Problems) == 0 {
			d.line(term.Green, "ok", where+" blocked a probe in "+h.Took.Round(time.Millisecond).String())
		}
		for _, problem := range h.Problems {
			d.problem(where + ": " + problem)
		}
	}
	for _, problem := range r.Problems {
		d.problem(problem)
	}
	for _, spot := range r.BlindSpots {
		d.line(term.Dim, "blind spot", spot)
	}
}
