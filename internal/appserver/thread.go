package appserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/approval/guardian"
)

// defaultThread is there from the start, for requests that name none.
const defaultThread = "default"

// maxThreads bounds what a client that never closes one can hold.
const maxThreads = 1000

// A thread is a session, with one turn at a time.
type thread struct {
	*Setting
	id           string
	client       *client
	session      *approval.Session
	conversation guardian.Conversation
	jobs         sync.WaitGroup

	turn *turn // nil between turns; only the reader uses it
}

type turn struct {
	*approval.Turn
	id      string
	context approval.Context
}

// openThread starts a thread in dir, with the changes to its context that the
// client asks for.
func (s *server) openThread(id, dir string, changes gjson.Result) (*thread, error) {
	dir = cmp.Or(dir, changes.Get("workspace").Str)
	switch {
	case s.threads[id] != nil:
		return nil, fmt.Errorf("there is a thread %.64q already", id)
	case len(s.threads) >= maxThreads:
		return nil, fmt.Errorf("over the limit of %d threads: close one", maxThreads)
	case dir != "" && !filepath.IsAbs(dir):
		return nil, fmt.Errorf("%.64q is not an absolute path", dir)
	}
	setting, err := s.config.Open(s.ctx, dir)
	if err != nil {
		return nil, rpcError{internalError, err}
	}
	if setting.Context, err = changed(setting.Context, changes); err != nil {
		setting.Close()
		return nil, err
	}
	t := &thread{Setting: setting, id: id, client: s.client}
	t.conversation.Notify = func(message string) {
		s.client.notify("guardianWarning", object{"threadId": id, "message": message})
	}
	// The client's name for a thread may be used again; a session's id may not.
	config := setting.Session(rand.Text(), approval.ReviewerFunc(t.review), &t.conversation)
	config.Elicit, config.Guardian = t.elicit, s.detaching(config.Guardian)
	t.session = approval.NewSession(config)
	s.threads[id] = t
	return t, nil
}

// detaching keeps a slow reviewer from holding up other requests.
func (s *server) detaching(reviewer approval.Reviewer) approval.Reviewer {
	if reviewer == nil {
		return nil
	}
	return approval.ReviewerFunc(func(ctx context.Context, r approval.Request) (approval.ReviewDecision, error) {
		if err := s.detach(ctx); err != nil {
			return approval.ReviewDecision{}, err
		}
		return reviewer.Review(ctx, r)
	})
}

// detach also sends the answers that were left for this job to flush.
func (s *server) detach(ctx context.Context) error {
	s.client.flush()
	return detach(ctx)
}

func changed(c approval.Context, changes gjson.Result) (approval.Context, error) {
	if changes.Type == gjson.Null {
		return c, nil
	}
	if err := c.UnmarshalJSON([]byte(changes.Raw)); err != nil {
		return c, fmt.Errorf("context: %w", err)
	}
	return c, nil
}

func (s *server) thread(id string) (*thread, error) {
	id = cmp.Or(id, defaultThread)
	if t := s.threads[id]; t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("no thread %.64q", id)
}

// begin ends the current turn, and starts one.
func (t *thread) begin(id string, c approval.Context) *turn {
	t.end()
	id = cmp.Or(id, rand.Text())
	t.turn = &turn{t.session.Begin(id, c), id, c}
	return t.turn
}

func (t *thread) end() {
	if t.turn != nil {
		t.turn.End()
		t.turn = nil
	}
}

// current returns the turn for a request, which begins one if there is none. An
// aborted turn stays current, and refuses all, until the client moves on.
func (t *thread) current() *turn {
	if t.turn == nil {
		return t.begin("", t.Context)
	}
	return t.turn
}

// close releases the thread's waiters, and waits until they are answered.
func (t *thread) close() error {
	t.end()
	t.jobs.Wait()
	defer t.Close()
	return t.session.Close()
}
