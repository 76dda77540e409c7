package approval

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/policy"
)

var update = flag.Bool("update", false, "rewrite testdata/further.txt")

// A goldenCase is one command, and what Codex did with it.
type goldenCase struct {
	ID, Rules, Cwd, Justification string
	Mode                          Mode `json:"approval_policy"`
	Sandbox                       Sandbox
	SandboxPermissions            abi.SandboxPermissions `json:"sandbox_permissions"`
	AdditionalPermissions         *abi.Permissions       `json:"additional_permissions"`
	PrefixRule                    []string               `json:"prefix_rule"`
	Argv                          []string
	Exact                         bool
	Expect                        struct {
		Outcome, Stage, Reason string
		Sandboxed              bool
		Prefix                 []string          `json:"proposed_amendment"`
		Decisions              []json.RawMessage `json:"available_decisions"`
	}
}

func (c *goldenCase) action() abi.Action {
	return abi.Action{
		Kind: abi.ExecCommand, Command: c.Argv, Cwd: c.Cwd, SandboxPermissions: c.SandboxPermissions,
		AdditionalPermissions: c.AdditionalPermissions, PrefixRule: c.PrefixRule, Justification: c.Justification,
	}
}

func TestCodexCases(t *testing.T) {
	data, err := os.ReadFile("../testdata/cases/exec-requirement.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	policies := map[string]*policy.Policy{}
	var further strings.Builder
	for line := range bytes.Lines(data) {
		var c goldenCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if policies[c.Rules] == nil {
			policies[c.Rules] = load(t, c.Rules)
		}
		t.Run(c.ID, func(t *testing.T) {
			r := newRig(t, Context{Mode: c.Mode, Sandbox: c.Sandbox}, func(config *Config) { config.Policy = policies[c.Rules] })
			o, _ := r.Approve(t.Context(), c.action())
			if c.Exact {
				c.compare(t, &o, &r.user)
				return
			}
			fmt.Fprintf(&further, "%s %s %s %q\n\tCodex %s; here %s\n", c.ID, c.Mode, c.SandboxPermissions, c.Argv[2], c.Expect.Outcome, describe(o.Requirement))
		})
	}

	// Where scripts are read further than Codex reads them, the answers are pinned.
	const pinned = "testdata/further.txt"
	if *update {
		if err := os.WriteFile(pinned, []byte(further.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(pinned)
	if err != nil {
		t.Fatal(err)
	}
	if got := further.String(); got != string(want) {
		t.Errorf("%s is out of date; run with -update and read the diff", pinned)
	}
}

func (c *goldenCase) compare(t *testing.T, o *Outcome, user *desk) {
	want, r := &c.Expect, o.Requirement
	outcome := map[RequirementType]string{Skip: "ran", NeedsApproval: "asked", Forbidden: "forbidden"}[r.Type]
	if outcome != want.Outcome {
		t.Fatalf("%q: got %s, want %s", c.Argv, describe(r), want.Outcome)
	}
	switch {
	case r.Type == Skip:
		equal(t, "sandboxed", !o.Attempt.Unsandboxed, want.Sandboxed)
	case r.Type == NeedsApproval:
		asked := user.last()
		equal(t, "reason", asked.Why(), want.Reason)
		equal(t, "decisions", len(asked.Decisions()), len(want.Decisions))
		if !slices.Equal(asked.Prefix, want.Prefix) {
			t.Errorf("%q: proposed %q, want %q", c.Argv, asked.Prefix, want.Prefix)
		}
	case want.Stage == "policy":
		equal(t, "reason", r.Reason, want.Reason)
	}
}

func describe(r Requirement) string {
	text := r.Type.String()
	if r.BypassSandbox {
		text += " bypass"
	}
	if r.Prefix != nil {
		text += " [" + shell.Join(r.Prefix) + "]"
	}
	return strings.ReplaceAll(strings.TrimSuffix(text+": "+r.Reason, ": "), "\n", `\n`)
}
