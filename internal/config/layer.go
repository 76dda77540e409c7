package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/runtime"
)

// What a layer's directory may hold.
const (
	configName = "config.toml"
	rulesDir   = "rules"
	bundleName = "policy.wasm"
)

// A Layer is a directory of policy. Its Rules and Bundles are complete: they
// include what the directory has by default, and every path is absolute.
type Layer struct {
	Level policy.Level
	Dir   string
	File

	// Ignored has what would be in Rules, if the layer did not name signers.
	Ignored []string
}

// Name returns "managed", "user" or "project".
func (l *Layer) Name() string {
	return [...]string{policy.Managed: "managed", policy.User: "user", policy.Project: "project"}[l.Level]
}

// readLayer reads the layer in dir. Its paths may start with ~/ if home is set.
func readLayer(level policy.Level, dir, home string) (Layer, error) {
	l := Layer{Level: level, Dir: dir}
	if dir == "" || !exists(dir) {
		return l, nil
	}
	path := filepath.Join(dir, configName)
	var err error
	if l.File, err = readFile(path, level); err != nil {
		return l, err
	}
	if l.Rules, err = l.locate(l.Rules, home, ".", rulesDir); err == nil {
		l.Bundles, err = l.locate(l.Bundles, home, bundleName)
	}
	if err == nil {
		err = l.keepSigned(home)
	}
	if err != nil {
		return l, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

// locate returns the paths of those defaults that exist and of names, each once.
func (l *Layer) locate(names []string, home string, defaults ...string) ([]string, error) {
	defaults = slices.DeleteFunc(defaults, func(name string) bool { return !exists(filepath.Join(l.Dir, name)) })
	var paths []string
	for _, name := range append(defaults, names...) {
		path, err := l.path(name, home)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func (l *Layer) path(name, home string) (string, error) {
	rest, inHome := strings.CutPrefix(name, "~/")
	switch {
	case name == "":
		return "", errors.New("a path is empty")
	case compile.IsBuiltin(name):
		return name, nil
	case l.Level == policy.Project && (inHome || !filepath.IsLocal(name)):
		return "", fmt.Errorf("%q is outside %s, so it cannot be trusted with it", name, ProjectDir)
	case inHome && home == "":
		return "", fmt.Errorf("%q: the %s layer has no home directory", name, l.Name())
	case inHome:
		return filepath.Join(home, rest), nil
	case filepath.IsAbs(name):
		return filepath.Clean(name), nil
	}
	return filepath.Join(l.Dir, name), nil
}

// exists is true unless path is known to be absent, so that what is there and
// cannot be read, such as a broken link, ends in an error and not in less policy.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// missing reports whether err, from reading path, only says that it is absent.
func missing(path string, err error) bool { return errors.Is(err, fs.ErrNotExist) && !exists(path) }

// Load returns the bundles of all layers, and the engine for them. If rest is not
// nil, it takes the place of all but the managed one.
func (c *Config) Load(ctx context.Context, loader sources.Loader, rest []policy.Layer) ([]policy.Layer, runtime.Engine, error) {
	managedLoader := c.ManagedLoader(loader)
	layers, err := c.Managed.load(ctx, managedLoader)
	if err == nil && rest == nil {
		rest, err = c.loadUnmanaged(ctx, loader)
	}
	if err != nil {
		return nil, nil, err
	}
	// Native code runs with the whole process in reach, so beside a managed layer
	// none is the user's.
	if len(layers) > 0 {
		loader = managedLoader
	}
	return append(layers, rest...), loader.Engine(), nil
}

func (c *Config) loadUnmanaged(ctx context.Context, loader sources.Loader) (layers []policy.Layer, _ error) {
	builtin, user := c.splitBuiltin()
	if len(builtin) > 0 {
		b, err := loader.Load(ctx, builtin...)
		if err != nil {
			return nil, fmt.Errorf("built-in packs: %w", err)
		}
		layers = append(layers, policy.Layer{Name: "std", Level: policy.Builtin, Bundle: b})
	}
	rest := []Layer{user}
	for _, p := range c.Projects {
		rest = append(rest, p.Layer)
	}
	for _, l := range rest {
		more, err := l.load(ctx, loader)
		if err != nil {
			return nil, err
		}
		layers = append(layers, more...)
	}
	return layers, nil
}

// splitBuiltin takes the built-in packs out of the user's layer. They are a
// level of their own, so that a project can exempt their rules.
func (c *Config) splitBuiltin() (builtin []string, user Layer) {
	user = c.User
	user.Rules = nil
	if c.std() {
		builtin = []string{"std"}
	}
	for _, name := range c.User.Rules {
		switch {
		case !compile.IsBuiltin(name):
			user.Rules = append(user.Rules, name)
		case !slices.Contains(builtin, name):
			builtin = append(builtin, name)
		}
	}
	return builtin, user
}

// load returns a bundle for all the rules of l, if it has any, and then its own.
func (l *Layer) load(ctx context.Context, loader sources.Loader) (layers []policy.Layer, err error) {
	defer func() {
		if err != nil {
			layers, err = nil, fmt.Errorf("%s layer: %w", l.Name(), err)
		}
	}()
	set, err := sources.Read(l.Rules...)
	if err != nil {
		return nil, err
	}
	if !set.Empty() {
		b, err := loader.Bundle(ctx, set)
		if err != nil {
			return nil, err
		}
		layers = append(layers, policy.Layer{Name: l.Name(), Level: l.Level, Bundle: b})
	}
	for _, path := range l.Bundles {
		b, err := l.open(loader, path)
		if err != nil {
			return nil, err
		}
		layers = append(layers, policy.Layer{Name: l.Name() + " " + filepath.Base(path), Level: l.Level, Bundle: b})
	}
	return layers, nil
}
