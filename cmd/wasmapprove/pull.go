package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/config"
	"github.com/wasmapprove/wasmapprove/internal/pull"
	"github.com/wasmapprove/wasmapprove/internal/sources"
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

// staleAfter is how long a layer with a URL may go unchecked before doctor warns.
const staleAfter = 7 * 24 * time.Hour

// printSigned says how old the bundle of a signed layer is, and how its pulls went.
func (d *doctor) printSigned(l *config.Layer) {
	if info, err := os.Stat(l.BundlePath()); err == nil {
		if b, err := (sources.Loader{}).Open(l.BundlePath()); err == nil {
			d.line(term.Plain, "bundle", release(b)+", installed "+timeSince(info.ModTime()))
		}
	}
	status := targetOf(l).Status()
	if !status.Checked.IsZero() {
		d.line(term.Plain, "pulled", "last known to be the newest "+timeSince(status.Checked))
	}
	switch {
	case status.Error != "":
		d.problem("the last pull failed " + timeSince(status.Failed) + ": " + status.Error)
	case l.URL != nil && time.Since(status.Checked) > staleAfter:
		d.warn("nothing has run `wasmapprove pull` in the last week")
	}
	if set, err := sources.Read(l.Ignored...); err == nil {
		for _, path := range set.Paths() {
			d.warn(path + " is not loaded, since the layer names signers")
		}
	}
	if l.Level == policy.Managed && config.UserWritable(*l.AllowedSigners) {
		d.warn(*l.AllowedSigners + " can be changed without being an administrator")
	}
}

func timeSince(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return "just now"
	case age < 2*time.Hour:
		return count(int(age.Minutes()), "minute") + " ago"
	case age < 48*time.Hour:
		return count(int(age.Hours()), "hour") + " ago"
	default:
		return count(int(age.Hours()/24), "day") + " ago"
	}
}
