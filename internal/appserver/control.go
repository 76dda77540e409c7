package appserver

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/approval/guardian"
)

// control carries out a method that decides nothing, and returns its result.
func (s *server) control(m *message) (object, error) {
	switch m.method {
	case "initialize":
		return object{"userAgent": "wasmapprove/" + s.config.Version}, nil
	case "initialized":
		return object{}, nil
	case "thread/start":
		return s.startThread(m.params)
	case "thread/close":
		return object{}, s.closeThread(m.params)
	case "turn/start":
		return s.startTurn(m.params)
	case "turn/end", "turn/interrupt":
		return object{}, s.endTurn(m.params)
	case "transcript/append":
		return object{}, s.appendTranscript(m.params)
	case "request/cancel":
		return object{}, s.cancelRequest(m.params)
	}
	return nil, rpcErrorf(methodNotFound, "unknown method %.64q", m.method)
}

// threadOf reads params that may also have a threadId, and returns that thread.
func (s *server) threadOf(params gjson.Result, known ...param) (*thread, error) {
	var id string
	if err := readParams(params, append(known, param{"threadId", &id})...); err != nil {
		return nil, err
	}
	return s.thread(id)
}

func (s *server) startThread(params gjson.Result) (object, error) {
	var id, dir string
	var changes gjson.Result
	if err := readParams(params, param{"threadId", &id}, param{"cwd", &dir}, param{"context", &changes}); err != nil {
		return nil, err
	}
	t, err := s.openThread(cmp.Or(id, rand.Text()), dir, changes)
	if err != nil {
		return nil, err
	}
	return object{"thread": object{"id": t.id, "cwd": t.Cwd, "context": t.Context}}, nil
}

func (s *server) closeThread(params gjson.Result) error {
	t, err := s.threadOf(params)
	if err != nil {
		return err
	}
	delete(s.threads, t.id)
	if err := t.close(); err != nil {
		return rpcError{internalError, err}
	}
	return nil
}

func (s *server) startTurn(params gjson.Result) (object, error) {
	var id string
	var changes gjson.Result
	t, err := s.threadOf(params, param{"turnId", &id}, param{"context", &changes})
	if err != nil {
		return nil, err
	}
	c, err := changed(t.Context, changes)
	if err != nil {
		return nil, err
	}
	if c.Workspace != t.Context.Workspace {
		return nil, errors.New("context: the workspace is fixed for the thread, whose rules are that project's")
	}
	return object{"turn": object{"id": t.begin(id, c).id}}, nil
}

// endTurn does nothing if it names a turn that is over.
func (s *server) endTurn(params gjson.Result) error {
	var id string
	t, err := s.threadOf(params, param{"turnId", &id})
	if err == nil && (id == "" || t.turn != nil && t.turn.id == id) {
		t.end()
	}
	return err
}

func (s *server) appendTranscript(params gjson.Result) error {
	var list gjson.Result
	t, err := s.threadOf(params, param{"entries", &list})
	if err != nil {
		return err
	}
	if !list.IsArray() {
		return errors.New("entries: want an array")
	}
	var entries []guardian.Entry
	for i, value := range list.Array() {
		var e guardian.Entry
		if err := readParams(value, param{"role", (*string)(&e.Role)}, param{"text", &e.Text}); err != nil {
			return fmt.Errorf("entry %d: %w", i, err)
		}
		if e.Role != guardian.User && e.Role != guardian.Assistant && e.Role != guardian.Tool {
			return fmt.Errorf(`entry %d: role: want "user", "assistant" or "tool"`, i)
		}
		entries = append(entries, e)
	}
	t.conversation.Add(entries...)
	return nil
}

func (s *server) cancelRequest(params gjson.Result) error {
	var id gjson.Result
	if err := readParams(params, param{"id", &id}); err != nil {
		return err
	}
	if id.Type == gjson.Null {
		return errors.New(`missing "id"`)
	}
	s.pool.cancel(id.Raw)
	return nil
}
