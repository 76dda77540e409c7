// Package setup puts our hook into the clients' settings, takes it out again, and
// finds out whether it works there.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/wasmapprove/wasmapprove/internal/agent"
)

// A Scope says whom a settings file is for.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
	Managed Scope = "managed"
)

// A Machine says where things are.
type Machine struct {
	Home      string
	Workspace string // empty outside any project
	Etc       string // holds the clients' managed settings
	State     string // ours
	Program   string // this one
}

// Dir returns the directory of a client's settings.
func (m *Machine) Dir(c agent.Client, scope Scope) (string, error) {
	switch {
	case scope == Managed:
		return m.managedDir(c)
	case scope == Project && m.Workspace == "":
		return "", errors.New("this directory is not in a project")
	case scope == Project:
		return filepath.Join(m.Workspace, "."+string(c)), nil
	case scope != User:
		return "", fmt.Errorf("unknown scope %q: want user, project or managed", scope)
	case c.MovedDir() != "":
		return filepath.Abs(c.MovedDir())
	case m.Home == "":
		return "", errors.New("there is no home directory")
	}
	return filepath.Join(m.Home, "."+string(c)), nil
}

func (m *Machine) managedDir(c agent.Client) (string, error) {
	names := map[agent.Client]string{agent.Claude: "claude-code", agent.Gemini: "gemini-cli"}
	switch {
	case runtime.GOOS == "windows":
		return "", errors.New("the managed scope is not supported on Windows")
	case runtime.GOOS == "darwin" && m.Etc == "/etc" && c != agent.Codex:
		names = map[agent.Client]string{agent.Claude: "ClaudeCode", agent.Gemini: "GeminiCli"}
		return filepath.Join("/Library/Application Support", names[c]), nil
	}
	return filepath.Join(m.Etc, cmp.Or(names[c], string(c))), nil
}

// file returns the path of a file beside a client's settings, or "".
func (m *Machine) file(c agent.Client, scope Scope, name string) string {
	dir, err := m.Dir(c, scope)
	if err != nil {
		return ""
	}
	return filepath.Join(dir, name)
}

// A Place is a file that may hold hooks.
type Place struct {
	Client agent.Client
	Scope  Scope
	Path   string
}

const geminiSystemSettings = "GEMINI_CLI_SYSTEM_SETTINGS_PATH"

// Place returns the file that a hook is installed in.
func (m *Machine) Place(c agent.Client, scope Scope) (Place, error) {
	dir, err := m.Dir(c, scope)
	name := "settings.json"
	switch {
	case c == agent.Codex:
		name = "hooks.json"
	case c == agent.Claude && scope == Managed:
		name = "managed-settings.json"
	case c == agent.Gemini && scope == Managed && os.Getenv(geminiSystemSettings) != "":
		path, err := filepath.Abs(os.Getenv(geminiSystemSettings))
		return Place{c, scope, path}, err
	}
	return Place{c, scope, filepath.Join(dir, name)}, err
}

// Places returns the files that a client takes hooks from here, if they exist. Of
// two that have a setting, the later prevails.
func (m *Machine) Places(c agent.Client) (places []Place) {
	for _, scope := range []Scope{User, Project, Managed} {
		p, err := m.Place(c, scope)
		if err != nil {
			continue
		}
		places = append(places, p)
		switch dir := filepath.Dir(p.Path); {
		case c == agent.Claude && scope == Project:
			places = append(places, Place{c, scope, filepath.Join(dir, "settings.local.json")})
		case c == agent.Claude && scope == Managed:
			places = append(places, placesIn(c, scope, filepath.Join(dir, "managed-settings.d"), "[^.]*.json")...)
		case c == agent.Gemini && scope == Managed:
			defaults := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(dir, "system-defaults.json"))
			places = slices.Insert(places, 0, Place{c, scope, defaults})
		}
	}
	return places
}

// placesIn returns the files of dir that fit a pattern, in order.
func placesIn(c agent.Client, scope Scope, dir, pattern string) (places []Place) {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for _, name := range names {
		places = append(places, Place{c, scope, filepath.Join(dir, name)})
	}
	return places
}

// Permissions returns the files that a client takes its own permissions from. For
// a directory that has none, it returns the pattern that they would fit.
func (m *Machine) Permissions(c agent.Client) (places []Place) {
	if c != agent.Codex {
		places = m.Places(c)
	}
	for _, scope := range []Scope{Managed, User, Project} {
		dir, pattern := m.file(c, scope, "rules"), "*.rules"
		if c == agent.Gemini {
			dir, pattern = m.file(c, scope, "policies"), "*.toml"
		}
		if dir == "" || c == agent.Claude || c == agent.Gemini && scope == Project {
			continue
		}
		found := placesIn(c, scope, dir, pattern)
		if found == nil {
			found = []Place{{c, scope, filepath.Join(dir, pattern)}}
		}
		places = append(places, found...)
	}
	return places
}
