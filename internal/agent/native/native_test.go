package native

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/policy"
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

func load(t *testing.T, r *Result) *policy.Policy {
	result, err := compile.Bundle(compile.Options{}, compile.Source{Name: "imported.rules", Text: []byte(r.Rules)})
	if err != nil {
		t.Fatalf("%v in\n%s", err, r.Rules)
	}
	p, err := policy.Load(result.Bundle)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return p
}

func checkLines(t *testing.T, lines string, r *Result) {
	p, notes := load(t, r), r.Inexact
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

// Whatever an entry says, the rules load, and it stays within its own rule.
func FuzzEntry(f *testing.F) {
	for _, entry := range []string{`Bash(a "), rule("x" *)`, "Bash(a\nb:*)", "Read(./{a,b}[c-)", `Edit(//\)`, "WebFetch(domain:É.example)", "mcp__{a,b}", "Read(.)", "Read(/)", "Bash(:*)"} {
		f.Add(entry)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		text := abi.AppendString(nil, entry)
		for _, list := range []string{"allow", "deny"} {
			r, err := Import(agent.Claude, []File{{Path: "/s.json", Text: []byte(`{"permissions":{"` + list + `":[` + string(text) + `]}}`)}})
			if err != nil {
				return
			}
			if rules, err := load(t, r).Rules(); err != nil || len(rules) > 1 {
				t.Fatalf("got %d rules, %v", len(rules), err)
			}
		}
	})
}
