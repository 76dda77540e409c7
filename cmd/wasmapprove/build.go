package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/atomicfile"
	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

type buildCommand struct {
	output  string
	options compile.Options
}

func newBuild() *cobra.Command {
	var c buildCommand
	cmd := &cobra.Command{
		Use:   "build [flags] -o FILE SOURCE...",
		Short: "Compile rules into a bundle",
		Long: `Compile rules into a bundle, and check their examples. A SOURCE is a rules file,
a directory of them, std or std:NAME. The same sources give the same bytes.`,
		Example: "  wasmapprove build -o policy.wasm std team.rules",
		Args:    needSources,
		RunE:    c.run,
	}
	cmd.Flags().StringVarP(&c.output, "output", "o", "", "write the bundle to `FILE`")
	cmd.Flags().StringVar(&c.options.Name, "name", "", "record `NAME` in the manifest")
	cmd.Flags().Uint64Var(&c.options.Version, "version", 0, "record `N` in the manifest; raise it with each release")
	return cmd
}

func needSources(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usagef("name at least one source: a rules file, a directory, std or std:NAME")
	}
	return nil
}

func (c *buildCommand) run(cmd *cobra.Command, args []string) error {
	if c.output == "" {
		return usagef("-o FILE is required")
	}
	set, err := sources.Read(args...)
	if err != nil {
		return err
	}
	result, err := set.Compile(cmd.Context(), c.options)
	if err != nil {
		return err
	}
	if set.Uses(c.output, result) {
		return fmt.Errorf("%s is one of the sources; choose another name for the bundle", c.output)
	}
	b, err := bundle.Open(result.Bundle)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(c.output, result.Bundle, 0o644); err != nil {
		return err
	}
	new(policyFlags).loader().Precompile(cmd.Context(), b)
	p := term.NewPrinter(cmd.ErrOrStderr()) // the bundle may be going to /dev/stdout
	p.Printf("%s: %s, %s, digest %s\n", c.output, count(result.Rules, "rule"), count(len(result.Bundle), "byte"), b.Digest)
	return p.Flush()
}
