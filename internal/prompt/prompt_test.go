package prompt

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/agent/grant"
)

func request(argv ...string) approval.Request {
	return approval.Request{
		Action:  abi.Action{Kind: abi.ExecCommand, Command: argv, Cwd: "/repo"},
		Context: approval.DefaultContext(),
	}
}

func ask(t *testing.T, m memory, r approval.Request, typed string) (d approval.ReviewDecision, shown string) {
	t.Setenv("NO_COLOR", "1")
	var out strings.Builder
	d, _ = (&user{in: strings.NewReader(typed), out: &out, memory: m}).Review(t.Context(), r)
	return d, out.String()
}

func TestAnswers(t *testing.T) {
	r := request("git", "push")
	r.Prefix = []string{"git", "push"}
	for typed, want := range map[string]approval.DecisionKind{
		"y\n": approval.Approved, " YES\r\n": approval.Approved, "once\n": approval.Approved, "what\ny\n": approval.Approved,
		"s\n": approval.ApprovedForSession, "always\n": approval.ApprovedWithPrefix, "q\n": approval.Abort, "abort\n": approval.Abort,
		"n\n": approval.Denied, "\ny\n": approval.Denied, "": approval.Denied, "y": approval.Denied, "yy\n": approval.Denied,
	} {
		d, _ := ask(t, memory{}, r, typed)
		if d.Kind != want || want == approval.ApprovedWithPrefix && !slices.Equal(d.Prefix, r.Prefix) {
			t.Errorf("%q gave %+v, want %v", typed, d, want)
		}
	}
	if d, shown := ask(t, memory{}, request("ls"), "a\n"); d.Kind != approval.Denied || strings.Contains(shown, "always") {
		t.Errorf("with no proposed prefix, got %v after:\n%s", d.Kind, shown)
	}
}

func TestShowsTextAsText(t *testing.T) {
	const text = "\x1b[2K\rls\u202e\n  runs      in the sandbox"
	r := request("sh", "-c", text)
	r.Action.Cwd, r.Action.Justification, r.Reason, r.Prefix = text, text, text, []string{text}
	r.CoversRetry = true
	_, shown := ask(t, memory{}, r, "n\n")
	if strings.ContainsAny(shown, "\x1b\r\u202e") || strings.Count(shown, "\n  runs") != 1 ||
		!strings.Contains(shown, `| sh -c '\x1b[2K\rls\u202e`+"\n  |   runs") || !strings.Contains(shown, "again with NO sandbox") {
		t.Errorf("showed:\n%s", shown)
	}
	if _, shown := ask(t, memory{}, request("sh", "-c", "first"+strings.Repeat("\n", 99)+"ls"), "n\n"); !strings.Contains(shown, "scroll up") {
		t.Errorf("no warning of length:\n%s", shown)
	}
}

func TestSessionHoldsForWhatWasShown(t *testing.T) {
	m := memory{grant.In(t.TempDir()), "one"}
	ask(t, m, request("make", "a b"), "s\n")
	if d, shown := ask(t, m, request("make", "a b"), ""); d.Kind != approval.ApprovedForSession || shown != "" {
		t.Errorf("asked again: %v\n%s", d.Kind, shown)
	}
	for name, change := range map[string]func(*memory, *approval.Request){
		"session":     func(m *memory, _ *approval.Request) { m.session = "two" },
		"words":       func(_ *memory, r *approval.Request) { r.Action.Command = []string{"make", "a", "b"} },
		"directory":   func(_ *memory, r *approval.Request) { r.Action.Cwd = "/other" },
		"unsandboxed": func(_ *memory, r *approval.Request) { r.Unsandboxed = true },
		"retry":       func(_ *memory, r *approval.Request) { r.CoversRetry = true },
		"sandbox":     func(_ *memory, r *approval.Request) { r.Context.Sandbox = approval.ReadOnly },
	} {
		m, r := m, request("make", "a b")
		change(&m, &r)
		if d, _ := ask(t, m, r, ""); d.Kind != approval.Denied {
			t.Errorf("another %s gave %v", name, d.Kind)
		}
	}
}

func TestStopsWaiting(t *testing.T) {
	in, keyboard := io.Pipe()
	defer keyboard.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if d, err := (&user{in: in, out: io.Discard}).Review(ctx, request("ls")); d.Kind != approval.Denied || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", d.Kind, err)
	}
}
