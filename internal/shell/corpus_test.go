//go:build corpus

package shell

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// corpus returns the commands of a file that has one on each line, bare or in JSON.
func corpus(t testing.TB, name string) (scripts []string) {
	text, err := os.ReadFile(filepath.Join(os.Getenv("WASMAPPROVE_CORPUS"), "commands", name))
	if err != nil {
		t.Fatalf("%v (is WASMAPPROVE_CORPUS set?)", err)
	}
	for line := range strings.Lines(string(text)) {
		entry := struct{ Command string }{line}
		if strings.HasSuffix(name, ".jsonl") {
			if err := json.Unmarshal([]byte(line), &entry); err != nil {
				t.Fatal(err)
			}
		}
		scripts = append(scripts, entry.Command)
	}
	return scripts
}

func TestCorpusIsReadable(t *testing.T) {
	for _, name := range []string{"agent-sessions.jsonl", "labelled-dcg.jsonl", "nl2bash.txt"} {
		scripts, counts := corpus(t, name), map[string]int{}
		for _, script := range scripts {
			counts[status(mustRead(t, script))]++
		}
		if t.Log(name, counts); counts["unreadable"] > len(scripts)/20 {
			t.Errorf("%s: more than 5%% is unreadable", name)
		}
	}
}

func BenchmarkAgentCommands(b *testing.B) { compareWithParser(b, corpus(b, "agent-sessions.jsonl")) }
