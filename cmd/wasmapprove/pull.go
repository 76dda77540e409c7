package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/config"
	"github.com/wasmapprove/wasmapprove/internal/pull"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/policy"
)

type pullCommand struct {
	layer, from string
	timeout     time.Duration
}

func newPull() *cobra.Command {
	var c pullCommand
	cmd := &cobra.Command{
		Use:   "pull",
		Short: "Fetch a layer's signed bundle, and put it in force",
		Long: `Fetch the bundle of each layer whose config.toml has a url, and put it in force.

It must be signed by one of the layer's allowed_signers, be newer than the one
here, and run. If anything fails, the last good bundle stays and the status is 1.`,
		Example: `  sudo wasmapprove pull
  sudo wasmapprove pull --from downloads/policy.wasm`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	cmd.Flags().StringVar(&c.layer, "layer", "", "pull only for `LAYER`: managed or user")
	cmd.Flags().StringVar(&c.from, "from", "", "take the bundle from `FILE`, with the same checks")
	cmd.Flags().DurationVar(&c.timeout, "timeout", time.Minute, "give up on a download after `DURATION`")
	completeFlag(cmd, "layer", "managed", "user")
	return cmd
}

func (c *pullCommand) run(cmd *cobra.Command, _ []string) error {
	conf, layers, err := c.layers()
	if err != nil {
		return err
	}
	p := term.NewPrinter(cmd.OutOrStdout())
	var errs []error
	for _, l := range layers {
		if err := c.pull(cmd.Context(), p, conf, l); err != nil {
			errs = append(errs, fmt.Errorf("%s layer: %w", l.Name(), err))
		}
	}
	return errors.Join(append(errs, p.Flush())...)
}

func (c *pullCommand) layers() (conf *config.Config, layers []*config.Layer, err error) {
	dirs := systemDirs()
	switch c.layer {
	case "managed":
		dirs.User = ""
	case "user":
		dirs.Managed = ""
	case "":
	default:
		return nil, nil, usagef("--layer is managed or user, not %q", c.layer)
	}
	if conf, err = config.Read(dirs, ""); err != nil {
		return nil, nil, err
	}
	for _, l := range []*config.Layer{&conf.Managed, &conf.User} {
		if l.URL != nil || c.from != "" && l.Signed() {
			layers = append(layers, l)
		}
	}
	switch {
	case len(layers) == 0:
		return nil, nil, errors.New("nothing to pull: a layer's config.toml needs allowed_signers, and a url unless you give --from")
	case len(layers) > 1 && c.from != "":
		return nil, nil, usagef("two layers name signers: choose one with --layer")
	}
	return conf, layers, nil
}

func (c *pullCommand) pull(ctx context.Context, p *term.Printer, conf *config.Config, l *config.Layer) error {
	source := pull.File(c.from)
	if c.from == "" {
		source = pull.HTTPS(http.DefaultTransport, *l.URL)
	}
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	r, err := targetOf(l).Pull(limited, source)
	switch {
	case err != nil && r.Bundle != nil:
		return fmt.Errorf("%w\n%s is in force", err, release(r.Bundle))
	case err != nil:
		return err
	case r.Changed:
		p.Printf("%s: %s is now in force, signed by %s\n", l.Name(), release(r.Bundle), r.Signer)
	default:
		p.Printf("%s: %s is up to date\n", l.Name(), release(r.Bundle))
	}
	if l.Level == policy.Managed {
		fillManagedCache(ctx, conf, r.Bundle)
	} else if r.Changed {
		new(policyFlags).loader().Precompile(ctx, r.Bundle)
	}
	return nil
}

// fillManagedCache compiles what users will run, since they can only read that cache.
func fillManagedCache(ctx context.Context, conf *config.Config, b *bundle.Bundle) {
	flags := policyFlags{oneShot: true}
	conf.ManagedLoader(flags.loader()).Precompile(ctx, b)
	for range 2 { // a rule module is compiled at its second load
		if p, err := flags.load(ctx, conf); err == nil {
			p.Close()
		}
	}
}

func targetOf(l *config.Layer) pull.Target {
	return pull.Target{Path: l.BundlePath(), Signers: *l.AllowedSigners, Receipt: l.ReceiptPath()}
}
