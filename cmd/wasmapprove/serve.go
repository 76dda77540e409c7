package main

import (
	"cmp"
	"context"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/internal/appserver"
)

type serveCommand struct {
	decideFlags
	backlog backlog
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
	debug.SetGCPercent(400)        // as for a batch, little is live
	signal.Ignore(syscall.SIGPIPE) // sessions end in order, even if the client has gone
	c.backlog.client = cmd.OutOrStdout()
	return appserver.Serve(cmd.Context(), cmd.InOrStdin(), &c.backlog, appserver.Config{Version: version(), Open: c.open})
}

// open loads the layers anew for each thread, so that it has the rules of its
// own project, and the amendments of earlier threads.
func (c *serveCommand) open(ctx context.Context, dir string) (*appserver.Setting, error) {
	flags := c.decideFlags
	flags.cwd = cmp.Or(dir, flags.cwd)
	s, err := flags.setting(ctx)
	if err != nil {
		return nil, err
	}
	s.journal.Source, s.backlog = "serve", &c.backlog
	return &appserver.Setting{Context: s.context, Cwd: s.cwd, Session: s.sessionConfig, Close: s.close}, nil
}
