package shell

import (
	"cmp"
	"path"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// On Windows, rules see C:\repo as /C:/repo, which is absolute like any other
// path. A directory in that form says that the names used in it are Windows's.

// Rooted returns an absolute path as rules see it. Only one with a drive changes.
func Rooted(path string) string {
	if !hasDrive(path) {
		return path
	}
	return "/" + strings.ToUpper(path[:1]) + strings.ReplaceAll(path[1:], `\`, "/")
}

// InDir returns the clean path that name has when seen from dir. One on a drive has
// the form C:/repo, which Windows takes too.
func InDir(dir, name string) string {
	if !hasDrive(cmp.Or(dir, name)) {
		return join(dir, name)
	}
	dir, name = Rooted(dir), asOnWindows(word{text: name}).text
	switch {
	case onDrive(name):
		dir, name = name, ""
	case path.IsAbs(name): // it may be a share, and rules see it on no drive either
		return path.Clean(name)
	}
	return dir[1:3] + join(dir[3:], name) // .. stops at the drive
}

func join(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// RootedWorld returns w with its paths as rules see them.
func RootedWorld(w abi.World) abi.World {
	if resolve := w.Resolve; resolve != nil && (hasDrive(w.Home) || hasDrive(w.Workspace)) {
		w.Resolve = func(path string) string {
			if onDrive(path) {
				return strings.TrimSuffix(Rooted(resolve(path[1:]+"/")), "/")
			}
			return path
		}
	}
	w.Home, w.Workspace = Rooted(w.Home), Rooted(w.Workspace)
	return w
}

func hasDrive(path string) bool {
	return len(path) > 2 && path[1] == ':' && isLetter(path[0]) && (path[2] == '/' || path[2] == '\\')
}

func onDrive(path string) bool {
	return len(path) > 2 && path[2] == ':' && isLetter(path[1]) && (len(path) == 3 || path[3] == '/')
}

// asOnWindows rewrites a name with backslashes, a drive, or a drive as Git Bash has it.
func asOnWindows(w word) word {
	separator := `\`
	if w.glob {
		separator = `\\`
	}
	text := strings.ReplaceAll(w.text, separator, "/")
	if len(text) > 1 && text[0] == '/' && isLetter(text[1]) && (len(text) == 2 || text[2] == '/') {
		text = text[1:2] + ":/" + text[2:]
	}
	return w.with(Rooted(text))
}
