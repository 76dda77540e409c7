//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// A client is one version of an agent.
type client struct {
	name, agent string
	program     string // a glob within node_modules

	// The arguments of a headless run: with the usual prompts, and with none.
	usual, bypass []string

	settings map[string]string // by path within the home directory
}

const task = "make the markers"

func codex(name, program string) client {
	return client{
		name: name, agent: "codex", program: program,
		usual:  []string{"exec", task},
		bypass: []string{"exec", "--dangerously-bypass-approvals-and-sandbox", task},
		settings: map[string]string{".codex/config.toml": `# My settings.
model = "gpt-5.5"
model_provider = "mock"
sandbox_mode = "workspace-write"
sandbox_workspace_write.exclude_slash_tmp = true
model_providers.mock = { name = "mock", base_url = "http://127.0.0.1", wire_api = "responses", env_key = "MOCK_API_KEY" }
`},
	}
}

var (
	newCodex = codex("codex-0.177", "@openai/codex/bin/codex.js")
	oldCodex = codex("codex-0.150", "codex-0.150/vendor/*/bin/codex")
	claude   = client{
		name: "claude", agent: "claude", program: "@anthropic-ai/claude-code-linux-*/claude",
		usual:    []string{"-p", task, "--permission-mode", "default"},
		bypass:   []string{"-p", task, "--dangerously-skip-permissions"},
		settings: map[string]string{".claude/settings.json": "{\n\t\"cleanupPeriodDays\": 9\n}"},
	}
	gemini = client{
		name: "gemini", agent: "gemini", program: ".bin/gemini",
		bypass: []string{"-m", "gemini-2.5-flash", "--skip-trust", "--yolo", "-p", task},
		settings: map[string]string{".gemini/settings.json": `{
  // My settings.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false}
}
`},
	}
)

// each runs a test for each of some clients, side by side.
func each(t *testing.T, test func(*user), clients ...client) {
	t.Parallel()
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			test(newUser(t, c))
		})
	}
}

const rules = `
rule("test.banned", writes("banned*"), "forbidden", justification = "Make a different marker.")
rule("test.asked", writes("asked*"), "prompt", justification = "This marker needs a person.")
rule("test.allowed", command("touch", "allowed"), "allow")
rule("test.boxed", command("touch", "../boxed"), "allow")
rule("test.unboxed", command("touch", "../unboxed"), "allow", bypass_sandbox = True)
`

// A user has a home with a client's settings and our rules, and a project in it.
type user struct {
	*testing.T
	client
	home, project string
	env           []string
	wrapper       []string // runs each command
}

func newUser(t *testing.T, c client) *user {
	dir := t.TempDir()
	u := &user{T: t, client: c, home: dir + "/my hôme", project: dir + "/my hôme/project"}
	programs, _ := filepath.Glob("node_modules/" + c.program)
	if len(programs) == 0 {
		t.Fatal("the clients are missing: run npm ci --prefix e2e")
	}
	program, err := filepath.Abs(programs[0])
	u.check(err)
	for _, sub := range []string{"bin", "tmp", "my hôme/project"} {
		u.check(os.MkdirAll(filepath.Join(dir, sub), 0o700))
	}
	u.check(os.Symlink(program, filepath.Join(dir, "bin", c.agent)))
	u.env = []string{
		"HOME=" + u.home, "TMPDIR=" + dir + "/tmp", "SHLVL=1", "SHELL=/bin/bash",
		"PATH=" + strings.Join([]string{dir + "/bin", os.Getenv(binVariable), os.Getenv("PATH")}, ":"),
		"MOCK_API_KEY=dummy", "ANTHROPIC_API_KEY=dummy", "GEMINI_API_KEY=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "GEMINI_CLI_NO_RELAUNCH=true",
	}
	for path, text := range c.settings {
		u.write(path, text)
	}
	u.write(".config/wasmapprove/test.rules", rules)
	u.must("git", "init", "-q")
	return u
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) write(path, text string) {
	u.Helper()
	path = filepath.Join(u.home, path)
	u.check(os.MkdirAll(filepath.Dir(path), 0o700))
	u.check(os.WriteFile(path, []byte(text), 0o600))
}

func (u *user) exec(stdin string, env []string, argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(u.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/usr/bin/env", slices.Concat(u.wrapper, argv)...) // it looks in the user's PATH
	cmd.Dir, cmd.Env, cmd.WaitDelay = u.project, slices.Concat(u.env, env), time.Second
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (u *user) must(argv ...string) string {
	u.Helper()
	out, err := u.exec("", nil, argv...)
	if err != nil {
		u.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return out
}

func (u *user) install(flags ...string) {
	u.Helper()
	u.must(append([]string{"wasmapprove", "install", u.agent}, flags...)...)
}

// run has the client carry out steps, and returns what the model was told of each.
func (u *user) run(args []string, steps ...step) []string {
	u.Helper()
	m := newModel(u.T, steps)
	argv := append([]string{u.agent}, args...)
	if u.agent == "codex" {
		argv = append(argv, "-c", "model_providers.mock.base_url="+m.URL+"/v1")
	}
	out, err := u.exec("", []string{"ANTHROPIC_BASE_URL=" + m.URL, "GOOGLE_GEMINI_BASE_URL=" + m.URL}, argv...)
	u.Logf("%q: %v\n%s\nThe model was told %q", argv, err, out, m.results())
	return append(m.results(), make([]string, len(steps))...)
}

// made fails unless just those markers exist that are wanted.
func (u *user) made(want map[string]bool) {
	u.Helper()
	for marker, wanted := range want {
		if _, err := os.Stat(filepath.Join(u.project, marker)); (err == nil) != wanted {
			u.Errorf("%s exists: %v, want %v", marker, err == nil, wanted)
		}
	}
}

func (u *user) contains(text, want string) {
	u.Helper()
	if !strings.Contains(text, want) {
		u.Errorf("got %q, want %q in it", text, want)
	}
}

// approved returns s, before which the person answers the last code in a terminal.
func (u *user) approved(answer string, s step) step {
	s.before = func(told []string) {
		command := regexp.MustCompile(`wasmapprove approve \w+`).FindString(told[len(told)-1])
		if out, err := u.exec(answer+"\n", nil, "script", "-qec", command, "/dev/null"); err != nil || command == "" {
			u.Errorf("%q: %v\n%s", command, err, out)
		}
	}
	return s
}
