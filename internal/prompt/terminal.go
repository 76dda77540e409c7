package prompt

import (
	"context"
	"fmt"
	"os"

	xterm "golang.org/x/term"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/agent/grant"
)

// A Terminal is the reviewer at this process's controlling terminal.
type Terminal struct {
	user  user
	in    *os.File
	modes *xterm.State // as they were before any command ran
}

// Open returns the controlling terminal, or an error if there is none. Answers
// for its session are kept in grants.
func Open(grants grant.Store) (*Terminal, error) {
	in, out, err := openTerminal()
	if err != nil {
		return nil, err
	}
	modes, err := xterm.GetState(int(in.Fd()))
	if err != nil {
		return nil, err
	}
	return &Terminal{user{in: in, out: out, memory: memory{grants, session()}}, in, modes}, nil
}

// Review shows r and waits for an answer. Before a retry, it undoes what the first attempt may
// have done to the terminal that would hide the prompt or the answer, and drops
// what was typed for that attempt.
func (t *Terminal) Review(ctx context.Context, r approval.Request) (approval.ReviewDecision, error) {
	if r.RetryReason != "" {
		_ = xterm.Restore(int(t.in.Fd()), t.modes)
		if err := discardInput(t.in); err != nil {
			return approval.ReviewDecision{}, fmt.Errorf("clearing the terminal's input: %w", err)
		}
		if os.Getenv("TERM") != "dumb" {
			// End an open sequence; then plain text, in ASCII, wrapped at the margin.
			_, _ = t.user.out.Write([]byte("\x1b\\\x1b[0m\x1b(B\x0f\x1b[?7h"))
		}
	}
	return t.user.Review(ctx, r)
}
