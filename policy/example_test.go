package policy_test

import (
	"fmt"
	"log"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/policy"
)

func Example() {
	// A program would more often embed a bundle made by "wasmapprove build".
	built, err := compile.Bundle(compile.Options{}, compile.Source{
		Name: "team.rules",
		Text: []byte(`prefix_rule(["git", "push"], "prompt", justification = "Publishes commits.")`),
	})
	if err != nil {
		log.Fatal(err)
	}
	p, err := policy.Load(built.Bundle)
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	verdict, err := p.Evaluate(
		abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", "make && git -C app push 2>&1"}},
		abi.World{Home: "/home/user", Workspace: "/repo"})
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range verdict.Matches {
		fmt.Println(m.Decision, m.Command, m.Rule.Source(), m.Rule.Justification)
	}
	// Output: prompt [git push] team.rules:1 Publishes commits.
}
