package setup

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/config"
	"github.com/wasmapprove/wasmapprove/internal/jsonc"
	"github.com/wasmapprove/wasmapprove/internal/tomlfile"
)

// obstacles returns the settings that keep h from seeing every call.
func (m *Machine) obstacles(p Place, doc *jsonc.Doc, h *handler) (problems []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	limit := time.Duration(h.fields.Get("timeout").Float() * float64(timeoutUnit(p.Client)))
	add(!slices.Contains([]string{"", "*", ".*"}, h.matcher.Str), "its matcher %q leaves tools out", h.matcher.Str)
	add(h.fields.Get("if").Exists(), `its "if" leaves calls out`)
	add(h.fields.Get("async").Bool(), "it is async, so no call waits for it")
	add(limit > 0 && limit < time.Second, "its timeout is %v, and a call runs once that is over", limit)
	add(!reads(p.Client, doc), "%s does not load %s: make it plain JSON", p.Client.Title(), p.Path)

	switch p.Client {
	case agent.Codex:
		for key := range doc.Get().ForEach {
			add(key.Str != "hooks" && key.Str != "description", "Codex ignores %s, for its key %q", p.Path, key.Str)
		}
		on, where := m.codexSetting("features", "hooks")
		add(on == false, "features.hooks is false in %s", where)
		only, where := m.codexSetting("allow_managed_hooks_only")
		add(only == true && p.Scope != Managed, "allow_managed_hooks_only is true in %s", where)
		add(p.Scope == Project && m.codexFile(User, codexConfig).Get("projects", m.Workspace, "trust_level") != "trusted",
			"Codex loads nothing from this project until you trust it: start codex here and answer its question")
	case agent.Claude:
		off, where := m.setting(p.Client, "disableAllHooks")
		add(off.Bool() && (p.Scope != Managed || where.Scope == Managed), "disableAllHooks is true in %s", where.Path)
		only, where := m.setting(p.Client, "allowManagedHooksOnly")
		add(only.Bool() && where.Scope == Managed && p.Scope != Managed, "allowManagedHooksOnly is true in %s", where.Path)
		for _, other := range handlers(doc) {
			add(other.fields.Get("timeout").Type == gjson.String, "Claude Code ignores %s: a hook's timeout is a string", p.Path)
		}
	case agent.Gemini:
		add(p.Scope == Managed && (config.UserWritable(p.Path) || config.UserWritable(filepath.Dir(p.Path))),
			"Gemini CLI skips %s unless it and its directory are root's alone", p.Path)
		on, where := m.setting(p.Client, "hooksConfig", "enabled")
		add(on.Type == gjson.False, "hooksConfig.enabled is false in %s", where.Path)
		for _, other := range m.Places(p.Client) {
			add(slices.ContainsFunc(settingIn(other.Path, "hooksConfig", "disabled").Array(), func(name gjson.Result) bool {
				return name.Str == h.fields.Get("name").Str || name.Str == h.command()
			}), "hooksConfig.disabled names it in %s", other.Path)
		}
	}
	return problems
}

// reads reports whether a client's parser takes the syntax that doc is in.
func reads(c agent.Client, doc *jsonc.Doc) bool {
	bom, syntax := doc.Extras()
	return (!bom || c == agent.Claude) && (!syntax || c == agent.Gemini)
}

// setting returns the value of a client's setting, and where it is from: the
// managed file, or else the most specific.
func (m *Machine) setting(c agent.Client, key ...string) (value gjson.Result, from Place) {
	for _, p := range m.Places(c) {
		if v := settingIn(p.Path, key...); v.Exists() && from.Scope != Managed {
			value, from = v, p
		}
	}
	return value, from
}

// settingIn leaves it to others to report a file that cannot be read.
func settingIn(path string, key ...string) gjson.Result {
	doc, err := readSettings(path)
	if err != nil {
		return gjson.Result{}
	}
	return doc.Get(key...)
}

func (m *Machine) codexSetting(key ...string) (value any, path string) {
	for _, scope := range []Scope{Managed, Project, User} {
		name := codexConfig
		if scope == Managed {
			name = "requirements.toml"
		}
		if value := m.codexFile(scope, name).Get(key...); value != nil {
			return value, m.file(agent.Codex, scope, name)
		}
	}
	return nil, ""
}

// codexFile takes a file that cannot be read for empty: Codex will not start.
func (m *Machine) codexFile(scope Scope, name string) *tomlfile.Doc {
	text, _ := readOptional(m.file(agent.Codex, scope, name))
	doc, _ := tomlfile.Edit(name, text)
	return doc
}

const trustAdvice = "Codex does not trust it, and `codex exec` skips it in silence: run `wasmapprove install codex`, or review it when Codex starts"

func (m *Machine) untrusted(p Place, h *handler) []string {
	if p.Scope == Managed || trusted(m.codexFile(User, codexConfig), p, h) {
		return nil
	}
	return []string{trustAdvice}
}

// blindSpots returns what a client's hooks cannot do, as it is set up here.
func (m *Machine) blindSpots(ctx context.Context, c agent.Client, hooks []Hook, unattended bool) (spots []string) {
	add := func(applies bool, spot string) {
		if applies {
			spots = append(spots, spot)
		}
	}
	managed := slices.ContainsFunc(hooks, func(h Hook) bool { return h.Scope == Managed })
	switch c {
	case agent.Codex:
		pinned := m.codexFile(Managed, "requirements.toml").Get("features", "hooks") == true
		add(true, "input typed into a running process, and hosted web search, fire no hook")
		add(!pinned, "a trusted project can turn hooks off, unless requirements.toml pins features.hooks")
		add(oldCodex(ctx), "this version does not tell a command's own directory, so relative paths are taken from the session's")
	case agent.Claude:
		add(!managed, "--bare and --safe-mode skip the hook, and a project can set disableAllHooks; the managed scope is proof against a project")
	case agent.Gemini:
		add(true, "under --acp, as in an editor, no hook fires")
		add(true, "a project can turn the hook off by its name; an allow never skips Gemini's own prompt")
		add(!m.geminiTrusts(), "no hook runs in a folder that Gemini does not trust, such as this one")
		add(!unattended, "under -p a prompt is never answered, and Gemini exits or hangs: set unattended = true for that")
	}
	return spots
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
	if on, _ := m.setting(agent.Gemini, "security", "folderTrust", "enabled"); on.Type == gjson.False || m.Workspace == "" {
		return true
	}
	trusts, nearest := false, ""
	for dir, level := range settingIn(m.file(agent.Gemini, User, "trustedFolders.json")).ForEach {
		root := dir.Str
		if level.Str == "TRUST_PARENT" {
			root = filepath.Dir(root)
		}
		if strings.HasPrefix(m.Workspace+"/", strings.TrimSuffix(root, "/")+"/") && len(dir.Str) > len(nearest) {
			trusts, nearest = level.Str != "DO_NOT_TRUST", dir.Str
		}
	}
	return trusts
}
