package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// blindSpots returns what a client's hooks cannot do, as it is set up here.
func (m *Machine) blindSpots(ctx context.Context, c agent.Client, hooks []Hook, unattended bool) (f findings) {
	managed := slices.ContainsFunc(hooks, func(h Hook) bool { return h.Scope == Managed })
	switch c {
	case agent.Codex:
		pinned := m.codexFile(Managed, codexRequirements).Get("features", "hooks") == true
		f.add(true, "input typed into a running process, and hosted web search, fire no hook")
		f.add(!pinned, "a trusted project can turn hooks off, unless requirements.toml pins features.hooks")
		f.add(oldCodex(ctx), "this version does not tell a command's own directory, so relative paths are taken from the session's")
	case agent.Claude:
		f.add(!managed, "--bare and --safe-mode skip the hook, and a project can set disableAllHooks; the managed scope is proof against a project")
	case agent.Gemini:
		f.add(true, "under --acp, as in an editor, no hook fires")
		f.add(true, "a project can turn the hook off by its name; an allow never skips Gemini's own prompt")
		f.add(!m.geminiTrusts(), "no hook runs in a folder that Gemini does not trust, such as this one")
		f.add(!unattended, "under -p a prompt is never answered, and Gemini exits or hangs: set unattended = true for that")
	}
	return f
}

// oldCodex reports whether the codex on PATH is older than the first that was
// seen to tell a command's directory.
func oldCodex(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, codexTimeout)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "codex", "--version").Output()
	var minor int
	_, err := fmt.Sscanf(string(out), "codex-cli 0.%d", &minor)
	return err == nil && minor < 177
}

// geminiTrusts reports whether Gemini trusts the workspace, if there is one.
func (m *Machine) geminiTrusts() bool {
	switch told := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); {
	case told == "false", os.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		return false
	case told == "true":
		return true
	}
	if on, _ := m.setting(agent.Gemini, "security", "folderTrust", "enabled"); on.Type == gjson.False || m.Workspace == "" {
		return true
	}
	trusts, nearest := false, ""
	for dir, level := range settingIn(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), m.file(agent.Gemini, User, "trustedFolders.json"))).ForEach {
		root := dir.Str
		if level.Str == "TRUST_PARENT" {
			root = filepath.Dir(root)
		}
		if strings.HasPrefix(m.Workspace+"/", strings.TrimSuffix(workspace.Resolve(root), "/")+"/") && len(dir.Str) > len(nearest) {
			trusts, nearest = level.Str != "DO_NOT_TRUST", dir.Str
		}
	}
	return trusts
}
