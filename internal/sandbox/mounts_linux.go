package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// mounts are what a profile adds to a read-only view of the machine.
type mounts struct {
	roots        []string // writable, without links
	args         []string
	placeholders []*os.File
}

// planMounts returns the mounts for p. Release them even after an error.
func planMounts(p *Profile) (*mounts, error) {
	m := new(mounts)
	for _, root := range p.Writable {
		if root = workspace.Resolve(root); root == "/" {
			return m, errors.New("the whole file system cannot be writable")
		}
		m.roots = append(m.roots, root)
	}
	writable, readOnly := slices.Clone(m.roots), []string(nil)
	for _, path := range slices.Concat(p.Protected, gitDirs(p.Protected)) {
		if err := m.checkLinks(path); err != nil {
			return m, err
		}
		if path = workspace.Resolve(path); !m.writable(path) {
			continue
		}
		if err := m.hold(path); err != nil {
			return m, fmt.Errorf("protecting %s: %w", path, err)
		}
		readOnly = append(readOnly, path)
		for dir := filepath.Dir(path); m.writable(dir); dir = filepath.Dir(dir) {
			writable = append(writable, dir) // a mount point cannot be renamed away
		}
	}
	m.bind("--bind", writable)
	m.bind("--ro-bind-try", readOnly)
	return m, nil
}

// bind mounts each path on itself, parents first.
func (m *mounts) bind(option string, paths []string) {
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		m.args = append(m.args, option, path, path)
	}
}

// writable reports whether path is a writable root or lies in one.
func (m *mounts) writable(path string) bool {
	return slices.ContainsFunc(m.roots, func(root string) bool { return strings.HasPrefix(path+"/", root+"/") })
}

// checkLinks refuses a path that goes through a link which the command could
// replace. No mount can hold a link in place.
func (m *mounts) checkLinks(path string) error {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Readlink(path); err == nil && m.writable(workspace.Resolve(filepath.Dir(path))) {
			return fmt.Errorf("%s is a symbolic link, which cannot be kept read-only", path)
		}
	}
	return nil
}

// gitDirs returns the repositories named by those of paths that are .git files.
func gitDirs(paths []string) (dirs []string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || info.Name() != ".git" || !info.Mode().IsRegular() {
			continue
		}
		text, _ := os.ReadFile(path)
		if dir, ok := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: "); ok {
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(filepath.Dir(path), dir)
			}
			dirs = append(dirs, dir)
			if parent := filepath.Dir(dir); filepath.Base(parent) == "worktrees" {
				dirs = append(dirs, filepath.Dir(parent)) // it has the config and the hooks
			}
		}
	}
	return dirs
}

// hold makes sure that there is something at path to mount on.
func (m *mounts) hold(path string) error {
	f, err := holdPlaceholder(path)
	if f != nil {
		m.placeholders = append(m.placeholders, f)
	}
	if errors.Is(err, fs.ErrPermission) && !ownsParent(path) {
		return nil // the command cannot create it either
	}
	return err
}

func (m *mounts) release() {
	for _, f := range m.placeholders {
		releasePlaceholder(f)
	}
}
