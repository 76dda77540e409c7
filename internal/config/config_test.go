package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/sources"
)

func TestMain(m *testing.M) {
	sources.ServeChild()
	os.Exit(m.Run())
}

// machine writes files, given as pairs of a path and a text.
func machine(t *testing.T, files ...string) (dirs Dirs, project string) {
	t.Helper()
	root := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(root, files[i])
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(files[i+1]), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return Dirs{Managed: root + "/etc", User: root + "/user", State: root + "/state", Home: root + "/home"}, root + "/repo"
}

func TestManagedSettingsWin(t *testing.T) {
	dirs, _ := machine(t,
		"etc/config.toml", "log_only = false\nreviewer = 'user'",
		"user/config.toml", "log_only = true\nunattended = true\nreviewer = 'auto_review'\nguardian = {endpoint = 'https://a.example', model = 'm'}")
	c, err := Read(dirs, "")
	if err != nil {
		t.Fatal(err)
	}
	logOnly, _ := c.LogOnly()
	if g, managed := c.Guardian(); logOnly || !c.Unattended() || !c.std() || c.Reviewer() != approval.ToUser || g == nil || managed {
		t.Errorf("got %+v", c)
	}
}

func TestWhatIsNamedAndMissingIsAnError(t *testing.T) {
	for want, files := range map[string][]string{
		"user layer: cannot read":  {"user/config.toml", "std = false\nrules = ['~/gone']"},
		"gone.wasm":                {"etc/config.toml", "bundles = ['gone.wasm']"},
		"has no home directory":    {"etc/config.toml", "rules = ['~/mine']"},
		"at most 128 KiB":          {"user/config.toml", strings.Repeat("#", maxFileBytes+1)},
		"not a regular file":       {"user/config.toml/x", ""},
		"a path is empty":          {"user/config.toml", "rules = ['']"},
		"built-in packs":           {"user/config.toml", "rules = ['std:gti']"},
		`unknown reviewer "robot"`: {"user/config.toml", "reviewer = 'robot'"},
	} {
		dirs, _ := machine(t, files...)
		c, err := Read(dirs, "")
		if err == nil {
			_, _, err = c.Load(t.Context(), sources.Loader{}, nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", files, err, want)
		}
	}
}

func TestBrokenLinkIsNotAbsence(t *testing.T) {
	dirs, _ := machine(t, "user/x", "")
	if err := os.Symlink("gone", dirs.User+"/config.toml"); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(dirs, ""); err == nil {
		t.Error("it was read as empty")
	}
}

func TestTrustCoversHelpersAndDetectsDamage(t *testing.T) {
	dirs, project := machine(t,
		"repo/.wasmapprove/a.rules", `load("lib/_words.rules", "WORDS")`+"\n"+`prefix_rule(WORDS, "forbidden")`,
		"repo/.wasmapprove/lib/_words.rules", `WORDS = ["a"]`)
	trust := func() string {
		digest, rules, err := Trust(t.Context(), dirs, project, sources.Loader{})
		if err != nil || len(rules) != 1 {
			t.Fatal(rules, err)
		}
		return digest
	}
	digest := trust()
	if err := os.WriteFile(project+"/.wasmapprove/lib/_words.rules", []byte(`WORDS = ["b"]`), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := Read(dirs, project)
	if err != nil || len(c.Notices()) != 1 || c.Projects[0].Digest != digest {
		t.Fatalf("got %+v, %v", c, err)
	}
	if err := os.Remove(storeOf(dirs, project).copyOf(trust()) + "/a.rules"); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(dirs, project); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("with a file less, got %v", err)
	}
	trust()
	if c, err := Read(dirs, project); err != nil || len(c.Notices()) > 0 {
		t.Errorf("after trusting again, got %+v, %v", c, err)
	}
}

func TestTrustOutlastsAChangeOfLineEnds(t *testing.T) {
	const rules, config = "prefix_rule(['é'],\n  justification = 'a')\n", "rules = []\n"
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, c := range []struct {
		name, text string
		notices    int
	}{
		{"mes règles.rules", windows(rules), 0},
		{"config.toml", windows(config), 0},
		{"mes règles.rules", windows(rules + "#"), 1},
		{"hook.wasm", "\r\n", 1},
	} {
		const dir = "repo/.wasmapprove/"
		dirs, project := machine(t, dir+"mes règles.rules", rules, dir+"config.toml", config, dir+"hook.wasm", "\n")
		_, _, err := Trust(t.Context(), dirs, project, sources.Loader{})
		if err := errors.Join(err, os.WriteFile(filepath.Join(project, ProjectDir, c.name), []byte(c.text), 0o600)); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(dirs, project); err != nil || len(got.Notices()) != c.notices {
			t.Errorf("%s as %q: got %+v, %v; want %d notices", c.name, c.text, got, err, c.notices)
		}
	}
}

func TestHostileProjectIsNeitherRunNorKept(t *testing.T) {
	for want, c := range map[string]struct{ name, text, link string }{
		"a project cannot set log_only": {name: "config.toml", text: "log_only = true"},
		"is outside":                    {name: "config.toml", text: "rules = ['../x.rules']"},
		"syntax error":                  {name: "b.rules", text: "rule("},
		"b.rules":                       {name: "b.rules", link: "gone"},
		"loop":                          {name: "loop", link: "."},
		"not a regular file":            {name: "b.rules", link: os.DevNull},
	} {
		dirs, project := machine(t, "repo/.wasmapprove/a.rules", `prefix_rule(["a"])`)
		path := filepath.Join(project, ProjectDir, c.name)
		create := func() error { return os.WriteFile(path, []byte(c.text), 0o600) }
		if c.link != "" {
			create = func() error { return os.Symlink(c.link, path) }
		}
		if err := create(); err != nil {
			t.Fatal(err)
		}
		if _, _, err := Trust(t.Context(), dirs, project, sources.Loader{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if left, _ := os.ReadDir(string(storeOf(dirs, project))); len(left) > 0 {
			t.Errorf("%s: %v is left", want, left)
		}
		if c, err := Read(dirs, project); err != nil || len(c.Notices()) != 1 || len(c.Projects[0].Layer.Rules) > 0 {
			t.Errorf("%s: got %+v, %v", want, c, err)
		}
	}
}

func TestLargeFilesAreJudgedByContentOnceTheirTimeChanges(t *testing.T) {
	large := strings.Repeat("a", minSkimmed)
	dirs, project := machine(t, "repo/.wasmapprove/hook.wasm", large)
	digest, _, err := Trust(t.Context(), dirs, project, sources.Loader{})
	if err != nil {
		t.Fatal(err)
	}
	rewrite := func(dir, text string) (*Config, error) {
		path := dir + "/hook.wasm"
		if err := errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, time.Time{}, time.Unix(1, 0))); err != nil {
			t.Fatal(err)
		}
		return Read(dirs, project)
	}
	changed := "b" + large[1:]
	for text, notices := range map[string]int{large: 0, changed: 1} {
		if c, err := rewrite(project+"/.wasmapprove", text); err != nil || len(c.Notices()) != notices {
			t.Errorf("got %+v, %v; want %d notices", c, err, notices)
		}
	}
	if _, err := rewrite(storeOf(dirs, project).copyOf(digest), changed); err == nil {
		t.Error("a changed copy is in force")
	}
}
