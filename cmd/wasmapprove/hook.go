package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/approval/guardian"
	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/agent/grant"
	"github.com/wasmapprove/wasmapprove/internal/oneshot"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/policy"
)

type hookCommand struct {
	decideFlags
	deadline time.Duration

	timer    *time.Timer
	call     atomic.Pointer[agent.Call] // as much as is known of it, to refuse it by
	replying sync.Mutex                 // whoever locks it gives the one reply

	observed bool // the call has reached a session, which journals it
}

func newHook() *cobra.Command {
	var c hookCommand
	c.oneShot = true
	cmd := &cobra.Command{
		Use:   "hook AGENT",
		Short: "Answer one call of an agent's hook",
		Long: `Answer one call of an agent's hook. AGENT is codex, claude or gemini.

The agent runs this; "wasmapprove install" sets that up. It reads the call from
standard input and answers in the agent's dialect. Any error blocks the call.`,
		ValidArgs: agentNames(),
		RunE:      c.run,
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		client, _ := agent.ParseClient(cmd.Flags().Arg(0))
		return send(cmd, client.Unread().Refuse(err.Error()))
	})
	c.registerWith(cmd, agent.Unknown())
	cmd.Flag("cwd").Usage = "take `DIR` for the directory that the session started in"
	cmd.Flags().DurationVar(&c.deadline, "deadline", 0, "block a call that is undecided after `DURATION` (default 25s, or 110s with a Guardian)")
	return cmd
}

func agentNames() (names []string) {
	for _, c := range agent.Clients() {
		names = append(names, string(c))
	}
	return names
}

func send(cmd *cobra.Command, r agent.Reply) error {
	if r.Stderr != "" {
		fmt.Fprint(cmd.ErrOrStderr(), term.EscapeLines(r.Stderr))
	}
	if len(r.Stdout) > 0 {
		if _, err := cmd.OutOrStdout().Write(r.Stdout); err != nil {
			return usagef("cannot answer, so this is blocked: %w", err) // the status that blocks
		}
	}
	return exitCode(r.Status)
}

// run replies whatever happens, and in time.
func (c *hookCommand) run(cmd *cobra.Command, args []string) error {
	oneshot.Tune()
	client, err := agentOf(args)
	unread := client.Unread()
	if err != nil {
		return send(cmd, unread.Refuse(err.Error()))
	}
	c.call.Store(unread)
	c.timer = time.AfterFunc(cmp.Or(c.deadline, agent.Deadline), func() { c.expire(cmd) })
	reply := c.orRefuse(func() (agent.Reply, error) { return c.answer(cmd.Context(), client, cmd.InOrStdin()) })
	c.replying.Lock()
	return send(cmd, reply)
}

// expire blocks the call and ends the process. It does not wait long for the
// journal: what held up the decision, such as a dead mount, may hold that up too.
func (c *hookCommand) expire(cmd *cobra.Command) {
	c.replying.Lock()
	cause, call := errors.New("the hook's deadline passed"), c.call.Load()
	status := int(report(cmd, send(cmd, call.Refuse(cause.Error()))))
	time.AfterFunc(time.Second/2, func() { os.Exit(status) })
	recordRefusal(string(call.Client), call.Session, cause)
	os.Exit(status)
}

func (c *hookCommand) orRefuse(answer func() (agent.Reply, error)) (reply agent.Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = c.refuse(fmt.Errorf("internal error: %v", cause), true)
		}
	}()
	reply, err := answer()
	if err != nil {
		return c.refuse(err, !c.observed)
	}
	return reply
}

func (c *hookCommand) refuse(cause error, record bool) agent.Reply {
	call := c.call.Load()
	if record {
		recordRefusal(string(call.Client), call.Session, cause)
	}
	return call.Refuse(cause.Error())
}

func agentOf(args []string) (agent.Client, error) {
	if len(args) != 1 {
		return "", errors.New("want one agent: codex, claude or gemini")
	}
	return agent.ParseClient(args[0])
}

func (c *hookCommand) answer(ctx context.Context, client agent.Client, in io.Reader) (agent.Reply, error) {
	payload, err := io.ReadAll(io.LimitReader(in, abi.MaxActionBytes+1))
	if err != nil {
		return agent.Reply{}, err
	}
	call, err := client.Parse(payload)
	if c.call.Store(call); err != nil || len(call.Actions) == 0 {
		return agent.Reply{}, err
	}
	s, err := c.settingIn(ctx, c.origin(call), c.context)
	if err != nil {
		return agent.Reply{}, err
	}
	if reply, ok := call.Probed(); ok {
		return reply, nil
	}
	if s.context.Reviewer == approval.AutoReview && c.deadline == 0 {
		c.timer.Reset(agent.ReviewDeadline)
	}
	s.journal.Source, c.observed = string(client), true
	if s.journal.LogOnly, _ = s.config.LogOnly(); s.journal.LogOnly {
		return s.tryCall(ctx, call)
	}
	a, err := s.gate(call).Decide(ctx, call)
	return call.Reply(a, s.config.Notices()...), err
}

func (c *hookCommand) origin(call *agent.Call) string {
	if c.cwd != "" {
		return c.cwd
	}
	return call.Origin(systemDirs().State)
}

func (s *setting) gate(call *agent.Call) *agent.Gate {
	g := &agent.Gate{
		Session:    s.sessionConfig(call.Session, nil, new(guardian.Conversation)),
		Context:    s.context,
		Grants:     grant.In(s.config.Dirs.State),
		Unattended: s.config.Unattended(),
	}
	if g.Session.Guardian != nil {
		g.Session.Guardian = approval.ReviewerFunc(func(ctx context.Context, r approval.Request) (approval.ReviewDecision, error) {
			var said guardian.Conversation
			for text := range call.UserMessages() {
				said.Add(guardian.Entry{Role: guardian.User, Text: text})
			}
			return s.guardian(&said).Review(ctx, r)
		})
	}
	return g
}

// tryCall records what the policy says of a call, and enforces only the managed
// layer, or nothing if that is the one in log-only mode.
func (s *setting) tryCall(ctx context.Context, call *agent.Call) (agent.Reply, error) {
	trial := s.gate(call)
	trial.DryRun = true
	would, err := trial.Decide(ctx, call)
	if err != nil {
		return agent.Reply{}, err
	}
	a := agent.Answer{Decision: agent.NoOpinion}
	managed := slices.DeleteFunc(s.policy.Layers(), func(l policy.Layer) bool { return l.Level != policy.Managed })
	if _, all := s.config.LogOnly(); !all && len(managed) > 0 {
		g := s.gate(call)
		if g.Session.Policy, err = policy.New(policy.Options{}, managed...); err != nil {
			return agent.Reply{}, err
		}
		s.journal.LogOnly = false
		g.Session.Observe = unlessSkipped(s.observer(g.Session.Policy))
		a, err = g.Decide(ctx, call)
	}
	reply := call.Reply(a, s.config.Notices()...)
	if would.Decision < agent.NoOpinion && a.Decision >= agent.NoOpinion {
		reply.Stderr += fmt.Sprintf("log-only mode, or the answer would be %q: %s\n", would.Decision, would.Reason)
	}
	return reply, err
}

// unlessSkipped keeps from observe, which may be nil, what just went ahead.
func unlessSkipped(observe func(approval.Record)) func(approval.Record) {
	return func(r approval.Record) {
		if o := &r.Outcome; observe != nil && (o.Status != approval.StatusApproved || o.By != approval.ByPolicy) {
			observe(r)
		}
	}
}
