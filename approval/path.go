package approval

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/internal/shell"
)

// absolute checks a directory of a context. The empty string is no directory.
func absolute(dir string) (string, error) {
	if dir != "" && !path.IsAbs(shell.Rooted(dir)) {
		return "", fmt.Errorf("%q is not an absolute path", dir)
	}
	return shell.InDir("", dir), nil
}

func inDirAll(dir string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = shell.InDir(dir, name)
	}
	return paths
}

// ProtectedDirs returns the names that stay read-only directly under a writable
// root. A host's sandbox should agree.
func ProtectedDirs() []string {
	return []string{".git", ".codex", ".agents", ".claude", ".gemini", ".wasmapprove"}
}

// roots is a set of directories. To look a clean path up costs the same however
// many there are.
type roots struct {
	dirs    map[string]bool // as rules see them, with no final slash
	longest int
}

func rootsOf(lists ...[]string) *roots {
	r := &roots{dirs: map[string]bool{}}
	for _, list := range lists {
		for _, dir := range list {
			r.add(dir)
		}
	}
	return r
}

func (r *roots) add(dir string) {
	if dir != "" {
		dir = strings.TrimSuffix(shell.Rooted(dir), "/")
		r.dirs[dir], r.longest = true, max(r.longest, len(dir))
	}
}

// hold reports whether file is a root, or lies in one.
func (r *roots) hold(file string) bool {
	return r.reach(file, func(string) bool { return true })
}

// letWrite is hold, but for the directories of a root whose content runs or
// decides outside the sandbox.
func (r *roots) letWrite(file string) bool {
	return r.reach(file, func(entry string) bool {
		return !slices.ContainsFunc(ProtectedDirs(), func(name string) bool { return strings.EqualFold(name, entry) })
	})
}

// reach reports whether file is a root, or lies in an entry of one that is open.
func (r *roots) reach(file string, open func(entry string) bool) bool {
	for dir, entry := shell.Rooted(file), ""; ; {
		if len(dir) <= r.longest && r.dirs[dir] && open(entry) {
			return true
		}
		slash := strings.LastIndexByte(dir, '/')
		if slash < 0 {
			return false
		}
		dir, entry = dir[:slash], dir[slash+1:]
	}
}
