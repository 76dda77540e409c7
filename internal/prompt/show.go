package prompt

import (
	"strings"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

// A command over either of these may not all be on the screen.
const (
	screenLines = 10
	screenBytes = 800
)

// show prints a request. The command is never shortened, and each of its lines
// has a margin, so that none can pass for a part of the prompt.
func show(out *term.Printer, r *approval.Request, offer []choice) {
	out.Printf("\n%s\n\n", term.Yellow.Of("wasmapprove: this command needs your approval"))
	command := shell.Join(r.Command())
	lines := strings.Split(command, "\n")
	for _, line := range lines {
		out.Printf("  %s %s\n", term.Dim.Of("|"), term.Bold.Of(line))
	}
	out.Printf("\n")
	field := func(name, value string) {
		if value != "" {
			out.Printf("  %-9s %s\n", term.Dim.Of(name), value)
		}
	}
	if len(lines) > screenLines || len(command) > screenBytes {
		out.Printf("  %-9s %d bytes: scroll up to read all of it\n", term.Dim.Of("length"), len(command))
	}
	field("in", r.Action.Cwd)
	field("retry", r.RetryReason)
	field("reason", r.Reason)
	field("caller", r.Action.Justification)
	field("runs", confinement(r))
	out.Printf("\n")
	for _, c := range offer {
		out.Printf("  %s  %-8s %s\n", term.Bold.Of(c.key), c.name, c.meaning)
	}
}

func confinement(r *approval.Request) string {
	sandboxed := "in the " + r.Context.Sandbox.String() + " sandbox"
	switch {
	case r.Unsandboxed && r.RetryReason != "":
		return "again from its start, with NO sandbox"
	case r.Unsandboxed:
		return "with NO sandbox"
	case r.CoversRetry:
		return sandboxed + ", and again with NO sandbox if that stops it"
	}
	return sandboxed
}
