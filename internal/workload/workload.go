// Package workload plays sessions that go through every part of the approval
// flow, for tests and benchmarks of the journal. It runs no command.
package workload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/policy"
)

// Rules has a rule of each kind, for the actions that sessions take.
const Rules = `prefix_rule(pattern = ["git", ["status", "diff"]], decision = "allow")
prefix_rule(pattern = ["git", "push"], decision = "prompt", justification = "Publishes.")
network_rule(host = "blocked.example", protocol = "https", decision = "forbidden")
rule(id = "force-push", when = command("git", "push", flag = ["-f", "--force"]), decision = "forbidden")
rule(id = "keys", when = reads("~/.ssh/**"), decision = "forbidden")
rule(id = "recursive-delete", when = command("rm", flag = "-r"), decision = "prompt")
rule(id = "drop", when = all_of(tool("mcp__db__*"), field("arguments.sql", regex = "(?i)drop")), decision = "prompt")
exempt("recursive-delete", when = command("rm", operands = "./build"))
hook(name = "docs-hosts", when = host("*.docs.example"), decision = "allow")
`

// Policy compiles rules to a policy of one layer.
func Policy(rules string) (*policy.Policy, error) {
	built, err := compile.Bundle(compile.Options{}, compile.Source{Name: "policy.rules", Text: []byte(rules)})
	if err != nil {
		return nil, err
	}
	b, err := bundle.Open(built.Bundle)
	if err != nil {
		return nil, err
	}
	return policy.New(policy.Options{}, policy.Layer{Name: "user", Bundle: b})
}

// A Plan says how much to play. Each action leaves at least one entry.
type Plan struct {
	Sessions int // in all
	AtOnce   int // how many of them
	Callers  int // that act at once in each
	Actions  int // of each caller

	// Amend has reviewers add a rule with one answer in fifty.
	Amend bool
}

// Record plays the plan under p, and journals it to w.
func (plan Plan) Record(w io.Writer, p *policy.Policy) error {
	w = &lockedWriter{w: w}
	errs := make([]error, plan.AtOnce)
	var sessions sync.WaitGroup
	for first := range plan.AtOnce {
		sessions.Go(func() {
			for n := first; n < plan.Sessions; n += plan.AtOnce {
				errs[first] = errors.Join(errs[first], plan.session(w, p, n))
			}
		})
	}
	sessions.Wait()
	return errors.Join(errs...)
}

type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}

func (plan Plan) session(w io.Writer, p *policy.Policy, n int) error {
	id := "s" + strconv.Itoa(n)
	recorder := journal.NewRecorder(w, p, journal.Options{Source: "serve", Stream: id})
	s := approval.NewSession(approval.Config{
		ID: id, Policy: p, Observe: recorder.Observe, Now: time.Now,
		User: approval.ReviewerFunc(plan.review), Guardian: approval.ReviewerFunc(plan.review),
		Hooks:   []approval.Hook{{Name: "freeze", Run: freeze}},
		Resolve: strings.NewReplacer("/repo/key", "/home/user/.ssh/id").Replace,
	})
	var callers sync.WaitGroup
	for caller := range plan.Callers {
		callers.Go(func() {
			random := rand.New(rand.NewPCG(uint64(n), uint64(caller)))
			for i := range plan.Actions {
				act(s, random, fmt.Sprint(caller, ".", i, ".", random.IntN(1000)))
			}
		})
	}
	callers.Wait()
	return errors.Join(s.Close(), recorder.Close())
}

// act takes one action in a turn of its own. Refusals are part of the play.
func act(s *approval.Session, random *rand.Rand, id string) {
	modes := [...]approval.Mode{approval.OnRequest, approval.OnRequest, approval.Untrusted, approval.Never, approval.Granular(approval.AskRules, approval.AskSandbox)}
	c := approval.Context{Mode: modes[random.IntN(len(modes))], Sandbox: approval.WorkspaceWrite, Workspace: "/repo", Home: "/home/user"}
	if random.IntN(8) == 0 {
		c.Reviewer = approval.AutoReview
	}
	turn, a := s.Begin("", c), action(random)
	defer turn.End()
	switch a.ID = id; {
	case random.IntN(40) == 0:
		_, _ = turn.Elicit(context.Background(), approval.Elicitation{Server: "db", Mode: "form", Message: "Go on?"})
	case random.IntN(4) == 0:
		_, _ = turn.Run(context.Background(), a, func(context.Context, approval.Attempt) (approval.Result, error) {
			return approval.Result{ExitCode: random.IntN(2), Output: "Permission denied"}, nil
		})
	default:
		_, _ = turn.Approve(context.Background(), a)
	}
}

func action(random *rand.Rand) abi.Action {
	pick := func(list ...string) string {
		return strings.ReplaceAll(list[random.IntN(len(list))], "#", strconv.Itoa(random.IntN(6)))
	}
	switch random.IntN(16) {
	case 0:
		return abi.Action{Kind: abi.ApplyPatch, Patch: "*** Begin Patch\n*** Add File: " + pick("src/a#.go", "/etc/a#") + "\n+package a\n*** End Patch\n"}
	case 1:
		return abi.Action{Kind: abi.ReadFile, Files: []string{pick("README.md", "key")}}
	case 2:
		return abi.Action{Kind: abi.MCPToolCall, Server: "db", Tool: pick("query#"), Arguments: []byte(pick(`{"sql":"select #"}`, `{"sql":"DROP TABLE t","password":"pw#"}`))}
	case 3:
		return abi.Action{Kind: abi.NetworkAccess, Host: pick("go.docs.example", "blocked.example", "h#.example"), Protocol: "https", Port: 443}
	case 4:
		return abi.Action{Kind: abi.RequestPermissions, Permissions: &abi.Permissions{FileSystem: &abi.FilePermissions{Write: []string{pick("/srv/#")}}}}
	case 5:
		return abi.Action{Kind: abi.Execve, Program: "/usr/bin/git", Argv: []string{"git", pick("status", "push")}}
	}
	a := abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", pick(
		"git status", "git diff --stat | tail -n #", "git push origin b#", "git push -f", "rm -r build", "rm -r src/#",
		"make t#", "cd app && go test ./p#/... 2>&1 | head -50", "cat key", "deploy #", "grep -rn todo src | wc -l",
		"API_TOKEN=t0ken# ./ci.sh", "cat > notes.txt <<EOF\nnote #\nEOF",
	)}}
	if random.IntN(6) == 0 {
		a.SandboxPermissions, a.Justification = abi.RequireEscalated, "It needs the network."
	}
	return a
}

// review gives every kind of answer, by the number that ends the call's id.
func (plan Plan) review(_ context.Context, r approval.Request) (approval.ReviewDecision, error) {
	n, _ := strconv.Atoi(r.CallID[strings.LastIndexByte(r.CallID, '.')+1:])
	switch offered := r.Decisions(); {
	case n < 20 && plan.Amend:
		return offered[len(offered)-2], nil // an amendment, if there is one
	case n < 100:
		return approval.ReviewDecision{Kind: approval.ApprovedForSession}, nil
	case n < 250:
		return approval.ReviewDecision{Rejection: "Not now."}, nil
	case n < 270:
		return approval.ReviewDecision{Kind: approval.Abort}, nil
	case n < 290:
		return approval.ReviewDecision{}, context.DeadlineExceeded
	case n < 320:
		return approval.ReviewDecision{}, approval.ErrUnanswered
	}
	return approval.ReviewDecision{Kind: approval.Approved}, nil
}

func freeze(_ context.Context, in abi.HookInput) (abi.HookOutput, error) {
	if strings.Contains(string(in.ToolInput), "deploy") {
		return abi.HookOutput{Decision: abi.HookDeny, Message: "There is a freeze."}, nil
	}
	return abi.HookOutput{}, nil
}
