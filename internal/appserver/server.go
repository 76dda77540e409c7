// Package appserver offers approval sessions to a program in any language, as
// JSON-RPC with one message a line. docs/serve.md has the protocol.
//
// The client submits actions. Where a session needs its user, the server asks
// the client, with the approval requests of Codex's App Server v2.
//
// One goroutine reads. It takes the client's answers and carries out the methods
// that change threads and turns, so those happen in order. Actions go to a pool
// of workers, from which one detaches when it has to wait.
package appserver

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/approval/guardian"
	"github.com/wasmapprove/wasmapprove/internal/jsonl"
)

// A Config is what a server needs of its host.
type Config struct {
	Version string

	// Open returns the setting of a new thread in dir, which is empty unless the
	// client names one.
	Open func(ctx context.Context, dir string) (*Setting, error)
}

// A Setting is what a thread starts from.
type Setting struct {
	Context approval.Context
	Cwd     string

	// Session returns the config of the thread's session.
	Session func(id string, user approval.Reviewer, c *guardian.Conversation) approval.Config

	// Close is called once the session is closed.
	Close func()
}

type server struct {
	config  Config
	ctx     context.Context // done once the client cannot be written to
	client  *client
	pool    *pool
	threads map[string]*thread // only the reader uses it
}

// Serve answers one client until in ends, and then finishes the requests that it
// has read. Those that wait for the client, or come to, are denied.
func Serve(ctx context.Context, in io.Reader, out io.Writer, config Config) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s := &server{config: config, ctx: ctx, client: newClient(out, cancel), threads: map[string]*thread{}}
	if _, err := s.openThread(defaultThread, "", gjson.Result{}); err != nil {
		return err
	}
	s.pool = newPool(ctx, s.decide)
	err := s.read(jsonl.NewReader(in, abi.MaxActionBytes))
	s.client.leave()
	s.pool.close()
	for _, t := range s.threads {
		err = errors.Join(err, t.close())
	}
	s.client.flush()
	return errors.Join(err, context.Cause(ctx))
}

func (s *server) read(lines *jsonl.Reader) error {
	for s.ctx.Err() == nil {
		switch line, err := lines.Next(); {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, jsonl.ErrTooLong):
			s.fail("null", rpcErrorf(invalidRequest, "the line is over the limit of %d MiB", abi.MaxActionBytes>>20))
		case err != nil:
			return fmt.Errorf("reading from the client: %w", err)
		default:
			s.handle(line)
		}
	}
	return nil
}

func (s *server) handle(line []byte) {
	m, err := parseMessage(line)
	switch {
	case err != nil:
		s.fail(m.replyTo(), err)
	case m.method == "":
		s.client.deliver(m)
	default:
		if err := s.dispatch(&m); err != nil && m.id != "" {
			s.fail(m.id, err)
		}
	}
}

func (s *server) fail(id string, err error) {
	s.client.send(appendError(nil, id, err))
	s.client.flush()
}

// dispatch starts on a request or a notification.
func (s *server) dispatch(m *message) error {
	switch m.method {
	case methodApprove, methodRun, methodConnect, methodElicit:
		return s.submit(m)
	}
	// The actions before this request must not see what it changes.
	s.pool.settle()
	result, err := s.control(m)
	if err == nil && m.id != "" {
		s.client.send(appendResult(nil, m.id, marshal(result)))
		s.client.flush()
	}
	return err
}
