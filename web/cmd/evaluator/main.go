//go:build js

// Evaluator is the Go core as the npm package runs it. One instance holds one
// policy, and is collected with it.
package main

import (
	"cmp"
	"fmt"
	"syscall/js"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/web/internal/host"
)

// A page has no directories. Without stand-ins, a rule about ~/x or ./x would miss
// a command that names just that.
const (
	defaultHome = "/home/user"
	defaultCwd  = "/workspace"
)

type evaluator struct {
	policy *policy.Policy
	answer []byte // reused
}

func main() {
	var e evaluator
	host.Serve(map[string]host.Method{
		"load":     e.load,
		"manifest": e.manifest,
		"check":    e.check,
		"explain":  e.explain,
		"rules":    e.rules,
	})
}

func (e *evaluator) load(args []js.Value) (_ any, err error) {
	e.policy, err = host.Policy(args[0])
	return nil, err
}

func (e *evaluator) manifest([]js.Value) (any, error) {
	b := e.policy.Layers()[0].Bundle
	return host.JSON(map[string]any{"name": b.Name, "version": b.Version, "rules": b.Rules, "digest": b.Digest.String()})
}

// check answers one line as "check --batch" does.
func (e *evaluator) check(args []js.Value) (any, error) {
	c, err := parse(args[0])
	if err != nil {
		return string(approval.AppendError(nil, err)), nil
	}
	verdict, requirement, err := c.Decide(e.policy, nil)
	if err != nil {
		return string(approval.AppendError(nil, err)), nil
	}
	e.answer = c.AppendResult(e.answer[:0], &verdict, &requirement)
	return string(e.answer), nil
}

func parse(text js.Value) (approval.Check, error) {
	line := text.String()
	if len(line) > abi.MaxActionBytes {
		return approval.Check{}, fmt.Errorf("line is over the limit of %d MiB", abi.MaxActionBytes>>20)
	}
	defaults := approval.DefaultContext()
	defaults.Home = defaultHome
	c, err := approval.ParseCheck([]byte(line), defaults, "")
	c.Action.Cwd = cmp.Or(c.Action.Cwd, defaultCwd)
	return c, err
}

func (e *evaluator) rules([]js.Value) (any, error) {
	rules, err := e.policy.Rules()
	if err != nil {
		return nil, err
	}
	return host.JSON(append([]abi.Rule{}, rules...))
}
