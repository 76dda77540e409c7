package main

import (
	"bufio"
	"io"
	"os/exec"
	"strings"
	"testing"
)

// converse takes the client's part in a dialogue with serve. The page leaves keys out.
func converse(t *testing.T, dialogue string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "wasmapprove", "serve", "--approval-policy", "untrusted")
	cmd.Dir = t.TempDir()
	cmd.Env = homeIn(cmd.Dir)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { in.Close(); _ = cmd.Wait() }()
	replies := bufio.NewReader(out)
	for line := range strings.Lines(dialogue) {
		if message, ours := strings.CutPrefix(line, "> "); ours {
			_, _ = io.WriteString(in, message)
		} else if got, _ := replies.ReadString('\n'); !abridges(line[2:], got) {
			t.Fatalf("got %sshown %s", got, line)
		}
	}
}

func TestDocsDialogueWithServe(t *testing.T) {
	converse(t, docBlock(t, "docs/serve.md", "action/approve").text)
}

func TestDocsAmendmentsForServe(t *testing.T) {
	actions := []string{`{"kind":"exec_command","command":["cargo","build"]}`, `{"kind":"network_access","host":"example.com"}`}
	for i, decision := range strings.Fields(docBlock(t, "docs/serve.md", "acceptWithExecpolicyAmendment").text) {
		converse(t, `> {"id":1,"method":"action/approve","params":{"action":`+actions[i]+`}}
< {"id":0}
> {"id":0,"result":{"decision":`+decision+`}}
< {"method":"serverRequest/resolved"}
< {"id":1,"result":{"status":"approved","amendment":{}}}
`)
	}
}
