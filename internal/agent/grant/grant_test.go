package grant

import (
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func granted(t *testing.T, scope Scope) (Store, Request) {
	s, r := In(t.TempDir()), Request{Agent: "codex", Session: "s", Dir: "/repo", Tool: "Bash", Action: "git push", Reason: "why"}
	if err := s.Ask(&r); err != nil || s.Take(&r) {
		t.Fatalf("asking failed with %v, or was enough", err)
	}
	found, err := s.Find(strings.ToLower(r.Code()))
	if err != nil || *found != r || s.Grant(found, scope) != nil {
		t.Fatalf("found %+v, %v", found, err)
	}
	if _, err := s.Find(r.Code()); err == nil {
		t.Error("the request still waits")
	}
	return s, r
}

func TestOnceIsTakenOnce(t *testing.T) {
	s, r := granted(t, Once)
	var taken atomic.Int32
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			if s.Take(&r) {
				taken.Add(1)
			}
		})
	}
	if all.Wait(); taken.Load() != 1 {
		t.Errorf("it was taken %d times", taken.Load())
	}
}

func TestGrantIsBound(t *testing.T) {
	s, r := granted(t, Session)
	for _, field := range []*string{&r.Agent, &r.Session, &r.Dir, &r.Tool, &r.Action} {
		was := *field
		if *field += " "; s.Take(&r) {
			t.Errorf("it covers %+v", r)
		}
		if *field = was; !s.Take(&r) {
			t.Error("it is spent")
		}
	}
}

func TestGrantsExpire(t *testing.T) {
	for _, scope := range []Scope{Once, Session} {
		for _, age := range []time.Duration{scope.lifetime(), -time.Hour} {
			s, r := granted(t, scope)
			if err := os.Chtimes(s.path(r.key(), scope), time.Time{}, time.Now().Add(-age)); err != nil || s.Take(&r) {
				t.Errorf("%s is good at an age of %v (%v)", scope, age, err)
			}
		}
	}
}

func TestFindChecksTheRequest(t *testing.T) {
	s, r := granted(t, Once)
	if err := os.WriteFile(s.path(r.Code(), pending), []byte(`{"action":"ls"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if found, err := s.Find(r.Code()); err == nil {
		t.Errorf("found %+v", found)
	}
}
