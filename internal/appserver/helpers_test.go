package appserver

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/approval/guardian"
	"github.com/wasmapprove/wasmapprove/internal/policytest"
)

const testRules = `
prefix_rule(["git", "push"], decision = "prompt", justification = "Publishes.")
prefix_rule(["git", "reset"], decision = "forbidden", justification = "Loses work.")
rule(id = "notes", when = reads("/notes/**"), decision = "prompt")
`

func testConfig(t *testing.T, reviewer approval.Reviewer) Config {
	p := policytest.Load(t, testRules)
	return Config{Version: "test", Open: func(_ context.Context, dir string) (*Setting, error) {
		s := &Setting{Context: approval.DefaultContext(), Cwd: cmp.Or(dir, "/repo"), Close: func() {}}
		s.Context.Workspace = s.Cwd
		s.Session = func(id string, user approval.Reviewer, _ *guardian.Conversation) approval.Config {
			return approval.Config{ID: id, Policy: p, User: user, Guardian: reviewer, Now: func() time.Time { return time.UnixMilli(1000) }}
		}
		return s, nil
	}}
}

// A peer is the client of a running server.
type peer struct {
	*testing.T
	in    io.WriteCloser
	lines chan gjson.Result
}

// connect starts a server, which must end with no error when the test does.
func connect(t *testing.T, reviewer approval.Reviewer) *peer {
	requests, in := io.Pipe()
	out, replies := io.Pipe()
	p := &peer{t, in, make(chan gjson.Result, 4*maxWaiting)}
	config := testConfig(t, reviewer)
	go func() { replies.CloseWithError(Serve(context.Background(), requests, replies, config)) }()
	go func() {
		defer close(p.lines)
		lines := bufio.NewScanner(out)
		for lines.Scan() {
			p.lines <- gjson.Parse(lines.Text())
		}
		if lines.Err() != nil {
			t.Error(lines.Err())
		}
	}()
	t.Cleanup(func() {
		for in.Close(); ; {
			if _, more := <-p.lines; !more {
				return
			}
		}
	})
	return p
}

func (p *peer) send(format string, args ...any) { fmt.Fprintf(p.in, format+"\n", args...) }

// next returns the next message, but for those that only close a request.
func (p *peer) next() gjson.Result {
	p.Helper()
	for {
		select {
		case line, more := <-p.lines:
			if !more {
				p.Fatal("the server has ended")
			}
			if line.Get("method").Str != "serverRequest/resolved" {
				return line
			}
		case <-time.After(time.Minute):
			p.Fatal("the server is silent")
		}
	}
}

// holds reports whether got has all that want has. In want, null means absent.
func holds(got, want gjson.Result) bool {
	if !want.IsObject() {
		return got.Get("@ugly").Raw == want.Get("@ugly").Raw || want.Type == gjson.Null && got.Type == gjson.Null
	}
	members := got.Map()
	for key, value := range want.ForEach {
		if !holds(members[key.Str], value) {
			return false
		}
	}
	return got.IsObject()
}

// play runs a dialogue. A line after ">" is sent, and "> EOF" leaves. Each run of
// lines after "<" must be in the next messages, in any order. heard is given all
// that is said.
func (p *peer) play(dialogue string, heard func(fromClient bool, line gjson.Result)) {
	var expected []gjson.Result
	for line := range strings.Lines(dialogue + "\n>") {
		line = strings.TrimSpace(line)
		if want, ok := strings.CutPrefix(line, "< "); ok {
			if !gjson.Valid(want) {
				p.Fatalf("not JSON: %s", want)
			}
			expected = append(expected, gjson.Parse(want))
		}
		text, ok := strings.CutPrefix(line, ">")
		for ok && len(expected) > 0 {
			got := p.next()
			expected = p.strike(expected, got)
			heard(false, got)
		}
		switch {
		case text == " EOF":
			p.in.Close()
		case ok:
			heard(true, gjson.Parse(text))
			p.send("%s", text)
		}
	}
}

func (p *peer) strike(expected []gjson.Result, got gjson.Result) []gjson.Result {
	for i, want := range expected {
		if holds(got, want) {
			return append(expected[:i], expected[i+1:]...)
		}
	}
	p.Fatalf("got  %s\nwant %s", got.Raw, expected)
	return nil
}
