package setup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/config"
	"github.com/wasmapprove/wasmapprove/internal/jsonc"
	"github.com/wasmapprove/wasmapprove/internal/tomlfile"
)

// findings are lines for the person.
type findings []string

func (f *findings) add(applies bool, format string, args ...any) {
	if applies {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

// obstacles returns the settings that keep h from seeing every call.
func (m *Machine) obstacles(p Place, doc *jsonc.Doc, h *handler) (f findings) {
	limit := time.Duration(h.fields.Get("timeout").Float() * float64(timeoutUnit(p.Client)))
	f.add(!slices.Contains([]string{"", "*", ".*"}, h.matcher.Str), "its matcher %q leaves tools out", h.matcher.Str)
	f.add(h.fields.Get("if").Exists(), `its "if" leaves calls out`)
	f.add(h.fields.Get("async").Bool(), "it is async, so no call waits for it")
	f.add(limit > 0 && limit < time.Second, "its timeout is %v, and a call runs once that is over", limit)

	const unread = "%s does not load %s, for its %s: make it plain JSON"
	extras := doc.Extras()
	f.add(extras.BOM && p.Client != agent.Claude, unread, p.Client.Title(), p.Path, "byte order mark")
	f.add(extras.Comments && p.Client != agent.Gemini, unread, p.Client.Title(), p.Path, "comments")
	f.add(extras.TrailingCommas, unread, p.Client.Title(), p.Path, "trailing commas")

	switch p.Client {
	case agent.Codex:
		return append(f, m.codexObstacles(p, doc)...)
	case agent.Claude:
		return append(f, m.claudeObstacles(p, doc)...)
	}
	return append(f, m.geminiObstacles(p, h)...)
}

func (m *Machine) codexObstacles(p Place, doc *jsonc.Doc) (f findings) {
	for key := range doc.Get().ForEach {
		f.add(key.Str != "hooks" && key.Str != "description", "Codex ignores %s, for its key %q", p.Path, key.Str)
	}
	feature, where := m.codexSetting("features", "hooks")
	f.add(feature == false, "features.hooks is false in %s", where)
	old, where := m.codexSetting("features", "codex_hooks")
	f.add(feature == nil && old == false, "features.codex_hooks is false in %s", where)
	only, where := m.codexSetting("allow_managed_hooks_only")
	f.add(only == true && p.Scope != Managed, "allow_managed_hooks_only is true in %s", where)
	f.add(p.Scope == Project && m.codexFile(User, codexConfig).Get("projects", m.Workspace, "trust_level") != "trusted",
		"Codex loads nothing from this project until you trust it: start codex here and answer its question")
	return f
}

func (m *Machine) claudeObstacles(p Place, doc *jsonc.Doc) (f findings) {
	off, where := m.setting(p.Client, "disableAllHooks")
	f.add(off.Bool() && (p.Scope != Managed || where.Scope == Managed), "disableAllHooks is true in %s", where.Path)
	only, where := m.setting(p.Client, "allowManagedHooksOnly")
	f.add(only.Bool() && where.Scope == Managed && p.Scope != Managed, "allowManagedHooksOnly is true in %s", where.Path)
	for _, other := range handlers(doc) {
		f.add(other.fields.Get("timeout").Type == gjson.String, "Claude Code ignores %s: a hook's timeout is a string", p.Path)
	}
	return f
}

func (m *Machine) geminiObstacles(p Place, h *handler) (f findings) {
	f.add(p.Scope == Managed && (config.UserWritable(p.Path) || config.UserWritable(filepath.Dir(p.Path))),
		"Gemini CLI skips %s unless it and its directory are root's alone", p.Path)
	on, where := m.setting(p.Client, "hooksConfig", "enabled")
	f.add(on.Type == gjson.False, "hooksConfig.enabled is false in %s", where.Path)
	for _, other := range m.Places(p.Client) {
		f.add(slices.ContainsFunc(settingIn(other.Path, "hooksConfig", "disabled").Array(), func(name gjson.Result) bool {
			return name.Str == cmp.Or(h.fields.Get("name").Str, h.command())
		}), "hooksConfig.disabled names it in %s", other.Path)
	}
	return f
}

// setting returns the value of a client's setting, and where it is from.
func (m *Machine) setting(c agent.Client, key ...string) (value gjson.Result, from Place) {
	for _, p := range m.Places(c) {
		if v := settingIn(p.Path, key...); v.Exists() {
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
	for _, file := range []struct {
		scope Scope
		name  string
	}{{Managed, codexRequirements}, {Managed, "managed_config.toml"}, {Project, codexConfig}, {User, codexConfig}, {Managed, codexConfig}} {
		if value := m.codexFile(file.scope, file.name).Get(key...); value != nil {
			return value, m.file(agent.Codex, file.scope, file.name)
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
