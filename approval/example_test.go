package approval_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/policy"
)

func examplePolicy() *policy.Policy {
	built, err := compile.Bundle(compile.Options{}, compile.Source{Name: "team.rules", Text: []byte(`
prefix_rule(["git", "push"], decision = "prompt", justification = "Publishes.")
prefix_rule(["git", "reset"], decision = "forbidden", justification = "Loses work.")
`)})
	if err != nil {
		log.Fatal(err)
	}
	p, err := policy.Load(built.Bundle)
	if err != nil {
		log.Fatal(err)
	}
	return p
}

func Example() {
	p := examplePolicy()
	defer p.Close()

	user := approval.ReviewerFunc(func(_ context.Context, r approval.Request) (approval.ReviewDecision, error) {
		fmt.Println("asked:", r.Why())
		return approval.ReviewDecision{Kind: approval.ApprovedForSession}, nil
	})
	session := approval.NewSession(approval.Config{Policy: p, User: user})
	defer session.Close()
	turn := session.Begin("turn-1", approval.DefaultContext())
	defer turn.End()

	for _, script := range []string{"git status", "git push", "git push", "git reset"} {
		action := abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", script}, Cwd: "/repo"}
		outcome, err := turn.Approve(context.Background(), action)
		if errors.Is(err, approval.ErrForbidden) {
			fmt.Println("tell the agent:", err)
		} else if err == nil {
			fmt.Printf("run %s (%s)\n", script, outcome.By)
		}
	}
	// Output:
	// run git status (policy)
	// asked: `bash -lc 'git push'` requires approval: Publishes.
	// run git push (user)
	// run git push (cache)
	// tell the agent: `bash -lc 'git reset'` rejected: Loses work.
}

func ExampleTurn_Run() {
	p := examplePolicy()
	defer p.Close()

	user := approval.ReviewerFunc(func(_ context.Context, r approval.Request) (approval.ReviewDecision, error) {
		fmt.Println("asked:", r.Why())
		return approval.ReviewDecision{Kind: approval.Approved}, nil
	})
	session := approval.NewSession(approval.Config{Policy: p, User: user})
	defer session.Close()
	turn := session.Begin("", approval.Context{Mode: approval.Granular(approval.AskSandbox), Sandbox: approval.WorkspaceWrite})
	defer turn.End()

	action := abi.Action{Kind: abi.ExecCommand, Command: []string{"touch", "/srv/ready"}, Cwd: "/repo"}
	_, err := turn.Run(context.Background(), action, func(_ context.Context, at approval.Attempt) (approval.Result, error) {
		fmt.Printf("attempt %d, unsandboxed: %t\n", at.Number, at.Unsandboxed)
		if at.Unsandboxed {
			return approval.Result{}, nil
		}
		return approval.Result{ExitCode: 1, Output: "touch: Read-only file system"}, nil
	})
	fmt.Println(err)
	// Output:
	// attempt 1, unsandboxed: false
	// asked: command failed; retry without sandbox?
	// attempt 2, unsandboxed: true
	// <nil>
}

func ExampleHook() {
	p := examplePolicy()
	defer p.Close()

	freeze := approval.Hook{Name: "freeze", Run: func(_ context.Context, in abi.HookInput) (abi.HookOutput, error) {
		fmt.Println(in.RunID, in.ToolName, string(in.ToolInput))
		return abi.HookOutput{Decision: abi.HookDeny, Message: "The release is frozen."}, nil
	}}
	session := approval.NewSession(approval.Config{Policy: p, Hooks: []approval.Hook{freeze}})
	defer session.Close()

	action := abi.Action{Kind: abi.ExecCommand, ID: "call-1", Command: []string{"git", "push"}}
	_, err := session.Begin("", approval.DefaultContext()).Approve(context.Background(), action)
	fmt.Println(err)
	// Output:
	// call-1 Bash {"command":"git push"}
	// The release is frozen.
}

func ExampleCheck() {
	p := examplePolicy()
	defer p.Close()

	line := `{"action":{"kind":"exec_command","command":["make"]},"context":{"approval_policy":"untrusted"}}`
	check, err := approval.ParseCheck([]byte(line), approval.DefaultContext(), "/repo")
	if err != nil {
		log.Fatal(err)
	}
	verdict, requirement, err := check.Decide(p, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", check.AppendResult(nil, &verdict, &requirement))
	// Output:
	// {"decision":"unmatched","matches":[],"requirement":{"type":"needs_approval","reason":null,"proposed_execpolicy_amendment":["make"]}}
}
