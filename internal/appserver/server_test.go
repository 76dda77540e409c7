package appserver

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
)

const (
	push = `{"id":%d,"method":"action/approve","params":{"action":{"kind":"exec_command","command":["git","push","%[1]d"]}}}`
	list = `{"id":%d,"method":"action/approve","params":{"action":{"kind":"exec_command","command":["ls"]}}}`
)

// dialogues runs f on each file of testdata.
func dialogues(t *testing.T, f func(t *testing.T, dialogue string)) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no dialogues")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(file), func(t *testing.T) { f(t, string(text)) })
	}
}

func TestDialogues(t *testing.T) {
	dialogues(t, func(t *testing.T, dialogue string) { connect(t, nil).play(dialogue, func(bool, gjson.Result) {}) })
}

func TestManyRequestsOpenAtOnce(t *testing.T) {
	const n = 2000
	p := connect(t, nil)
	for i := range n {
		p.send(push, i)
	}
	var open []gjson.Result
	for range n {
		open = append(open, p.next())
	}
	p.send(list, n)
	if got := p.next(); got.Get("result.status").Str != "approved" {
		t.Fatalf("behind the open requests, got %s", got.Raw)
	}
	for _, r := range slices.Backward(open) {
		p.send(`{"id":%s,"result":{"decision":%q}}`, r.Get("id").Raw, []string{"accept", "decline"}[r.Get("params.itemId").Int()%2])
	}
	answered := map[int64]bool{}
	for range n {
		got := p.next()
		id := got.Get("id").Int()
		if want := []string{"approved", "denied"}[id%2]; got.Get("result.status").Str != want || answered[id] {
			t.Fatalf("got %s, want %s, once", got.Raw, want)
		}
		answered[id] = true
	}
}

func TestLimitOfWaitingRequests(t *testing.T) {
	p := connect(t, approval.ReviewerFunc(func(ctx context.Context, _ approval.Request) (approval.ReviewDecision, error) {
		<-ctx.Done()
		return approval.ReviewDecision{}, ctx.Err()
	}))
	p.send(`{"method":"turn/start","params":{"context":{"approvals_reviewer":"auto_review"}}}`)
	for i := range maxWaiting + 1 {
		p.send(push, i)
	}
	if got := p.next().Get("result"); got.Get("status").Str != "denied" || !strings.Contains(got.Get("message").Str, "limit of 10000") {
		t.Fatalf("got %s", got.Raw)
	}
	p.send(list, -1)
	if got := p.next(); got.Get("result.status").Str != "approved" {
		t.Fatalf("behind a slow Guardian, got %s", got.Raw)
	}
	p.send(`{"method":"turn/end"}`)
	for range maxWaiting {
		if got := p.next(); got.Get("result.status").Str != "aborted" {
			t.Fatalf("got %s", got.Raw)
		}
	}
}

func TestPipelinedActionsKeepTheirTurn(t *testing.T) {
	const n = 500
	p := connect(t, nil)
	for i := range n {
		p.send(list+"\n"+`{"method":"turn/start"}`, i)
	}
	p.in.Close()
	for range n {
		if got := p.next(); got.Get("result.status").Str != "approved" {
			t.Fatalf("got %s", got.Raw)
		}
	}
}

func TestRequestIsResolved(t *testing.T) {
	p := connect(t, nil)
	p.send(push, 7)
	p.next()
	p.send(`{"method":"request/cancel","params":{"id":7}}`)
	if got := <-p.lines; !holds(got, gjson.Parse(`{"method":"serverRequest/resolved","params":{"threadId":"default","requestId":0}}`)) {
		t.Errorf("got %s", got.Raw)
	}
}

func TestLinesAsPeopleSaveThem(t *testing.T) {
	p := connect(t, nil)
	p.send("%s", strings.Repeat("x", abi.MaxActionBytes+1))
	if got := p.next(); !strings.Contains(got.Get("error.message").Str, "16 MiB") {
		t.Errorf("got %s", got.Raw)
	}
	_, _ = io.WriteString(p.in, "\r\n\ufeff{\"id\":1,\"method\":\"initialize\"}\r\n\n\"\xff\"\n{\"id\":2,\"method\":\"initialize\"}")
	p.in.Close()
	for _, want := range []string{`{"id":1,"error":null}`, `{"error":{"code":-32700}}`, `{"id":2,"error":null}`} {
		if got := p.next(); !holds(got, gjson.Parse(want)) {
			t.Errorf("got %s, want %s", got.Raw, want)
		}
	}
}

func TestClientStopsReading(t *testing.T) {
	out, replies := io.Pipe()
	out.Close()
	in := strings.Repeat(strings.NewReplacer("%d", "1", "%[1]d", "1").Replace(push)+"\n", 1000)
	if err := Serve(t.Context(), strings.NewReader(in), replies, testConfig(t, nil)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
