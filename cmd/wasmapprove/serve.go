package main

import (
	"cmp"
	"context"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/appserver"
	"github.com/wasmapprove/wasmapprove/internal/policycache"
	"github.com/wasmapprove/wasmapprove/policy"
)

type serveCommand struct {
	decideFlags
	backlog backlog

	// Threads share their layers. Those with a managed one have an engine apart.
	policies, managed policycache.Cache[layerKey]
}

type layerKey struct {
	name   string
	level  policy.Level
	digest bundle.Digest
}

func newServe() *cobra.Command {
	var c serveCommand
	cmd := &cobra.Command{
		Use:   "serve [flags]",
		Short: "Offer the whole approval flow as JSON-RPC on standard input and output",
		Long: `Offer the whole approval flow as JSON-RPC, one message a line, on standard
input and output. The client submits actions and carries them out itself. It is
asked for approval with the requests of Codex's App Server v2. See docs/serve.md.`,
		Example: `  echo '{"id":1,"method":"action/approve","params":{"action":{"kind":"exec_command","command":["ls"]}}}' | wasmapprove serve`,
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	c.register(cmd)
	return cmd
}

func (c *serveCommand) run(cmd *cobra.Command, _ []string) error {
	longRun()
	signal.Ignore(syscall.SIGPIPE) // sessions end in order, even if the client has gone
	c.backlog.client = cmd.OutOrStdout()
	return appserver.Serve(cmd.Context(), cmd.InOrStdin(), &c.backlog, appserver.Config{Version: version(), Open: c.open})
}

// open loads the layers anew for each thread, so that it has the rules of its
// own project, and the amendments of earlier threads.
func (c *serveCommand) open(ctx context.Context, dir string) (*appserver.Setting, error) {
	flags := c.decideFlags
	flags.cwd = cmp.Or(dir, flags.cwd)
	var release func()
	flags.newPolicy = func(options policy.Options, layers ...policy.Layer) (p *policy.Policy, err error) {
		p, release, err = c.share(options, layers)
		return p, err
	}
	s, err := flags.setting(ctx)
	if err != nil {
		return nil, err
	}
	s.journal.Source, s.backlog = "serve", &c.backlog
	return &appserver.Setting{Context: s.context, Cwd: s.cwd, Session: s.sessionConfig, Close: func() {
		s.closeJournals()
		release()
	}}, nil
}

// share returns the policy that all threads with these layers use.
func (c *serveCommand) share(options policy.Options, layers []policy.Layer) (p *policy.Policy, release func(), err error) {
	cache, keys := &c.policies, make([]layerKey, len(layers))
	for i, l := range layers {
		if keys[i] = (layerKey{l.Name, l.Level, l.Bundle.Digest}); l.Level == policy.Managed {
			cache = &c.managed
		}
	}
	for _, spent := range cache.Sweep() {
		_ = spent.Close() // it only frees memory
	}
	cache.Engine = options.Engine // only the first thread's is used
	shared, err := cache.Get(keys, func(i int) (policy.Layer, error) { return layers[i], nil })
	if err != nil {
		return nil, nil, err
	}
	return shared.Policy, shared.Hold(), nil
}
