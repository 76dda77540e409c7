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
	"unicode/utf8"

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

// wideWord has a character across the end of a block, wherever it is written.
var wideWord = strings.Repeat("é中\ufeff\u0085😀a", 300)

func load(t *testing.T, dir string) *policy.Policy {
	t.Helper()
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
	t.Cleanup(func() { p.Close() })
	return p
}

func TestSavedRulesLoad(t *testing.T) {
	dir := t.TempDir()
	argv := append([]string{"echo"}, awkwardWords...)
	save(t, dir, prefix(argv...), approval.Amendment{Host: "h.example", Protocol: "http"}, approval.Amendment{Tool: "mcp__db__list"})
	save(t, dir, prefix("echo", wideWord), prefix("echo", wideWord))
	if text := content(t, dir, "default.rules"); strings.Count(text, "\n") != 3 || !strings.Contains(text, `\u00e9\u4e2d`) {
		t.Errorf("want the wide word once, in escapes; got\n%s", text)
	}
	p := load(t, dir)
	for _, a := range []abi.Action{
		{Kind: abi.ExecCommand, Command: argv},
		{Kind: abi.ExecCommand, Command: []string{"echo", wideWord}},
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

func TestNoBlockEndsInsideACharacter(t *testing.T) {
	const line = `prefix_rule(pattern=["é中😀"], decision="allow")`
	var escaped int
	for size := range blockSize {
		before := bytes.Repeat([]byte("\n"), size)
		f := &dyingFile{Reader: bytes.NewReader(before), data: before, budget: 2 * blockSize}
		if err := appendLine(f, []byte(line)); err != nil || !utf8.Valid(f.data[:min(len(f.data), blockSize)]) {
			t.Fatalf("after %d bytes: %q, %v", size, f.data[size:], err)
		}
		if !bytes.Contains(f.data, []byte(line)) {
			escaped++
		}
	}
	if want := len("é中😀") - 3; escaped != want {
		t.Errorf("escaped at %d offsets, want only the %d that need it", escaped, want)
	}
}

// The writer is killed as soon as its file grows, and so in the middle of a long line.
func TestAKilledWriterLeavesAPolicyThatLoads(t *testing.T) {
	if dir := os.Getenv("FILESTORE_TEST_DIR"); dir != "" {
		save(t, dir, prefix("echo", strings.Repeat("中", 1<<18)))
		return
	}
	for round := range 3 {
		dir, kept := t.TempDir(), strings.Repeat("k", 1+round)
		save(t, dir, prefix(kept))
		before := content(t, dir, "default.rules")
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "FILESTORE_TEST_DIR="+dir)
		killOnceItGrows(t, child, filepath.Join(dir, "default.rules"), len(before))

		if v, err := load(t, dir).Evaluate(abi.Action{Kind: abi.ExecCommand, Command: []string{kept}}, abi.World{}); v.Decision != abi.Allow {
			t.Fatalf("the earlier rule gives %s, %v", v.Decision, err)
		}
		save(t, dir, prefix("next"))
		text := content(t, dir, "default.rules")
		if lines := strings.Count(text, "\n"); !strings.HasPrefix(text, before) || strings.Count(text, "prefix_rule(") != lines {
			t.Fatalf("the next save leaves %.200q", text)
		}
	}
}

func killOnceItGrows(t *testing.T, child *exec.Cmd, file string, size int) {
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{}, 1)
	go func() {
		_ = child.Wait()
		ended <- struct{}{}
	}()
	for len(ended) == 0 {
		if info, err := os.Stat(file); err == nil && info.Size() > int64(size) {
			_ = child.Process.Kill()
			break
		}
	}
	<-ended
	if info, err := os.Stat(file); err != nil || info.Size() == int64(size) {
		t.Fatalf("the writer wrote nothing: %v", err)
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
