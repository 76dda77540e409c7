package config

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/atomicfile"
	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
	"github.com/wasmapprove/wasmapprove/policy"
)

// ProjectDir is the name of a project's layer, in its root.
const ProjectDir = ".wasmapprove"

// A Project is a directory that has a layer, or had one when it was trusted.
type Project struct {
	Root string

	// Layer is the trusted copy, and Digest identifies it. Without one, both are empty.
	Layer  Layer
	Digest string

	// Waiting says that the project's own files are not the trusted ones.
	Waiting bool
}

// notice says what waits to be trusted, if anything does.
func (p *Project) notice() string {
	dir := filepath.Join(p.Root, ProjectDir)
	switch {
	case !p.Waiting:
		return ""
	case p.Digest == "":
		return "the rules in " + dir + " are not trusted, so they are not in force; review them, then run `wasmapprove trust` there"
	}
	return "the rules in " + dir + " have changed, and the last trusted ones stay in force; review them, then run `wasmapprove trust` there"
}

// readProjects looks above the workspace too, so that a repository within a
// project, or a `git init`, is no way out of the project's rules.
func readProjects(dirs Dirs, workspace string) ([]Project, error) {
	var projects []Project
	for root := filepath.Clean(workspace); workspace != "" && root != filepath.Dir(root); root = filepath.Dir(root) {
		p, err := readProject(dirs, root)
		if err != nil {
			return nil, fmt.Errorf("the trusted copy of %s: %w; run `wasmapprove trust` there again", filepath.Join(root, ProjectDir), err)
		}
		if p.Waiting || p.Digest != "" {
			projects = append(projects, p)
		}
	}
	slices.Reverse(projects)
	return projects, nil
}

var errDamaged = errors.New("it is damaged")

func readProject(dirs Dirs, root string) (Project, error) {
	p := Project{Root: root, Layer: Layer{Level: policy.Project}}
	live, store := filepath.Join(root, ProjectDir), storeOf(dirs, root)
	if !store.pinned() {
		p.Waiting = workspace.Has(live)
		return p, nil
	}
	pin, err := store.readPin()
	if err != nil {
		return p, err
	}
	p.Digest = pin.digest
	dir := store.copyOf(pin.digest)
	if stampOf(dir) != pin.copyStamp || stampOf(live) != pin.liveStamp {
		trusted, err := readTree(dir)
		if err != nil || trusted.digest() != pin.digest {
			return p, errDamaged
		}
		p.Waiting = !trusted.isSavedAt(live)
	}
	p.Layer, err = readLayer(policy.Project, dir, "")
	return p, err
}

// A store is the directory that has what is trusted of one project: a copy of its
// layer, named by its digest, and a pin.
type store string

func storeOf(dirs Dirs, root string) store {
	if dirs.State == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(filepath.Clean(root)))
	return store(filepath.Join(dirs.State, "trust", hex.EncodeToString(sum[:16])))
}

func (s store) pinned() bool                { return s != "" && exists(s.pin()) }
func (s store) pin() string                 { return filepath.Join(string(s), "pin") }
func (s store) copyOf(digest string) string { return filepath.Join(string(s), digest) }

// A pin names the trusted copy. While that and the project's own directory have
// the stamps that they had then, neither needs to be read in full.
type pin struct{ digest, copyStamp, liveStamp string }

func (s store) readPin() (p pin, _ error) {
	text, err := os.ReadFile(s.pin())
	if err != nil {
		return p, err
	}
	if _, err := fmt.Sscanln(string(text), &p.digest, &p.copyStamp, &p.liveStamp); err != nil {
		return p, errDamaged
	}
	return p, nil
}

// writePin adds the project's root, for whoever looks through the stores.
func (s store) writePin(p pin, root string) error {
	return atomicfile.Write(s.pin(), fmt.Appendf(nil, "%s %s %s\n%s\n", p.digest, p.copyStamp, p.liveStamp, root), 0o600)
}

// ProjectRoot returns the nearest directory at or above dir that has a layer or
// a trusted copy of one, or "".
func ProjectRoot(dirs Dirs, dir string) string {
	for root := filepath.Clean(dir); dir != "" && root != filepath.Dir(root); root = filepath.Dir(root) {
		if workspace.Has(filepath.Join(root, ProjectDir)) || storeOf(dirs, root).pinned() {
			return root
		}
	}
	return ""
}

// Trust puts the layer of the project at root in force, as it is now. If it does
// not load, the one trusted before stays. It returns the digest and the rules.
func Trust(ctx context.Context, dirs Dirs, root string, loader sources.Loader) (string, []abi.Rule, error) {
	live, store := filepath.Join(root, ProjectDir), storeOf(dirs, root)
	if store == "" {
		return "", nil, errors.New("there is nowhere to keep what is trusted: set HOME or XDG_STATE_HOME")
	}
	stamp := stampOf(live) // first, so that no change goes unseen
	t, err := readTree(live)
	if err != nil {
		return "", nil, err
	}
	digest := t.digest()
	dir := store.copyOf(digest)
	last, _ := store.readPin()
	defer func() {
		now, _ := store.readPin()
		store.sweep(now.digest, last.digest) // a hook may be reading the last one right now
	}()
	if err := t.write(dir); err != nil {
		return "", nil, err
	}
	rules, err := loadProject(ctx, dir, loader)
	if err != nil {
		return "", nil, errors.New(strings.ReplaceAll(err.Error(), dir, live)) // the files to mend
	}
	if err := store.writePin(pin{digest, stampOf(dir), stamp}, root); err != nil {
		return "", nil, err
	}
	return digest, rules, nil
}

func loadProject(ctx context.Context, dir string, loader sources.Loader) ([]abi.Rule, error) {
	l, err := readLayer(policy.Project, dir, "")
	if err != nil {
		return nil, err
	}
	layers, err := l.load(ctx, loader)
	if err != nil {
		return nil, err
	}
	p, err := policy.New(policy.Options{}, layers...)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.Rules()
}

// sweep removes all copies but those named.
func (s store) sweep(keep ...string) {
	entries, _ := os.ReadDir(string(s))
	for _, e := range entries {
		if e.IsDir() && !slices.Contains(keep, e.Name()) {
			os.RemoveAll(s.copyOf(e.Name()))
		}
	}
}

// Distrust takes the layer of the project at root out of force.
func Distrust(dirs Dirs, root string) error {
	store := storeOf(dirs, root)
	if !store.pinned() {
		return nil
	}
	if err := os.Remove(store.pin()); err != nil {
		return err
	}
	return os.RemoveAll(string(store))
}
