// Package workspace describes the real machine to a policy.
package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// Find returns the world of an action in dir, which need not exist and is the
// working directory if it is empty. It also returns dir in the form that the
// world's paths have: absolute, with forward slashes and without links.
//
// The workspace is the nearest directory at or above dir that has a .git, or else
// the nearest with a .wasmapprove, or else dir. It is never the home directory or
// one above it: there, it is empty.
func Find(dir string) (cwd string, w abi.World, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", abi.World{}, err
	}
	cwd = Resolve(dir)
	if home, _ := os.UserHomeDir(); filepath.IsAbs(home) {
		w.Home = Resolve(home)
	}
	w.Workspace = root(cwd, w.Home)
	w.Resolve = Resolve
	return cwd, w, nil
}

func root(cwd, home string) string {
	if tooWide(cwd, home) {
		return ""
	}
	for _, mark := range [...]string{"/.git", "/.wasmapprove"} {
		for dir := cwd; !tooWide(dir, home); dir = parent(dir) {
			if Has(dir + mark) {
				return dir
			}
		}
	}
	return cwd
}

// PlaceholderMode is the mode of an empty directory that a sandbox puts at a
// name such as .git, so that its command cannot create that.
const PlaceholderMode = os.ModeDir | os.ModeSticky | 0o755

// Has reports whether there is something at path, other than a placeholder.
func Has(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !IsPlaceholder(info) {
		return err == nil
	}
	entries, err := os.ReadDir(path)
	return err != nil || len(entries) > 0
}

// IsPlaceholder reports whether a file was made with [PlaceholderMode].
func IsPlaceholder(info os.FileInfo) bool { return info.IsDir() && info.Mode()&os.ModeSticky != 0 }

func tooWide(dir, home string) bool {
	return dir == parent(dir) || strings.HasPrefix(home+"/", dir+"/")
}

func parent(path string) string { return filepath.ToSlash(filepath.Dir(path)) }

// maxLinks is more links than any kernel follows in one path.
const maxLinks = 64

// Resolve follows the symbolic links in an absolute path. Unlike
// [filepath.EvalSymlinks], it also works on a file that is yet to be made, and
// follows a link whose target is: writing to the link would create the target.
// Where the disk ignores case, ~/.SSH comes out as ~/.ssh.
func Resolve(path string) string {
	if isFreeOfLinks(path) {
		return filepath.Clean(path)
	}
	if isDescriptor(path) {
		return path
	}
	done, rest := splitRoot(path)
	for links := 0; rest != ""; {
		name, after, _ := strings.Cut(rest, "/")
		next := filepath.Join(done, name)
		info, err := os.Lstat(next)
		if err != nil {
			break
		}
		if info.Mode()&os.ModeSymlink == 0 {
			done, rest = next, after
			continue
		}
		target, err := os.Readlink(next)
		if links++; err != nil || links > maxLinks {
			break
		}
		if filepath.IsAbs(target) {
			done, target = splitRoot(target)
		}
		rest = filepath.ToSlash(target) + "/" + after
	}
	if name := nameOnDisk(done); strings.EqualFold(name, done) {
		done = name
	}
	return filepath.ToSlash(filepath.Join(done, rest))
}

// isDescriptor reports whether path names an open file of whoever uses it. Its
// link would lead to one of ours, which says nothing of the command's.
func isDescriptor(path string) bool {
	switch parent(path) {
	case "/dev/fd", "/proc/self/fd", "/proc/thread-self/fd":
		return true
	}
	return path == "/dev/stdin" || path == "/dev/stdout" || path == "/dev/stderr"
}

// splitRoot splits an absolute path into its root and the rest.
func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + "/", strings.TrimLeft(filepath.ToSlash(path[len(volume):]), "/")
}
