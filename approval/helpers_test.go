package approval

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/policytest"
	"github.com/wasmapprove/wasmapprove/policy"
)

const testRules = `
prefix_rule(["echo", "ok"])
prefix_rule(["echo", "ask"], decision = "prompt")
prefix_rule(["echo", "no"], decision = "forbidden")
rule(id = "wc", when = command("wc"), decision = "allow")
rule(id = "keys", when = touches("~/.ssh/**"), decision = "forbidden", justification = "Keys.")
rule(id = "ci", when = touches("./ci/**"), decision = "prompt")
rule(id = "docs", when = any_of(reads("./docs/**"), writes("./docs/**", "/srv/docs/**")), decision = "allow")
rule(id = "drop", when = all_of(tool("mcp__db__*"), field("arguments.sql", regex = "drop")), decision = "prompt")
rule(id = "wipe", when = tool("mcp__db__wipe"), decision = "forbidden")
rule(id = "ping", when = tool("mcp__db__ping"), decision = "allow")
network_rule(host = "good.example", protocol = "https", decision = "allow")
network_rule(host = "ask.example", protocol = "https", decision = "prompt")
network_rule(host = "bad.example", protocol = "https", decision = "deny")
`

var layer, load = policytest.Layer, policytest.Load

func in(m Mode) Context {
	return Context{Mode: m, Sandbox: WorkspaceWrite, Workspace: "/repo", Home: "/home/user"}
}

func with[T any](v T, change func(*T)) T {
	change(&v)
	return v
}

func bash(script string) abi.Action {
	return abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", script}, Cwd: "/repo"}
}

func escalated(script string) abi.Action {
	return with(bash(script), func(a *abi.Action) { a.SandboxPermissions = abi.RequireEscalated })
}

func widened(script string, p *abi.Permissions) abi.Action {
	return with(bash(script), func(a *abi.Action) {
		a.SandboxPermissions, a.AdditionalPermissions = abi.WithAdditionalPermissions, p
	})
}

func execve(argv ...string) abi.Action {
	return abi.Action{Kind: abi.Execve, Program: argv[0], Argv: argv, Cwd: "/repo"}
}

func patching(files ...string) abi.Action {
	return abi.Action{Kind: abi.ApplyPatch, Files: files, Cwd: "/repo"}
}

func read(files ...string) abi.Action {
	return abi.Action{Kind: abi.ReadFile, Files: files, Cwd: "/repo"}
}

func tool(name, arguments string) abi.Action {
	return abi.Action{Kind: abi.MCPToolCall, Server: "db", Tool: name, Arguments: json.RawMessage(arguments)}
}

func connect(host string, port uint16) abi.Action {
	return abi.Action{Kind: abi.NetworkAccess, Host: host, Protocol: "https", Port: port}
}

func request(p *abi.Permissions) abi.Action {
	return abi.Action{Kind: abi.RequestPermissions, Permissions: p, Cwd: "/repo"}
}

func writing(paths ...string) *abi.Permissions {
	return &abi.Permissions{FileSystem: &abi.FilePermissions{Write: paths}}
}

func online() *abi.Permissions {
	return &abi.Permissions{Network: &abi.NetworkPermissions{Enabled: true}}
}

var (
	approved   = ReviewDecision{Kind: Approved}
	forSession = ReviewDecision{Kind: ApprovedForSession}
	denied     = ReviewDecision{}
	abort      = ReviewDecision{Kind: Abort}
)

func allowPrefix(words ...string) ReviewDecision {
	return ReviewDecision{Kind: ApprovedWithPrefix, Prefix: words}
}

func amendHost(host string, action NetworkAction) ReviewDecision {
	return ReviewDecision{Kind: AmendedNetwork, Network: NetworkAmendment{Host: host, Action: action}}
}

// A desk is a reviewer that gives one answer, and keeps what it was asked.
type desk struct {
	mu     sync.Mutex
	answer ReviewDecision
	err    error
	wait   chan struct{} // if set, it answers only once this is closed
	asked  []Request
}

func (d *desk) Review(ctx context.Context, r Request) (ReviewDecision, error) {
	d.mu.Lock()
	d.asked = append(d.asked, r)
	d.mu.Unlock()
	if d.wait != nil {
		select {
		case <-d.wait:
		case <-ctx.Done():
			return approved, ctx.Err()
		}
	}
	return d.answer, d.err
}

func (d *desk) last() *Request { return &d.asked[len(d.asked)-1] }

// A shelf is a Store in memory.
type shelf struct {
	saved []Amendment
	err   error
}

func (s *shelf) Save(a Amendment) error {
	if s.err == nil {
		s.saved = append(s.saved, a)
	}
	return s.err
}

// A rig is a session in its first turn. When the test ends, the session's
// records must replay to the same outcomes.
type rig struct {
	*Turn
	t              *testing.T
	session        *Session
	user, guardian desk
	store          shelf
	records        []Record
}

func newRig(t *testing.T, c Context, changes ...func(*Config)) *rig {
	r := &rig{t: t}
	config := Config{
		ID: "s", User: &r.user, Guardian: &r.guardian, Store: &r.store,
		Observe: func(rec Record) { r.records = append(r.records, rec) },
	}
	for _, change := range changes {
		change(&config)
	}
	if config.Policy == nil {
		config.Policy = load(t, testRules)
	}
	r.session = NewSession(config)
	r.Turn = r.session.Begin("t", c)
	t.Cleanup(func() {
		r.session.Close()
		checkReplay(t, config.Policy, r.records)
	})
	return r
}

// expect approves a, and checks who decided what, as in "user approved".
func (r *rig) expect(a abi.Action, want string) Outcome {
	r.t.Helper()
	o, err := r.Approve(r.t.Context(), a)
	checkOutcome(r.t, &o, err, want)
	return o
}

func checkOutcome(t *testing.T, o *Outcome, err error, want string) {
	t.Helper()
	if got := o.By.String() + " " + o.Status.String(); got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
	for status, sentinel := range map[Status]error{
		StatusForbidden: ErrForbidden, StatusDenied: ErrDenied, StatusTimedOut: ErrTimedOut,
		StatusAborted: ErrAborted, StatusUnanswered: ErrUnanswered,
	} {
		if errors.Is(err, sentinel) != (o.Status == status) {
			t.Errorf("status %s, but errors.Is(%v, %v) says otherwise", o.Status, err, sentinel)
		}
	}
	if (err == nil) != (o.Status == StatusApproved) {
		t.Errorf("status %s with error %v", o.Status, err)
	}
}

func checkReplay(t *testing.T, p *policy.Policy, records []Record) {
	t.Helper()
	s := NewSession(Config{Policy: p})
	defer s.Close()
	for i, rec := range records {
		var past Record
		if err := json.Unmarshal([]byte(toJSON(t, rec)), &past); err != nil {
			t.Fatal(err)
		}
		if past.Seq != uint64(i+1) {
			t.Fatalf("record %d has the number %d", i+1, past.Seq)
		}
		got := s.Replay(&past)
		if got, want := toJSON(t, got.Outcome), toJSON(t, rec.Outcome); got != want {
			t.Fatalf("replay of %s\n got %s\nwant %s", toJSON(t, rec), got, want)
		}
	}
}

func toJSON(tb testing.TB, v any) string {
	tb.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
