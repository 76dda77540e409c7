package appserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/tidwall/gjson"
)

var errLeft = errors.New("the client has left")

// A client is the other end of the connection. It is safe for concurrent use.
type client struct {
	out    io.Writer
	broken func(error)

	// While one buffer is being written, messages gather in the other.
	writing, sending sync.Mutex
	written, unsent  []byte

	mu      sync.Mutex
	next    int
	waiters map[string]chan *message // by the id of our request; nil once the client has left
}

func newClient(out io.Writer, broken func(error)) *client {
	return &client{out: out, broken: broken, waiters: map[string]chan *message{}}
}

// send writes one message. It may stay in the buffer until the next flush.
func (c *client) send(line []byte) {
	const enough = 48 << 10 // and a pipe takes it at once
	c.sending.Lock()
	c.unsent = append(append(c.unsent, line...), '\n')
	full := len(c.unsent) >= enough
	c.sending.Unlock()
	if full {
		c.flush()
	}
}

func (c *client) flush() {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.sending.Lock()
	c.written, c.unsent = c.unsent, c.written[:0]
	c.sending.Unlock()
	if len(c.written) == 0 {
		return
	}
	if _, err := c.out.Write(c.written); err != nil {
		c.broken(fmt.Errorf("writing to the client: %w", err))
	}
}

func (c *client) notify(method string, params object) {
	c.send(marshal(object{"jsonrpc": "2.0", "method": method, "params": params}))
	c.flush()
}

// call sends a request about a thread, and waits for its result. However that
// ends, the client is told that the request is no longer open.
func (c *client) call(ctx context.Context, method string, params object) (gjson.Result, error) {
	if err := detach(ctx); err != nil {
		return gjson.Result{}, err
	}
	id, answer := c.await()
	if answer == nil {
		return gjson.Result{}, errLeft
	}
	c.send(marshal(object{"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
	c.flush()
	defer c.notify("serverRequest/resolved", object{"threadId": params["threadId"], "requestId": id})
	select {
	case m := <-answer:
		switch {
		case m == nil:
			return gjson.Result{}, errLeft
		case m.fault.Type != gjson.Null:
			return gjson.Result{}, fmt.Errorf("the client answered with an error: %s", m.fault.Get("message").Str)
		}
		return m.result, nil
	case <-ctx.Done():
		c.take(strconv.Itoa(id))
		return gjson.Result{}, context.Cause(ctx)
	}
}

// await returns a new id and where its answer will come, or nil if none can.
func (c *client) await() (id int, answer chan *message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiters == nil {
		return 0, nil
	}
	id, answer = c.next, make(chan *message, 1)
	c.next++
	c.waiters[strconv.Itoa(id)] = answer
	return id, answer
}

func (c *client) take(id string) chan *message {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.waiters, id)
	return c.waiters[id]
}

// deliver hands a response to its waiter. One that comes late or twice is dropped.
func (c *client) deliver(response message) {
	if answer := c.take(response.id); answer != nil {
		answer <- &response
	}
}

// leave fails every call that waits, and every later one.
func (c *client) leave() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, answer := range c.waiters {
		close(answer)
	}
	c.waiters = nil
}
