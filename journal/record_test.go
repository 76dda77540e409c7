package journal_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/workload"
	"github.com/wasmapprove/wasmapprove/journal"
)

func script(text string) abi.Action {
	return abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", text}}
}

// record returns the journal of one session that is asked about the actions.
func record(t testing.TB, config approval.Config, actions ...abi.Action) []byte {
	t.Helper()
	var out bytes.Buffer
	r := journal.NewRecorder(&out, config.Policy, journal.Options{})
	config.Observe = r.Observe
	s := approval.NewSession(config)
	turn := s.Begin("", approval.Context{Sandbox: approval.WorkspaceWrite, Workspace: "/repo", Home: "/home/user"})
	for _, a := range actions {
		_, _ = turn.Approve(t.Context(), a)
	}
	if err := errors.Join(s.Close(), r.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func answering(answer func(approval.Request) approval.ReviewDecision) approval.Reviewer {
	return approval.ReviewerFunc(func(_ context.Context, r approval.Request) (approval.ReviewDecision, error) { return answer(r), nil })
}

// fill sets all that v has: each string to text, and each number to 1.
func fill(v reflect.Value, text string) {
	switch v.Addr().Interface().(type) {
	case *time.Time:
		v.Set(reflect.ValueOf(time.Unix(1e9, 5).UTC()))
		return
	case *json.RawMessage:
		v.SetBytes(abi.AppendStrings(nil, []string{text}))
		return
	case *approval.ReviewDecision:
		v.Set(reflect.ValueOf(approval.ReviewDecision{Rejection: text}))
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Tag.Get("json") != "-" {
				fill(value, text)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), text)
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(value, text)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(text), value)
	case reflect.String:
		v.SetString(text)
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

// A field that is added to a record must reach the journal, and come back.
func TestEveryFieldIsKept(t *testing.T) {
	var want, standard journal.Entry
	fill(reflect.ValueOf(&want).Elem(), "/é\n\"")
	want.Kind, want.Place = approval.DecisionRecord, journal.Place{File: "j", Line: 1}
	line := want.AppendJSON(nil)
	for got, err := range journal.Entries(input(line)) {
		if err != nil || !reflect.DeepEqual(got, &want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, &want)
		}
	}
	standard.Place = want.Place
	if err := json.Unmarshal(line, &standard); err != nil || !reflect.DeepEqual(standard, want) {
		t.Errorf("package json got %+v, %v\nwant %+v", standard, err, want)
	}
}

// So must one be masked, and the session's own record be left as it is.
func TestEveryFieldIsMasked(t *testing.T) {
	const text = "/a?password=hunter2"
	var given, want approval.Record
	for _, r := range []*approval.Record{&given, &want} {
		fill(reflect.ValueOf(r).Elem(), text)
		r.Kind = approval.DecisionRecord
	}
	var out bytes.Buffer
	journal.NewRecorder(&out, load(t, ""), journal.Options{}).Observe(given)
	if strings.Contains(out.String(), "hunter2") || !strings.Contains(out.String(), "MASKED_1") {
		t.Errorf("got %s", &out)
	}
	if !reflect.DeepEqual(given, want) {
		t.Errorf("the record became %+v", given)
	}
}

func TestSecretsStayOutOfResults(t *testing.T) {
	p := load(t, workload.Rules)
	user := answering(func(r approval.Request) approval.ReviewDecision {
		if r.Prefix != nil {
			return approval.ReviewDecision{Kind: approval.ApprovedWithPrefix, Prefix: r.Prefix}
		}
		return approval.ReviewDecision{Rejection: "Do not use password=hunter."}
	})
	data := record(t, approval.Config{Policy: p, User: user},
		script(`TOKEN=hunter; git push "$TOKEN"`), // a match has the value, with nothing to mark it
		script(`mysql -uroot -phunter`), script(`mysql -uroot -phunter db`), script(`mysql -uroot -phunter2`),
		script("cat > a <<EOF\nhunter\nEOF"),
		abi.Action{Kind: abi.ApplyPatch, Patch: "*** Begin Patch\n*** Add File: a\n+hunter\n*** End Patch"},
		abi.Action{Kind: abi.MCPToolCall, Tool: "Write", Arguments: []byte("{\n\"content\": \"hunter\"}")},
	)
	if bytes.Contains(data, []byte("hunter")) {
		t.Errorf("got %s", data)
	}
	if r := replay(t, journal.Replayer{Policy: p}, data); r.Same != 7 {
		t.Errorf("got %+v", r)
	}
}

func TestSecretsThatDifferStayApartInTheCache(t *testing.T) {
	p := load(t, "")
	user := answering(func(approval.Request) approval.ReviewDecision {
		return approval.ReviewDecision{Kind: approval.ApprovedForSession}
	})
	data := record(t, approval.Config{Policy: p, User: user}, script("mysql -pa"), script("mysql -pb"), script("mysql -pa"))
	var by []string
	r := replay(t, journal.Replayer{Policy: p, Visit: func(s *journal.Step) { by = append(by, s.Now.Outcome.By.String()) }}, data)
	if got := strings.Join(by, " "); got != "user user cache" || r.Same != 3 {
		t.Errorf("got %s in %+v", got, r)
	}
}

func TestMaskingThatChangesTheVerdictSaysSo(t *testing.T) {
	p := load(t, `rule(id = "tokens", when = command(text = "ghp_"), decision = "forbidden")`)
	data := record(t, approval.Config{Policy: p}, script("echo ghp_"+strings.Repeat("a1", 18)), script("echo ghp_"))
	if text := string(data); strings.Contains(text, "a1a1") || strings.Count(text, `"masking_changes_verdict":true`) != 1 ||
		strings.Count(text, `"rule":"tokens"`) != 2 {
		t.Errorf("got %s", data)
	}
	if r := replay(t, journal.Replayer{Policy: load(t, "")}, data); r.Masked != 1 || r.Changed() != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestWhatJSONCannotHold(t *testing.T) {
	p := load(t, workload.Rules)
	data := record(t, approval.Config{Policy: p},
		script("git push \xff"),
		abi.Action{Kind: abi.MCPToolCall, Tool: "t", Arguments: []byte("{\n")},
		abi.Action{Kind: abi.MCPToolCall, Tool: "t", Arguments: []byte(strings.Repeat("[", 199) + strings.Repeat("]", 199))},
		abi.Action{Kind: abi.NetworkAccess, Host: "a", Reason: strings.Repeat("\x01", 2<<20)},
	)
	if r := replay(t, journal.Replayer{Policy: p}, data); r.Same+r.Masked != 4 || r.Masked == 0 || len(data) > 8<<10 {
		t.Errorf("got %+v from %d bytes", r, len(data))
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestFullDiskWarnsOnceAndDecidesTheSame(t *testing.T) {
	p, warnings := load(t, workload.Rules), 0
	r := journal.NewRecorder(fullDisk{}, p, journal.Options{Warn: func(error) { warnings++ }})
	turn := approval.NewSession(approval.Config{Policy: p, Observe: r.Observe}).Begin("", approval.DefaultContext())
	_, allowed := turn.Approve(t.Context(), script("git status"))
	_, forbidden := turn.Approve(t.Context(), script("git push -f"))
	if err := r.Close(); allowed != nil || !errors.Is(forbidden, approval.ErrForbidden) || warnings != 1 || !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v, %v, %d warnings, %v", allowed, forbidden, warnings, err)
	}
}

func BenchmarkObserve(b *testing.B) {
	p := load(b, workload.Rules)
	var last approval.Record
	turn := approval.NewSession(approval.Config{Policy: p, Observe: func(r approval.Record) { last = r }}).Begin("", approval.DefaultContext())
	_, _ = turn.Approve(b.Context(), script("cd app && git diff --stat origin/main -- src/ docs/ 2>&1 | tail -n 20"))
	r := journal.NewRecorder(io.Discard, p, journal.Options{})
	b.ReportAllocs()
	for b.Loop() {
		r.Observe(last)
	}
}
