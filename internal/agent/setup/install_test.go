package setup

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

func newMachine(t *testing.T) *Machine {
	for _, name := range []string{
		"CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "PATH", geminiSystemSettings, "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
		"GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_RESTRICTED_MODE", "GEMINI_CLI_TRUSTED_FOLDERS_PATH",
	} {
		t.Setenv(name, "")
	}
	dir := workspace.Resolve(t.TempDir())
	return &Machine{Home: dir + "/home", Workspace: dir + "/repo", Etc: dir + "/etc", State: dir + "/state", Program: "/my bin/wasmapprove"}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func put(t *testing.T, path, text string) {
	t.Helper()
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o640) != nil {
		t.Fatal("cannot write", path)
	}
}

func get(path string) string { return string(must(readOptional(path))) }

func apply(t *testing.T, plan *Plan) {
	t.Helper()
	if err := plan.Apply(); err != nil {
		t.Fatal(err)
	}
}

const theirs = `{"matcher":"Bash","hooks":[{"type":"command","command":"lint"}]}`

func FuzzUninstallRestoresEveryByte(f *testing.F) {
	for _, text := range []string{
		"", " \n", "{}", "{}\n", "{ \n}\n\n", "{ // none yet\n}", "\ufeff{\r\n\t\"z\": 1.0,\r\n\t\"a\": \"\\u00e9\"\r\n}",
		`{"hooks":{}}`, `{"hooks": {"PreToolUse": [ ], "BeforeTool": [/* x */], "Stop": []}}`, `{"hooks":1,"hooks":{}}`,
		"// top\n{\n  \"hooks\": {\n    \"PreToolUse\": [\n      " + theirs + ", // mine\n    ],\n  },\n}\n",
	} {
		for i := range agent.Clients() {
			f.Add(text, uint8(i))
		}
	}
	f.Fuzz(func(t *testing.T, text string, client uint8) {
		m := newMachine(t)
		p := must(m.Place(agent.Clients()[client%3], User))
		put(t, p.Path, text)
		plan, err := m.Install(p, Options{})
		if err != nil || strings.Contains(text, programName) {
			return
		}
		theirs := handlers(must(readSettings(p.Path)))
		apply(t, plan)
		if _, others := m.split(must(readSettings(p.Path))); !slices.EqualFunc(others, theirs, func(a, b handler) bool {
			return slices.Equal(a.path(), b.path()) && a.fields.Raw == b.fields.Raw
		}) {
			t.Fatalf("the other hooks have changed: %q", get(p.Path))
		}
		if again := must(m.Install(p, Options{})); !m.Installed(p) || len(again.Changes) > 0 {
			t.Fatalf("it is not installed for good: %q", get(p.Path))
		}
		apply(t, must(m.Install(p, Options{Flags: []string{"--rules", "std"}})))
		if n := strings.Count(get(p.Path), programName+"' hook"); n != len(events(p.Client)) {
			t.Fatalf("there are %d hooks in %q", n, get(p.Path))
		}
		apply(t, must(m.Uninstall(p)))
		if files := must(os.ReadDir(filepath.Dir(p.Path))); get(p.Path) != text || len(files) != 1 {
			t.Fatalf("got %q, among %v", get(p.Path), files)
		}
	})
}

func TestUninstallRemovesWhatInstallMade(t *testing.T) {
	for _, c := range agent.Clients() {
		for _, scope := range []Scope{User, Project, Managed} {
			m := newMachine(t)
			p := must(m.Place(c, scope))
			apply(t, must(m.Install(p, Options{})))
			apply(t, must(m.Uninstall(p)))
			if _, err := os.Stat(filepath.Dir(p.Path)); err == nil {
				t.Errorf("the directory of %s is still there", p.Path)
			}
		}
	}
}

func TestEmptyCodexConfigStays(t *testing.T) {
	m := newMachine(t)
	p, config := must(m.Place(agent.Codex, User)), m.file(agent.Codex, User, codexConfig)
	put(t, config, "")
	apply(t, must(m.Install(p, Options{})))
	apply(t, must(m.Uninstall(p)))
	if text, err := os.ReadFile(config); err != nil || len(text) > 0 {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestLinkAndModeStay(t *testing.T) {
	m := newMachine(t)
	p, target := must(m.Place(agent.Claude, User)), m.Home+"/dotfiles/claude.json"
	put(t, target, "{}")
	if os.Mkdir(filepath.Dir(p.Path), 0o700) != nil || os.Symlink("../dotfiles/claude.json", p.Path) != nil {
		t.Fatal("cannot make the link")
	}
	mode := must(os.Stat(target)).Mode()
	apply(t, must(m.Install(p, Options{})))
	if must(os.Lstat(p.Path)).Mode().IsRegular() || must(os.Stat(target)).Mode() != mode || !strings.Contains(get(target), "hook claude") {
		t.Errorf("the link or the mode is lost, or the target is %q", get(target))
	}
}

func TestApplyOverwritesNoNewerEdit(t *testing.T) {
	m := newMachine(t)
	p := must(m.Place(agent.Claude, User))
	plan := must(m.Install(p, Options{}))
	put(t, p.Path, `{"new":1}`)
	if err := plan.Apply(); err == nil || get(p.Path) != `{"new":1}` {
		t.Errorf("got %v and %q", err, get(p.Path))
	}
}

func TestTrustHashIsCodexs(t *testing.T) {
	m := newMachine(t)
	p := must(m.Place(agent.Codex, User))
	put(t, p.Path, `{"hooks":{"PreToolUse":[{"matcher":"*","hooks":[{"type":"command","command":"wasmapprove hook codex","timeout":10}]}]}}`)
	h := handlers(must(readSettings(p.Path)))[0]
	if got, want := trustHash(&h), "sha256:e83adeff2ecc8dcfe7e17394cd93bec929e45975b30da725a43d66ee448a96ef"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLaterHooksStayTrustedInCodex(t *testing.T) {
	m := newMachine(t)
	p, config := must(m.Place(agent.Codex, User)), m.file(agent.Codex, User, codexConfig)
	apply(t, must(m.Install(p, Options{})))
	doc := must(readSettings(p.Path))
	if err := doc.Append([]string{"hooks", "PreToolUse"}, "", []byte(theirs)); err != nil {
		t.Fatal(err)
	}
	put(t, p.Path, string(doc.Bytes()))
	table := func(position string) string {
		return "[hooks.state.\"" + p.Path + ":pre_tool_use:" + position + "\"]\ntrusted_hash = \"theirs\"\n"
	}
	put(t, config, get(config)+table("1:0"))
	apply(t, must(m.Uninstall(p)))
	if got := get(config); got != table("0:0") || !strings.Contains(get(p.Path), "lint") || m.Installed(p) {
		t.Errorf("got %q and %q", got, get(p.Path))
	}
}

func TestObstacles(t *testing.T) {
	for _, c := range []struct {
		client     agent.Client
		scope      Scope
		file, text string
		want       string
	}{
		{agent.Claude, User, "repo/.claude/settings.local.json", `{"disableAllHooks":true}`, "disableAllHooks is true"},
		{agent.Claude, Managed, "repo/.claude/settings.json", `{"disableAllHooks":true}`, ""},
		{agent.Claude, User, "etc/claude-code/managed-settings.json", `{"allowManagedHooksOnly":true}`, "allowManagedHooksOnly"},
		{agent.Claude, User, "home/.claude/settings.json", "// mine\n{}", "make it plain JSON"},
		{agent.Claude, User, "home/.claude/settings.json", "\ufeff{}", ""},
		{agent.Claude, User, "etc/claude-code/managed-settings.d/10-team.json", `{"allowManagedHooksOnly":true}`, "10-team.json"},
		{agent.Codex, User, "home/.codex/config.toml", "features.codex_hooks = false", "codex_hooks is false"},
		{agent.Codex, User, "etc/codex/config.toml", "features.hooks = false", "features.hooks is false"},
		{agent.Gemini, User, "home/.gemini/settings.json", `{"a":1,}`, "trailing commas"},
		{agent.Gemini, User, "home/.gemini/settings.json", "\ufeff{}", "byte order mark"},
		{agent.Gemini, User, "etc/gemini-cli/system-defaults.json", `{"hooksConfig":{"enabled":false}}`, "system-defaults.json"},
		{agent.Codex, User, "home/.codex/hooks.json", `{"$schema":""}`, `for its key "$schema"`},
		{agent.Codex, User, "repo/.codex/config.toml", "features.hooks = false", "features.hooks is false"},
		{agent.Codex, User, "etc/codex/requirements.toml", "allow_managed_hooks_only = true", "allow_managed_hooks_only"},
		{agent.Codex, Project, "home/.codex/config.toml", "", "until you trust it"},
		{agent.Gemini, User, "home/.gemini/settings.json", "// mine\n{}", ""},
		{agent.Gemini, User, "repo/.gemini/settings.json", `{"hooksConfig":{"enabled":false}}`, "hooksConfig.enabled"},
		{agent.Gemini, Managed, "repo/.gemini/settings.json", `{"hooksConfig":{"disabled":["wasmapprove"]}}`, "hooksConfig.disabled"},
	} {
		m := newMachine(t)
		put(t, filepath.Join(filepath.Dir(m.Home), c.file), c.text)
		p := must(m.Place(c.client, c.scope))
		apply(t, must(m.Install(p, Options{})))
		if got := strings.Join(m.Obstacles(p), "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s with %s: got %q, want %q", c.file, c.text, got, c.want)
		}
	}
}

func TestGeminisEnvironmentIsFollowed(t *testing.T) {
	m := newMachine(t)
	t.Setenv(geminiSystemSettings, m.Etc+"/mine.json")
	if p := must(m.Place(agent.Gemini, Managed)); p.Path != m.Etc+"/mine.json" {
		t.Errorf("got %s", p.Path)
	}
	put(t, m.Etc+"/folders.json", `{"`+m.Etc+`/link":"TRUST_FOLDER"}`)
	if err := os.Symlink(m.Workspace, m.Etc+"/link"); err != nil || m.geminiTrusts() {
		t.Fatal("trusted from the start, or", err)
	}
	if t.Setenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH", m.Etc+"/folders.json"); !m.geminiTrusts() {
		t.Error("the folder is not trusted")
	}
	if t.Setenv("GEMINI_CLI_TRUST_WORKSPACE", "false"); m.geminiTrusts() {
		t.Error("the folder is still trusted")
	}
}

func TestPowerShellIsToldToRunAQuotedPath(t *testing.T) {
	for program, want := range map[string]string{
		"C:/bin/wasmapprove.exe":           "C:/bin/wasmapprove.exe hook gemini",
		"C:/Program Files/wasmapprove.exe": "& 'C:/Program Files/wasmapprove.exe' hook gemini",
	} {
		got := commandOn("windows", agent.Gemini, []string{program, "hook", "gemini"})
		h := handler{fields: gjson.ParseBytes(marshal(map[string]string{"command": got}))}
		if argv := new(Machine).argv(&h); got != want || len(argv) != 3 || argv[0] != program {
			t.Errorf("got %s, which is read as %q", got, argv)
		}
	}
}

func TestInstallWarnsOfAPoorProgram(t *testing.T) {
	open := filepath.Join(t.TempDir(), programName)
	if err := errors.Join(os.WriteFile(open, nil, 0o600), os.Chmod(open, 0o777)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		program string
		scope   Scope
		notes   int
	}{{open, User, 0}, {open, Managed, 1}, {"/gone/go-build1/b001/exe/wasmapprove", User, 1}} {
		m := &Machine{Program: c.program}
		plan, err := m.Install(Place{agent.Claude, c.scope, filepath.Join(t.TempDir(), "settings.json")}, Options{})
		if err != nil || len(plan.Notes) != c.notes {
			t.Errorf("%+v: got %+v, %v", c, plan, err)
		}
	}
}
