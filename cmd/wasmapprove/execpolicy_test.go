package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A codexCase is one run of "codex execpolicy check".
type codexCase struct {
	Name                 string
	Rules, Args, Command []string
	Exit                 int
	Stdout               *struct {
		MatchedRules []struct {
			PrefixRuleMatch struct {
				MatchedPrefix   []string `json:"matchedPrefix"`
				Decision        string   `json:"decision"`
				ResolvedProgram string   `json:"resolvedProgram,omitempty"`
				Justification   string   `json:"justification,omitempty"`
			} `json:"prefixRuleMatch"`
		} `json:"matchedRules"`
		Decision string `json:"decision,omitempty"`
	}
}

// harmlessSyntax names the cases that Codex refuses and we choose to accept.
var harmlessSyntax = []string{
	"text/bom", "text/tab-indent", "text/tab-between", "text/tab-trailing", "dialect/varargs-tuple", "example/tuple-example",
}

// output returns the bytes that Codex printed.
func (c *codexCase) output() string {
	if c.Stdout == nil {
		return ""
	}
	var out strings.Builder
	e := json.NewEncoder(&out)
	e.SetEscapeHTML(false)
	if slices.Contains(c.Args, "--pretty") {
		e.SetIndent("", "  ")
	}
	_ = e.Encode(c.Stdout)
	return strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029").Replace(out.String())
}

func TestExecpolicyCases(t *testing.T) {
	data, err := os.ReadFile("../../testdata/cases/execpolicy-check.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c codexCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			c.run(t)
		})
	}
}

func (c *codexCase) run(t *testing.T) {
	dir := t.TempDir()
	args := append([]string{"execpolicy", "check"}, c.Args...)
	for i, text := range c.Rules {
		name := fmt.Sprintf("%d.rules", i)
		writeTestFile(t, filepath.Join(dir, name), text)
		args = append(args, "--rules", name)
	}
	got := runIn(t, dir, "wasmapprove", slices.Concat(args, []string{"--"}, c.Command)...)
	if slices.Contains(harmlessSyntax, c.Name) {
		if got.status != 0 || !strings.Contains(got.stdout, "prefixRuleMatch") {
			t.Errorf("got %+v, want a match", got)
		}
		return
	}
	if got.status != c.Exit || got.stdout != c.output() {
		t.Errorf("got %+v, want status %d and %q", got, c.Exit, c.output())
	}
	if c.Exit == 1 && !strings.HasPrefix(got.stderr, "Error: failed to parse policy at ") {
		t.Errorf("got the message %q", got.stderr)
	}
}
