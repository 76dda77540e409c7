package native

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/policytest"
)

// Each archive is named for its client, and has that client's files. Its comment
// has lines of a decision and an action, or of "inexact" and the start of a note.
func TestImports(t *testing.T) {
	t.Setenv("HOME", "/home/user")
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var files []File
			for _, f := range archive.Files {
				project, _, _ := strings.Cut(f.Name, "/.")
				files = append(files, File{Path: f.Name, Text: f.Data, Project: strings.TrimPrefix(project, "/home/user")})
			}
			client, _, _ := strings.Cut(filepath.Base(path), "-")
			r, err := Import(agent.Client(client), files)
			if err != nil {
				t.Fatal(err)
			}
			checkLines(t, string(archive.Comment), r)
		})
	}
}

func checkLines(t *testing.T, lines string, r *Result) {
	p, notes := policytest.Load(t, r.Rules), r.Inexact
	for line := range strings.Lines(lines) {
		want, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch want {
		case "", "#":
		case "inexact":
			if len(notes) == 0 || !strings.HasPrefix(notes[0], text) {
				t.Fatalf("want the note %q next in %q", text, notes)
			}
			notes = notes[1:]
		default:
			v, err := p.Evaluate(actionOf(text), abi.World{Home: "/home/user", Workspace: "/repo"})
			got := v.Decision.String()
			if v.BypassSandbox {
				got = "unsandboxed"
			}
			if err != nil || got != want {
				t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
			}
		}
	}
	if len(notes) > 0 {
		t.Errorf("more notes: %q", notes)
	}
}

// actionOf reads a script, or @read, @write, @host or @tool and a name.
func actionOf(text string) abi.Action {
	a := abi.Action{Cwd: "/repo"}
	if rest, ok := strings.CutPrefix(text, "@elsewhere "); ok {
		a.Cwd, text = "/other", rest
	}
	switch verb, name, _ := strings.Cut(text, " "); verb {
	case "@read":
		a.Kind, a.Files = abi.ReadFile, []string{name}
	case "@write":
		a.Kind, a.Files = abi.ApplyPatch, []string{name}
	case "@host":
		a.Kind, a.Host = abi.NetworkAccess, name
	case "@tool":
		a.Kind, a.Tool = abi.MCPToolCall, name
	default:
		a.Kind, a.Command = abi.ExecCommand, []string{"bash", "-lc", text}
	}
	return a
}

// Whatever an entry says, the rules load. It makes one rule of its own decision,
// which lifts no sandbox, or else there is a note.
func FuzzEntry(f *testing.F) {
	places := []struct {
		client     agent.Client
		name, text string
		decision   abi.Decision
	}{
		{agent.Claude, "s.json", `{"permissions":{"allow":[%s]}}`, abi.Allow},
		{agent.Claude, "s.json", `{"permissions":{"deny":[%s]}}`, abi.Forbidden},
		{agent.Gemini, "s.json", `{"tools":{"allowed":[%s]}}`, abi.Allow},
		{agent.Gemini, "s.json", `{"tools":{"exclude":[%s]}}`, abi.Forbidden},
		{agent.Gemini, "p.toml", "[[rule]]\ntoolName = 'run_shell_command'\ndecision = 'ask_user'\npriority = 1\ncommandRegex = %s", abi.Prompt},
	}
	for _, entry := range []string{
		`Bash(a "), rule("x" *)`, "Bash(a\nb:*)", "Read(./{a,b}[c-)", `Edit(//\)`, "WebFetch(domain:É.example)", "mcp__{a,b}",
		"Read(.)", "Read(/)", "Bash(:*)", "run_shell_command(git log)", `rm\s+-r`, "Bash(a\b*)", "Read([z-a])",
	} {
		for i := range places {
			f.Add(entry, uint8(i), i == 0)
		}
	}
	f.Fuzz(func(t *testing.T, entry string, place uint8, inProject bool) {
		p := places[int(place)%len(places)]
		file := File{Path: "/repo/" + p.name, Text: fmt.Appendf(nil, p.text, abi.AppendString(nil, entry))}
		if inProject {
			file.Project = "/repo"
		}
		r, err := Import(p.client, []File{file})
		if err != nil {
			return
		}
		t.Log(r.Rules)
		rules, err := policytest.Load(t, r.Rules).Rules()
		if err != nil || len(rules) > 1 || len(rules)+len(r.Inexact) == 0 && !strings.Contains(entry, "(!") {
			t.Fatalf("got %d rules and the notes %q, %v", len(rules), r.Inexact, err)
		}
		for _, rule := range rules {
			if rule.Decision != p.decision || rule.BypassSandbox {
				t.Errorf("got %+v", rule)
			}
		}
	})
}

func TestFilesThatAreNotUTF8AreRefused(t *testing.T) {
	for _, c := range []agent.Client{agent.Codex, agent.Claude, agent.Gemini} {
		for _, text := range []string{"\xff\xfe#\x00\n\x00", "# caf\xe9\n"} {
			_, err := Import(c, []File{{Path: "saved", Text: []byte(text)}})
			if err == nil || !strings.Contains(err.Error(), "saved: the file is not UTF-8 text") {
				t.Errorf("%s, %q: got %v", c, text, err)
			}
		}
	}
}
