package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/diff"
	"github.com/wasmapprove/wasmapprove/internal/oneshot"
	"github.com/wasmapprove/wasmapprove/policy"
)

type diffCommand struct {
	format           string
	asJSON, exitCode bool
}

func newDiff() *cobra.Command {
	var c diffCommand
	formats := []string{"text", "markdown", "json"}
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what a change of policy loosens and tightens",
		Long: `Show what becomes looser and what stricter if NEW takes the place of OLD. Each is
a bundle or a source: a rules file, a directory, std or std:NAME.

A change to prefix and network rules comes with commands that both modules were
asked about. Changed conditions, exemptions and hooks are listed, without proof.`,
		Example: "  wasmapprove diff --exit-code --format markdown published.wasm policy.wasm",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains(formats, c.format) {
				return usagef("--format is text, markdown or json, not %q", c.format)
			}
			return c.run(cmd, args[0], args[1])
		},
	}
	cmd.Flags().StringVar(&c.format, "format", "text", "print as `FORMAT`: text, markdown or json")
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "the same as --format json")
	cmd.Flags().BoolVar(&c.exitCode, "exit-code", false, "exit 1 if anything is looser, or may be")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	completeFlag(cmd, "format", formats...)
	return cmd
}

func (c *diffCommand) run(cmd *cobra.Command, oldName, newName string) error {
	oneshot.Tune()
	var old *policy.Policy
	var oldErr error
	var loading sync.WaitGroup
	loading.Go(func() { old, oldErr = loadOperand(cmd.Context(), oldName) })
	next, err := loadOperand(cmd.Context(), newName)
	loading.Wait()
	if err := errors.Join(oldErr, err); err != nil {
		return err
	}
	report, err := diff.Compare(old, next)
	switch out := cmd.OutOrStdout(); {
	case err != nil:
	case c.asJSON || c.format == "json":
		err = printJSON(out, report)
	case c.format == "markdown":
		err = printDiffMarkdown(out, report)
	default:
		err = printDiff(out, report)
	}
	if err == nil && c.exitCode && report.Loosens() {
		return exitFailure
	}
	return err
}

// loadOperand returns the policy of one bundle or source, with no other layer.
func loadOperand(ctx context.Context, name string) (_ *policy.Policy, err error) {
	var b *bundle.Bundle
	loader := (&policyFlags{oneShot: true}).loader()
	if isBundle(name) {
		b, err = openWhole(name)
	} else {
		b, err = loader.Load(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	return policy.New(policy.Options{Engine: loader.Engine()}, policy.Layer{Name: name, Bundle: b})
}

// isBundle goes by the name too, so that an empty download is not an empty policy.
func isBundle(name string) bool {
	if filepath.Ext(name) == ".wasm" {
		return true
	}
	if info, err := os.Stat(name); compile.IsBuiltin(name) || err != nil || !info.Mode().IsRegular() {
		return false // a pipe can be read only once
	}
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	var magic [4]byte
	_, err = io.ReadFull(f, magic[:])
	return err == nil && string(magic[:]) == "\x00asm"
}
