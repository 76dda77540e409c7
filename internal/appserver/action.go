package appserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/jsonl"
)

// The methods that take a decision.
const (
	methodApprove = "action/approve"
	methodRun     = "action/run"
	methodConnect = "network/connect"
	methodElicit  = "elicitation/ask"
)

// A job is a request for a decision, in the turn that was current as it was read.
type job struct {
	id, method string
	subject    string // the action or the elicitation, as JSON
	thread     *thread
	turn       *turn
}

func (s *server) submit(m *message) error {
	if m.id == "" {
		s.fail("null", rpcErrorf(invalidRequest, `%s needs an "id", to be answered by`, m.method))
		return nil
	}
	key := "action"
	if m.method == methodElicit {
		key = "elicitation"
	}
	var threadID, turnID string
	var subject gjson.Result
	if err := readParams(m.params, param{key, &subject}, param{"threadId", &threadID}, param{"turnId", &turnID}); err != nil {
		return err
	}
	t, err := s.thread(threadID)
	switch {
	case err != nil:
		return err
	case subject.Type == gjson.Null:
		return fmt.Errorf("missing %q", key)
	case turnID != "" && (t.turn == nil || t.turn.id != turnID):
		return fmt.Errorf("turn %.64q is not the thread's current one", turnID)
	}
	if s.pool.submit(job{m.id, m.method, subject.Raw, t, t.current()}); len(subject.Raw) >= jsonl.LargeBytes {
		s.pool.settle()
	}
	return nil
}

// decide answers the job of w. While more are queued, it leaves flushing to them,
// if the job is small: the host may hold on to its records until then.
func (s *server) decide(w *worker) {
	const small = 2 << 10
	line := append(appendReply(w.buffer[:0], w.id), `,"result":`...)
	var err error
	if w.method == methodElicit {
		line, err = w.appendElicited(w.ctx, line)
	} else {
		line, err = s.appendDecided(w.ctx, line, &w.job)
	}
	if w.buffer = append(line, '}'); err != nil {
		w.buffer = appendError(w.buffer[:0], w.id, err)
	}
	if s.client.send(w.buffer); w.detached || s.pool.idle() || len(w.subject) > small {
		s.client.flush()
	}
}

// appendDecided takes the action of j through the flow. A refusal is a result.
func (s *server) appendDecided(ctx context.Context, dst []byte, j *job) ([]byte, error) {
	a, err := abi.ParseAction([]byte(j.subject))
	if err != nil {
		return dst, err
	}
	a.Cwd = cmp.Or(a.Cwd, j.thread.Cwd)
	if a.Kind == abi.NetworkAccess { // it may wait for another request's prompt
		if err := s.detach(ctx); err != nil {
			return dst, rpcError{internalError, err}
		}
	} else if j.method == methodConnect {
		return dst, errors.New("action: want the kind network_access")
	}
	if a.ID == "" && j.method != methodConnect {
		a.ID = gjson.Parse(j.id).String()
	}
	var o approval.Outcome
	switch j.method {
	case methodApprove:
		o, err = j.turn.Approve(ctx, a)
	case methodConnect:
		o, err = j.turn.Connect(ctx, a)
	default:
		o, err = j.run(ctx, a)
	}
	return appendOutcome(dst, &approval.Check{Action: a}, &o, err), nil
}

// run has the client make the attempts.
func (j *job) run(ctx context.Context, a abi.Action) (approval.Outcome, error) {
	id := a.ID
	return j.turn.Run(ctx, a, func(ctx context.Context, at approval.Attempt) (approval.Result, error) {
		params := object{"threadId": j.thread.id, "turnId": j.turn.id, "itemId": id, "attempt": rawJSON(appendAttempt(nil, &at))}
		answer, err := j.thread.client.call(ctx, "item/attempt", params)
		if err != nil {
			return approval.Result{}, err
		}
		result, err := readResult(answer)
		if err != nil {
			return approval.Result{}, fmt.Errorf("the result of item/attempt: %w", err)
		}
		return result, nil
	})
}

func readResult(answer gjson.Result) (r approval.Result, err error) {
	var code, final, network gjson.Result
	err = readParams(answer, param{"exitCode", &code}, param{"output", &r.Output}, param{"final", &final}, param{"network", &network})
	if err != nil {
		return r, err
	}
	if r.ExitCode, err = strconv.Atoi(code.Raw); err != nil {
		return r, errors.New("exitCode: want a whole number")
	}
	if r.Final = final.Type == gjson.True; !final.IsBool() && final.Type != gjson.Null {
		return r, errors.New("final: want true or false")
	}
	if network.Type == gjson.Null {
		return r, nil
	}
	a := abi.Action{Kind: abi.NetworkAccess}
	if err := cmp.Or(readParams(network, param{"host", &a.Host}, param{"protocol", &a.Protocol}), a.Validate()); err != nil {
		return r, fmt.Errorf("network: %w", err)
	}
	r.Network = &approval.NetworkContext{Host: a.Host, Protocol: a.Protocol}
	return r, nil
}
