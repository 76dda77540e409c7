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
	case c == agent.Codex && os.Getenv("CODEX_HOME") != "":
		return filepath.Abs(os.Getenv("CODEX_HOME"))
	case c == agent.Claude && os.Getenv("CLAUDE_CONFIG_DIR") != "":
		return filepath.Abs(os.Getenv("CLAUDE_CONFIG_DIR"))
	case c == agent.Gemini && os.Getenv("GEMINI_CLI_HOME") != "":
		return filepath.Abs(filepath.Join(os.Getenv("GEMINI_CLI_HOME"), ".gemini"))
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

// Place returns the file that a hook is installed in.
func (m *Machine) Place(c agent.Client, scope Scope) (Place, error) {
	dir, err := m.Dir(c, scope)
	name := "settings.json"
	switch {
	case c == agent.Codex:
		name = "hooks.json"
	case c == agent.Claude && scope == Managed:
		name = "managed-settings.json"
	}
	return Place{c, scope, filepath.Join(dir, name)}, err
}

// Places returns the files that a client takes hooks from here, if they exist.
func (m *Machine) Places(c agent.Client) (places []Place) {
	for _, scope := range []Scope{Managed, User, Project} {
		if p, err := m.Place(c, scope); err == nil {
			places = append(places, p)
		}
	}
	if local := m.file(c, Project, "settings.local.json"); c == agent.Claude && local != "" {
		places = append(places, Place{c, Project, local})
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
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		if len(names) == 0 {
			names = []string{pattern}
		}
		for _, name := range names {
			places = append(places, Place{c, scope, filepath.Join(dir, name)})
		}
	}
	return places
}
