// Package config finds the layers of policy on this machine, and their settings.
//
// A layer is a directory: the managed one, the user's, or a project's. It may
// hold config.toml, rules files (at its top and in rules/) and policy.wasm.
// [Read] reads the settings, and [Config.Load] the rules.
//
// A project's directory is never loaded itself. [Trust] copies it to where an
// agent cannot write, and that copy is the layer until the next call of Trust.
package config

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/xdg"
	"github.com/wasmapprove/wasmapprove/policy"
)

// Dirs says where things are. One that is empty does not exist.
type Dirs struct {
	Managed, User string // the layers
	State         string // has the trusted copies of projects' layers
	Home          string
}

// SystemDirs returns the directories of this machine and user. Nothing in the
// environment moves the managed one.
func SystemDirs() Dirs {
	d := Dirs{Managed: "/etc/wasmapprove", User: xdg.Config(), State: xdg.State()}
	if runtime.GOOS == "windows" {
		d.Managed = `C:\Program Files\wasmapprove` // anyone may create files in ProgramData
	}
	d.Home, _ = os.UserHomeDir()
	return d
}

// A Config is the layers that apply in one workspace. Where the managed layer
// and the user's both have a setting, its methods return the managed one.
type Config struct {
	Dirs          Dirs
	Managed, User Layer
	Projects      []Project // outermost first
}

// Read reads the config of every layer that applies in a workspace, which is
// empty outside any project. It runs no rules.
func Read(dirs Dirs, workspace string) (*Config, error) {
	c := &Config{Dirs: dirs}
	var err error
	if c.Managed, err = readLayer(policy.Managed, dirs.Managed, ""); err != nil {
		return nil, err
	}
	if c.User, err = readLayer(policy.User, dirs.User, dirs.Home); err != nil {
		return nil, err
	}
	if c.Projects, err = readProjects(dirs, workspace); err != nil {
		return nil, err
	}
	return c, nil
}

// setting returns the first of a managed value, the user's and a default.
func setting[T any](managed, user *T, otherwise T) T { return *cmp.Or(managed, user, &otherwise) }

// std reports whether the built-in packs are on.
func (c *Config) std() bool { return setting(c.Managed.Std, c.User.Std, true) }

// LogOnly reports whether hooks only record what they would decide. The managed
// layer is enforced all the same, unless it is that layer which says so.
func (c *Config) LogOnly() (rest, managed bool) {
	return setting(c.Managed.LogOnly, c.User.LogOnly, false), setting(c.Managed.LogOnly, nil, false)
}

// Unattended reports whether there is nobody to answer a client's own prompts.
func (c *Config) Unattended() bool { return setting(c.Managed.Unattended, c.User.Unattended, false) }

// Reviewer returns who answers prompts.
func (c *Config) Reviewer() approval.Route {
	return setting(c.Managed.reviewer, c.User.reviewer, approval.ToUser)
}

// Guardian returns the model that reviews, if there is one. Only a managed one
// may answer the managed layer's prompts.
func (c *Config) Guardian() (g *Guardian, managed bool) {
	return cmp.Or(c.Managed.Guardian, c.User.Guardian), c.Managed.Guardian != nil
}

// Amendments returns the directory of the user's layer that amendments go to,
// or "" if it would not load them.
func (c *Config) Amendments() string {
	if c.User.Dir == "" || c.User.Signed() {
		return ""
	}
	return filepath.Join(c.User.Dir, rulesDir)
}

// Notices returns what every front end must tell the user: that a project's
// rules wait to be trusted.
func (c *Config) Notices() []string {
	var notices []string
	for _, p := range c.Projects {
		if notice := p.notice(); notice != "" {
			notices = append(notices, notice)
		}
	}
	return notices
}
