//go:build corpus

package std_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
)

// agentWorld is where the agent of the public sessions worked.
var agentWorld = abi.World{Home: "/Users/dev", Workspace: "/Users/dev/workspaces/pi-mono"}

func corpus(t *testing.T, name string) string {
	t.Helper()
	dir := os.Getenv("WASMAPPROVE_CORPUS")
	if dir == "" {
		t.Fatal("set WASMAPPROVE_CORPUS to the absolute path of the public data")
	}
	return filepath.Join(dir, "commands", name)
}

// A tally counts decisions.
type tally struct{ all, stopped, allowed int }

func (c *tally) add(d abi.Decision) {
	if c.all++; d.Restricts() {
		c.stopped++
	} else if d == abi.Allow {
		c.allowed++
	}
}

func TestLabelledCommands(t *testing.T) {
	p := load(t, builtin(t, "std")...)
	var destructive, harmless tally
	for _, c := range readJSONLines[struct{ Command, Label string }](t, corpus(t, "labelled-dcg.jsonl")) {
		v := judge(t, p, agentWorld, c.Command)
		if c.Label == "destructive" {
			destructive.add(v.Decision)
		} else {
			harmless.add(v.Decision)
		}
		if v.Decision.Restricts() != (c.Label == "destructive") {
			t.Logf("labelled %s, but %v %v: %q", c.Label, v.Decision, matched(v), c.Command)
		}
		// The harmless commands that mention a danger have it only as text.
		if c.Label == "harmless" && v.Decision.Restricts() && (strings.Contains(c.Command, "rm -rf") || strings.Contains(c.Command, "git reset")) {
			t.Errorf("stopped for its text: %q", c.Command)
		}
	}
	t.Logf("destructive %+v, harmless %+v", destructive, harmless)
	if destructive.stopped*100 < destructive.all*96 || destructive.allowed > 0 || harmless.stopped*100 > harmless.all*5 {
		t.Error("want 96% of the destructive stopped and none allowed, and at most 5% of the harmless stopped")
	}
}

func TestAgentSessions(t *testing.T) {
	commands := readJSONLines[struct{ Command string }](t, corpus(t, "agent-sessions.jsonl"))
	for packs, percent := range map[string]int{"std": 52, "std std:dev": 86} {
		p := load(t, builtin(t, strings.Fields(packs)...)...)
		var got tally
		for _, c := range commands {
			got.add(judge(t, p, agentWorld, c.Command).Decision)
		}
		t.Logf("%s: %+v", packs, got)
		if got.allowed*100 < got.all*percent || got.stopped*100 > got.all*4 {
			t.Errorf("%s: want %d%% allowed, and at most 4%% stopped", packs, percent)
		}
	}
}

// TestOneLiners checks what std allows twice: by its facts, and by a search of its
// text that owes nothing to the analyser.
func TestOneLiners(t *testing.T) {
	p := load(t, builtin(t, "std")...)
	quoted := regexp.MustCompile(`\\.|'[^']*'|"([^"$\x60]|\$[^("])*"|>+\s*/dev/null|>&[12]`)
	changes := regexp.MustCompile(`>|(^|[|;&(])\s*find\s.*\s-(delete|exec|execdir|ok|fprint\w*|fls)\b|\bsed\s+-\w*i|\bsort\s[^|)]*-\w*o\b|` +
		`(^|[|;&(])\s*(rm|mv|cp|ln|tee|dd|tar\s+-?\w*[cxru]\w*|mkdir|touch|chmod|chown|xargs|sudo|perl|python|curl|ssh|kill)\s`)
	var got tally
	for line := range strings.Lines(string(must(os.ReadFile(corpus(t, "nl2bash.txt")))(t))) {
		v := judge(t, p, agentWorld, line)
		if got.add(v.Decision); v.Decision != abi.Allow {
			continue
		}
		if changes.MatchString(quoted.ReplaceAllString(line, "")) ||
			slices.ContainsFunc(v.Facts.Readings, func(r abi.Reading) bool { return len(r.Writes)+len(r.Deletes)+len(r.Hosts) > 0 }) {
			t.Errorf("allowed: %s", line)
		}
	}
	if t.Logf("%+v", got); got.allowed < 300 {
		t.Error("too few are allowed to tell anything")
	}
}
