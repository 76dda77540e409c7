//go:build sandbox

package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestSandboxDocs(t *testing.T) {
	followPages(t, "sandbox", func(*testscript.Env) error { return nil })
}

// expectPage waits for text as a page has it, without the carriage returns.
func (s *screen) expectPage(text string) *screen {
	s.Helper()
	return s.expect(strings.ReplaceAll(strings.TrimSpace(text), "\n", "\r\n"))
}

func TestSandboxDocsPromptOfRun(t *testing.T) {
	d := newDesk(t)
	notes := d.dir + "/notes"
	shown := strings.NewReplacer("/srv/notes", notes, "/home/me/app", d.project).Replace(docBlock(t, "docs/run.md", "Allow?").text)
	d.inTerminal("-c", retrying+"touch "+notes).expectPage(shown).press("n\n")
}

func TestSandboxDocsApprovingWithACode(t *testing.T) {
	d := newDesk(t)
	d.write("config/wasmapprove/team.rules", `rule("team.deploy", command("deploy.sh"), "prompt", justification = "Ships to customers.")`)
	const call = `echo '{"hook_event_name":"PreToolUse","session_id":"01a2d5b1","cwd":"/home/user/shop","tool_name":"Bash",` +
		`"tool_input":{"command":"./deploy.sh production"}}' | wasmapprove hook codex`
	code := regexp.MustCompile(`wasmapprove approve \w+`)
	command, shown, _ := strings.Cut(docBlock(t, "docs/agents.md", "$ wasmapprove approve").text, "\n")
	question, result, _ := strings.Cut(shown, ": o\n")
	command = code.ReplaceAllString(command[2:], code.FindString(d.sh(call).stdout))
	d.inTerminal("-c", command).expectPage(question).press("o\n").expectPage(result)
	d.mustPass(call)
}
