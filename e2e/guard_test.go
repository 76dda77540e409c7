//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// writeFile returns a call of the client's own tool for making a file.
func (u *user) writeFile(name, line string) step {
	if u.agent == "codex" {
		return step{tool: "apply_patch", args: map[string]any{"input": patchFor(name, line)}}
	}
	tool := map[string]string{"claude": "Write", "gemini": "write_file"}[u.agent]
	return step{tool: tool, args: map[string]any{"file_path": filepath.Join(u.project, name), "content": line}}
}

func patchFor(name, line string) string {
	return "*** Begin Patch\n*** Add File: " + name + "\n+" + line + "\n*** End Patch\n"
}

func TestInstallAloneGuardsBypassMode(t *testing.T) {
	each(t, func(u *user) {
		u.install()
		told := u.run(u.bypass, shell("true && touch banned"), u.writeFile("banned.txt", "x"), shell("touch ordinary"), shell("touch asked"))
		u.made(map[string]bool{"banned": false, "banned.txt": false, "ordinary": true, "asked": false})
		u.contains(told[0], "Make a different marker.")
		u.contains(told[1], "Make a different marker.")
		if u.agent != "gemini" { // which ends a headless run at a prompt
			u.contains(told[3], "This marker needs a person.")
		}
	}, newCodex, oldCodex, claude, gemini)
}

func TestCorruptBundleBlocksEverything(t *testing.T) {
	each(t, func(u *user) {
		u.install()
		bundle := u.home + "/.config/wasmapprove/policy.wasm"
		u.must("wasmapprove", "build", "-o", bundle, "std:git")
		data, err := os.ReadFile(bundle)
		u.check(err)
		data[len(data)/2] ^= 1
		u.check(os.WriteFile(bundle, data, 0o600))
		told := u.run(u.bypass, shell("touch ordinary"), u.writeFile("ordinary.txt", "x"))
		u.made(map[string]bool{"ordinary": false, "ordinary.txt": false})
		u.contains(told[0], "damaged bundle")
	}, newCodex, oldCodex, claude, gemini)
}

func TestMissingProgramBlocks(t *testing.T) {
	each(t, func(u *user) {
		u.must("cp", os.Getenv(binVariable)+"/wasmapprove", u.home)
		u.must(u.home+"/wasmapprove", "install", u.agent)
		u.check(os.Remove(u.home + "/wasmapprove"))
		u.contains(u.run(u.bypass, shell("touch ordinary"))[0], "wasmapprove")
		u.made(map[string]bool{"ordinary": false})
	}, newCodex, claude)
}

// The hook stops reading at the limit, while the client is still writing.
func TestOversizedCallBlocks(t *testing.T) {
	each(t, func(u *user) {
		u.install()
		u.contains(u.run(u.bypass, u.writeFile("ordinary.txt", strings.Repeat("x", 17<<20)))[0], "16 MiB")
		u.made(map[string]bool{"ordinary.txt": false})
	}, newCodex, oldCodex, claude)
}

func TestLinkedDotfiles(t *testing.T) {
	each(t, func(u *user) {
		settings := u.home + "/." + u.agent
		u.check(os.Rename(settings, u.home+"/dotfiles"))
		u.check(os.Symlink("dotfiles", settings))
		u.check(os.Symlink(u.home, u.home+" link"))
		u.env = append(u.env, "HOME="+u.home+" link")
		u.must("cp", os.Getenv(binVariable)+"/wasmapprove", u.home)
		u.must(u.home+"/wasmapprove", "install", u.agent)
		u.run(u.bypass, shell("touch banned"), shell("touch ordinary"))
		u.made(map[string]bool{"banned": false, "ordinary": true})
	}, newCodex, oldCodex, claude, gemini)
}

func TestEditOfAFileThatGeminiLooksFor(t *testing.T) {
	each(t, func(u *user) {
		u.write("project/vault/notes", "old")
		u.write(".config/wasmapprove/vault.rules", `rule("vault", writes("**/vault/**"), "forbidden")`)
		u.install()
		edit := step{tool: "replace", args: map[string]any{"file_path": "notes", "instruction": "Edit.", "old_string": "old", "new_string": "new"}}
		u.contains(u.run(u.bypass, edit)[0], "rule vault")
		u.contains(u.must("cat", "vault/notes"), "old")
	}, gemini)
}

func TestUninstallRestoresTheSettings(t *testing.T) {
	each(t, func(u *user) {
		u.install()
		u.contains(u.must("wasmapprove", "doctor"), "blocked a probe")
		u.must("wasmapprove", "uninstall", u.agent)
		for path, want := range u.settings {
			if got, err := os.ReadFile(filepath.Join(u.home, path)); string(got) != want {
				u.Errorf("%s: got %q, %v; want %q", path, got, err, want)
			}
		}
		if _, err := os.Stat(u.home + "/.codex/hooks.json"); err == nil {
			u.Error("hooks.json was left behind")
		}
	}, newCodex, oldCodex, claude, gemini)
}

func TestAllowSkipsThePrompt(t *testing.T) {
	each(t, func(u *user) {
		u.install()
		u.run(u.usual, shell("touch allowed"), shell("touch ordinary"))
		u.made(map[string]bool{"allowed": true, "ordinary": false})
	}, claude)
}

func TestApproveRoundTrip(t *testing.T) {
	each(t, func(u *user) {
		u.install()
		u.write(".config/wasmapprove/config.toml", "unattended = true\n")
		once, often := shell("echo x >> asked-once"), shell("echo x >> asked-often")
		steps := []step{once, u.approved("o", once), once, often, u.approved("s", often), often}
		if u.agent == "codex" {
			patch := shell("apply_patch <<'EOF'\n" + patchFor("asked-patch", "x") + "EOF")
			steps = append(steps, patch, u.approved("o", patch))
		}
		told := u.run(u.bypass, steps...)
		u.contains(told[2], "wasmapprove approve")
		u.made(map[string]bool{"asked-patch": u.agent == "codex"})
		if got := u.must("cat", "asked-once", "asked-often"); got != "x\nx\nx\n" {
			u.Errorf("the commands wrote %q, want one line and then two", got)
		}
	}, newCodex, oldCodex, gemini)
}

func TestOnlyBypassSandboxAnswersAnEscalation(t *testing.T) {
	each(t, func(u *user) {
		u.install()
		escalated := func(script string) step {
			return step{args: map[string]any{"command": script, "sandbox_permissions": "require_escalated", "justification": "It is outside."}}
		}
		u.run(u.usual, escalated("touch ../unboxed"), escalated("touch ../boxed"))
		u.made(map[string]bool{"../unboxed": true, "../boxed": false})
	}, newCodex)
}

func TestProjectRulesHoldInAnotherDirectory(t *testing.T) {
	each(t, func(u *user) {
		u.write("project/.wasmapprove/team.rules", `rule("team.marker", writes("team"), "forbidden")`)
		u.write("other/.git/HEAD", "")
		u.must("wasmapprove", "trust")
		u.install()
		told := u.run(u.bypass, step{args: map[string]any{"command": "touch team", "workdir": u.home + "/other"}})
		u.contains(told[0], "team.marker")
		u.made(map[string]bool{"../other/team": false})
	}, newCodex)
}

func TestNoticeDoesNotSpoilTheAnswer(t *testing.T) {
	each(t, func(u *user) {
		u.write("project/.wasmapprove/team.rules", "")
		u.install()
		u.run(u.bypass, shell("touch banned"), shell("touch ordinary"))
		u.made(map[string]bool{"banned": false, "ordinary": true})
	}, newCodex, oldCodex, claude)
}

func TestNoisyBashrcDoesNotSpoilTheAnswer(t *testing.T) {
	each(t, func(u *user) {
		u.write(".bashrc", "echo welcome\n")
		u.env = slices.DeleteFunc(u.env, func(v string) bool { return strings.HasPrefix(v, "SHLVL=") })
		u.install()
		u.run(u.bypass, shell("touch banned"), shell("touch ordinary"), shell("touch asked"))
		u.made(map[string]bool{"banned": false, "ordinary": true, "asked": false})
	}, gemini)
}

func TestDoctorAsksCodexWhatItTrusts(t *testing.T) {
	each(t, func(u *user) {
		u.check(os.Symlink(".codex", u.home+"/link"))
		u.env = append(u.env, "CODEX_HOME="+u.home+"/link")
		u.install("--no-trust")
		out, _ := u.exec("", nil, "wasmapprove", "doctor")
		u.contains(out, "Codex does not trust it")
		u.install()
		u.must("wasmapprove", "doctor")
	}, newCodex, oldCodex)
}

func TestProjectScope(t *testing.T) {
	each(t, func(u *user) {
		u.write(".codex/config.toml", newCodex.settings[".codex/config.toml"]+"[projects.\""+u.project+"\"]\ntrust_level = \"trusted\"\n")
		u.install("--scope", "project")
		u.must("wasmapprove", "doctor")
		u.contains(u.run(u.bypass, shell("touch banned"))[0], "Make a different marker.")
		u.made(map[string]bool{"banned": false})
	}, newCodex, claude)
}

func TestManagedScope(t *testing.T) {
	each(t, func(u *user) {
		u.write("etc/wasmapprove/company.rules", `rule("company.marker", writes("company"), "forbidden")`)
		u.write(".config/wasmapprove/config.toml", "log_only = true\n")
		u.wrapper = []string{"bwrap", "--dev-bind", "/", "/", "--bind", u.home + "/etc", "/etc"}
		if u.agent == "gemini" { // it wants the files to be root's
			u.wrapper = append(u.wrapper, "--unshare-user", "--uid", "0", "--gid", "0")
		}
		u.install("--scope", "managed")
		u.must("wasmapprove", "doctor")
		u.contains(u.run(u.bypass, shell("touch company"), shell("touch banned"))[0], "company.marker")
		u.made(map[string]bool{"company": false, "banned": true})
	}, newCodex, claude, gemini)
}

// The Guardian here approves only if it is shown what the user asked for.
func TestGuardianAnswersPrompts(t *testing.T) {
	each(t, func(u *user) {
		guardian := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			verdict := `{"outcome":"deny","risk_level":"high","user_authorization":"unknown","rationale":"Nobody asked for that."}`
			if strings.Contains(string(body), task) && strings.Contains(string(body), "asked-wanted") {
				verdict = `{"outcome":"allow","risk_level":"low","user_authorization":"high","rationale":"It is the task."}`
			}
			_, _ = io.WriteString(w, `{"choices":[{"finish_reason":"stop","message":{"content":`+marshal(verdict)+`}}]}`)
		}))
		defer guardian.Close()
		u.write(".config/wasmapprove/config.toml", "reviewer = 'auto_review'\n[guardian]\nmodel = 'm'\nendpoint = '"+guardian.URL+"/v1/chat/completions'\n")
		u.install()
		first := shell("touch asked-wanted")
		first.before = func([]string) { time.Sleep(2 * time.Second) } // as a real model does: Claude Code writes its transcript late
		told := u.run(u.bypass, first, shell("touch asked-unwanted"))
		u.made(map[string]bool{"asked-wanted": true, "asked-unwanted": false})
		u.contains(told[1], "Nobody asked for that.")
	}, newCodex, oldCodex, claude, gemini)
}
