package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/patch"
	"github.com/wasmapprove/wasmapprove/internal/shell"
)

// A file is one that an action names outside of any script.
type file struct {
	name   string
	access access
}

type access uint8

const (
	reads access = iota
	writes
	deletes
)

// maxPathBytes bounds the absolute paths of an action's files, taken together.
const maxPathBytes = 128 << 20

// filesOf lists the files of an action. Of a list that is too long it takes only
// enough to show that.
func filesOf(a *abi.Action) (files []file) {
	add := func(access access, names ...string) {
		for _, name := range names[:min(len(names), abi.MaxReadings+1)] {
			files = append(files, file{name, access})
		}
	}
	var granted *abi.Permissions
	switch a.Kind {
	case abi.ExecCommand, abi.Execve:
		granted = a.AdditionalPermissions
	case abi.RequestPermissions:
		granted = a.Permissions
	case abi.ReadFile:
		add(reads, a.Files...)
	case abi.ApplyPatch:
		add(writes, a.Files...)
		for change := range patch.Changes(a.Patch) {
			if change.Delete {
				add(deletes, change.Path)
			} else {
				add(writes, change.Path)
			}
		}
	}
	if granted != nil && granted.FileSystem != nil {
		add(reads, granted.FileSystem.Read...)
		add(writes, granted.FileSystem.Write...)
	}
	return files
}

// addFiles gives each file of an action a part. Those of a command are its
// additional permissions, and so only lent to it.
func (j *judge) addFiles(s *shell.Script, a *abi.Action, dir string, w abi.World) error {
	files, lent := filesOf(a), a.Kind == abi.ExecCommand || a.Kind == abi.Execve
	switch {
	case len(s.Readings)+len(files) > abi.MaxReadings:
		return fmt.Errorf("the action is past a limit: it has more than %d files", abi.MaxReadings)
	case int64(len(files))*int64(len(dir)) > maxPathBytes:
		return fmt.Errorf("the action is past a limit: the paths of its files take more than %d MiB", maxPathBytes>>20)
	}
	s.Parts, s.Readings = slices.Grow(s.Parts, len(files)), slices.Grow(s.Readings, len(files))
	for _, f := range files {
		var r abi.Reading
		switch paths := j.locate(f.name, dir, w); f.access {
		case reads:
			r.Reads = paths
		case writes:
			r.Writes = paths
		case deletes:
			r.Deletes = paths
		}
		n := len(s.Readings)
		s.Parts = append(s.Parts, shell.Part{Parent: -1, Text: f.name, Readings: [2]int{n, n + 1}, Lent: lent})
		s.Readings = append(s.Readings, r)
	}
	return nil
}

// locate returns all that a name may stand for. Some tools expand a leading ~, and
// others take it for a directory of that name.
func (j *judge) locate(name, dir string, w abi.World) []abi.Word {
	paths := j.reader.Locate(name, dir, w)
	if rest, ok := strings.CutPrefix(name, "~"); ok && w.Home != "" && (rest == "" || rest[0] == '/' || rest[0] == '\\') {
		paths = append(paths, j.reader.Locate(w.Home+rest, dir, w)...)
	}
	return paths
}
