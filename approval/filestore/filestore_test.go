package filestore

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/policy"
)

func prefix(words ...string) approval.Amendment { return approval.Amendment{Prefix: words} }

func save(t *testing.T, dir string, amendments ...approval.Amendment) {
	t.Helper()
	for _, a := range amendments {
		if err := Dir(dir).Save(a); err != nil {
			t.Fatal(err)
		}
	}
}

func content(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestFormat(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "rules")
	save(t, dir, prefix("cargo", "test"), prefix("cargo", "test"),
		approval.Amendment{Host: "example.com", Protocol: "https"},
		approval.Amendment{Host: "::1", Protocol: "socks5_tcp", Deny: true},
		approval.Amendment{Tool: "mcp__db__list"})
	want := `prefix_rule(pattern=["cargo", "test"], decision="allow")
network_rule(host="example.com", protocol="https", decision="allow", justification="Allow https_connect access to example.com")
network_rule(host="::1", protocol="socks5_tcp", decision="deny", justification="Deny socks5_tcp access to ::1")
rule(id="always.mcp__db__list", when=tool("mcp__db__list"), decision="allow")
`
	if got := content(t, dir, "default.rules") + content(t, dir, "tools.rules"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const line = `prefix_rule(pattern=["ls"], decision="allow")`
	for before, want := range map[string]string{
		"# mine":                         "# mine\n" + line + "\n",
		"\ufeff" + line + "\r\n":         "\ufeff" + line + "\r\n",
		"# " + line + "\n":               "# " + line + "\n" + line + "\n",
		"# mine\n#refix_rule(pattern=[1": "# mine\n" + line + "\n",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "default.rules"), []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		if save(t, dir, prefix("ls")); content(t, dir, "default.rules") != want {
			t.Errorf("%q became %q", before, content(t, dir, "default.rules"))
		}
	}
}

func TestWhatNoRuleCanSay(t *testing.T) {
	dir := t.TempDir()
	for _, a := range []approval.Amendment{
		{}, prefix("a\xff"), {Tool: "mcp__*"}, {Host: "h", Protocol: "ftp"},
		{Host: "*.example", Protocol: "http"}, {Host: "a/b", Protocol: "http"}, {Host: "h:80", Protocol: "http"},
	} {
		if Dir(dir).Save(a) == nil {
			t.Errorf("%+v was saved", a)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("left %v", entries)
	}
}

// awkwardWords must come back from a rules file as they went in.
var awkwardWords = []string{"", `"]) + fail("`, `\`, "a\nb\r\t", "\x01\x7f", "é\u2028😀", "{x}", "#", "'"}

func TestSavedRulesLoad(t *testing.T) {
	dir := t.TempDir()
	argv := append([]string{"echo"}, awkwardWords...)
	save(t, dir, prefix(argv...), approval.Amendment{Host: "h.example", Protocol: "http"}, approval.Amendment{Tool: "mcp__db__list"})
	sources, err := compile.Dir(os.DirFS(dir), dir)
	if err != nil {
		t.Fatal(err)
	}
	built, err := compile.Bundle(compile.Options{}, sources...)
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.Load(built.Bundle)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	for _, a := range []abi.Action{
		{Kind: abi.ExecCommand, Command: argv},
		{Kind: abi.NetworkAccess, Host: "h.example"},
		{Kind: abi.MCPToolCall, Server: "db", Tool: "list"},
	} {
		if v, err := p.Evaluate(a, abi.World{}); v.Decision != abi.Allow {
			t.Errorf("%s is %s, %v", a.Kind, v.Decision, err)
		}
	}
}

// A dyingFile takes so many bytes, and then nothing more happens to it: its
// writer has been killed. With a full disk it can still be truncated.
type dyingFile struct {
	*bytes.Reader
	data     []byte
	budget   int
	diskFull bool
}

func (f *dyingFile) WriteAt(p []byte, at int64) (int, error) {
	n := min(len(p), f.budget)
	f.budget -= n
	f.data = append(f.data, make([]byte, max(0, int(at)+n-len(f.data)))...)
	if copy(f.data[at:], p[:n]); n < len(p) {
		return n, errors.New("cut short")
	}
	return n, nil
}

func (f *dyingFile) Truncate(size int64) error {
	if f.budget > 0 || f.diskFull {
		f.data = f.data[:size]
	}
	return nil
}

func (f *dyingFile) Sync() error { return nil }

func TestAWriteCutShortAtAnyByte(t *testing.T) {
	const before, line, next = `prefix_rule(["a"])`, `prefix_rule(pattern=["b"], decision="allow")`, `prefix_rule(["c"])`
	open := func(data []byte, budget int, diskFull bool) *dyingFile {
		return &dyingFile{bytes.NewReader(data), slices.Clone(data), budget, diskFull}
	}
	rules := func(data []byte) string {
		return strings.Join(slices.DeleteFunc(strings.Split(string(data), "\n"), func(l string) bool { return l == "" || l[0] == '#' }), " ")
	}
	for budget := range len(line) + 3 {
		full := open([]byte(before), budget, true)
		if err := appendLine(full, []byte(line)); err == nil || string(full.data) != before {
			t.Errorf("a disk full after %d bytes leaves %q, %v", budget, full.data, err)
		}
		killed := open([]byte(before), budget, false)
		if err := appendLine(killed, []byte(line)); err == nil || rules(killed.data) != before {
			t.Errorf("a kill after %d bytes leaves %q, %v", budget, killed.data, err)
		}
		later := open(killed.data, 1000, false)
		if err := appendLine(later, []byte(next)); err != nil || rules(later.data) != before+" "+next {
			t.Errorf("the next write leaves %q, %v", later.data, err)
		}
	}
}

func TestProcessesRace(t *testing.T) {
	const writers, each = 4, 10
	if dir := os.Getenv("FILESTORE_TEST_DIR"); dir != "" {
		for i := range each {
			save(t, dir, prefix("shared", fmt.Sprint(i)), prefix("own", fmt.Sprint(os.Getpid(), i)))
		}
		return
	}
	dir := t.TempDir()
	var children []*exec.Cmd
	for range writers {
		child := exec.Command(os.Args[0], "-test.run=^TestProcessesRace$")
		child.Env = append(os.Environ(), "FILESTORE_TEST_DIR="+dir)
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		children = append(children, child)
	}
	for _, child := range children {
		if err := child.Wait(); err != nil {
			t.Error(err)
		}
	}
	text := content(t, dir, "default.rules")
	const want = (writers + 1) * each
	if strings.Count(text, "\n") != want || strings.Count(text, "prefix_rule(") != want || strings.Count(text, `"allow")`+"\n") != want {
		t.Errorf("want %d whole lines, got\n%s", want, text)
	}
}
