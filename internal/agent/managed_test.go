package agent

import (
	"regexp"
	"testing"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/agent/grant"
	"github.com/wasmapprove/wasmapprove/policy"
)

func TestGrantDoesNotLiftAManagedBan(t *testing.T) {
	g := newGate(t)
	reason := decide(t, g, Codex, PreToolUse, "Bash", "ask").Reason
	request, err := g.Grants.Find(regexp.MustCompile(`wasmapprove approve (\S+)`).FindStringSubmatch(reason)[1])
	if err != nil {
		t.Fatal(err)
	}
	if err := g.Grants.Grant(request, grant.Session); err != nil {
		t.Fatal(err)
	}
	if a := decide(t, g, Codex, PreToolUse, "Bash", "ask"); a.Decision == Deny {
		t.Fatalf("the grant does not work: %+v", a)
	}

	result, err := compile.Bundle(compile.Options{}, compile.Source{Name: "m.rules", Text: []byte(`prefix_rule(["ask"], "forbidden")`)})
	if err != nil {
		t.Fatal(err)
	}
	b, err := bundle.Open(result.Bundle)
	if err != nil {
		t.Fatal(err)
	}
	if g.Session.Policy, err = g.Session.Policy.With(policy.Layer{Level: policy.Managed, Bundle: b}); err != nil {
		t.Fatal(err)
	}
	defer g.Session.Policy.Close()
	for _, event := range []Event{PreToolUse, PermissionRequest} {
		if a := decide(t, g, Codex, event, "Bash", "ask"); a.Decision != Deny {
			t.Errorf("at %s: %+v", event, a)
		}
	}
}
