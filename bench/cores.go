package main

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/wasmapprove/wasmapprove/approval"
)

func init() {
	register(section{51, "cores", "Agent commands through one session of package approval under std, on two cores and on one", cores})
}

func cores(e *env, t *table) error {
	const passes = 16 // over the commands, so that a sample has many cycles of the collector
	commands, std, err := agentWork(e)
	if err != nil {
		return err
	}
	defer std.Close()
	session := approval.NewSession(approval.Config{Policy: std})
	defer session.Close()
	turn := session.Begin("", approval.Context{
		Mode: approval.Never, Sandbox: approval.WorkspaceWrite, Home: agentWorld.Home, Workspace: agentWorld.Workspace,
	})
	approve := func(n int) error {
		for i := range n {
			outcome, err := turn.Approve(context.Background(), bashAction(commands[i%len(commands)].Command))
			if err != nil && len(outcome.Verdict.Parts) == 0 { // otherwise it is a refusal
				return err
			}
		}
		return nil
	}
	n := passes * len(commands)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	on := func(cores int) sampler {
		sample := calls(func(int) error {
			var all sync.WaitGroup
			errs := make([]error, cores)
			for i := range cores {
				all.Go(func() { errs[i] = approve(n / cores) })
			}
			all.Wait()
			return errors.Join(errs...)
		})
		return func() (float64, error) {
			runtime.GOMAXPROCS(cores)
			return sample()
		}
	}
	ns, err := e.race(on(2), on(1))
	if err != nil {
		return err
	}
	t.row("", "two cores", "one", "ratio", "target", "")
	t.faster("Turn.Approve", ns[0]/float64(n), ns[1]/float64(n), 1.7)
	return nil
}
