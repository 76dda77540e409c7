// Package prompt asks the person at the controlling terminal about a command.
//
// It never uses the standard streams: they are the command's, and whoever
// writes to standard input is not thereby the user.
package prompt

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

// A user is an [approval.Reviewer] of commands, one at a time.
type user struct {
	// in and out are the terminal.
	in  io.Reader
	out io.Writer

	memory memory
}

// A choice is one answer on offer. Its key, or its whole name, picks it.
type choice struct {
	key, name, meaning string
	decision           approval.ReviewDecision
}

func choices(r *approval.Request) []choice {
	offer := []choice{
		{"y", "once", "run it this time", approval.ReviewDecision{Kind: approval.Approved}},
		{"s", "session", "and do not ask about it again in this terminal", approval.ReviewDecision{Kind: approval.ApprovedForSession}},
	}
	for _, d := range r.Decisions() {
		if d.Kind == approval.ApprovedWithPrefix {
			offer = append(offer, choice{"a", "always", "run all that starts with `" + shell.Join(d.Prefix) + "` unasked and with no sandbox", d})
		}
	}
	return append(offer,
		choice{"n", "deny", "do not run it", approval.ReviewDecision{}},
		choice{"q", "abort", "do not run it, and tell the caller to stop", approval.ReviewDecision{Kind: approval.Abort}})
}

// Review shows r and waits for a line. An empty one denies, and so does none.
func (u *user) Review(ctx context.Context, r approval.Request) (approval.ReviewDecision, error) {
	if u.memory.has(&r) {
		return approval.ReviewDecision{Kind: approval.ApprovedForSession}, nil
	}
	out, offer := term.NewPrinter(u.out), choices(&r)
	show(out, &r, offer)
	d, err := u.choose(ctx, out, offer)
	if d.Kind == approval.ApprovedForSession {
		if err := u.memory.add(&r); err != nil {
			out.Printf("The answer holds only this once: %v\n", err)
		}
	}
	_ = out.Flush()
	return d, err
}

func (u *user) choose(ctx context.Context, out *term.Printer, offer []choice) (approval.ReviewDecision, error) {
	var keys []string
	for _, c := range offer {
		keys = append(keys, strings.Replace(c.key, "n", "N", 1))
	}
	for {
		out.Printf("%s ", term.Bold.Of("Allow? ["+strings.Join(keys, "/")+"]"))
		if err := out.Flush(); err != nil {
			return approval.ReviewDecision{}, err
		}
		line, err := readLine(ctx, u.in)
		if err != nil {
			out.Printf("\n")
			return approval.ReviewDecision{}, fmt.Errorf("no answer from the terminal: %w", err)
		}
		switch line = strings.ToLower(strings.TrimSpace(line)); line {
		case "", "no":
			line = "deny"
		case "yes":
			line = "once"
		}
		if i := slices.IndexFunc(offer, func(c choice) bool { return line == c.key || line == c.name }); i >= 0 {
			return offer[i].decision, nil
		}
	}
}

// readLine takes no byte past the line's end: those are for the command.
func readLine(ctx context.Context, r io.Reader) (string, error) {
	var line []byte
	done := make(chan error, 1)
	go func() {
		for b := []byte{0}; ; line = append(line, b[0]) {
			if _, err := io.ReadFull(r, b); err != nil || b[0] == '\n' {
				done <- err
				return
			}
		}
	}()
	select {
	case err := <-done:
		return string(line), err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}
