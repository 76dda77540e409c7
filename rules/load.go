package rules

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/spell"
	"github.com/wasmapprove/wasmapprove/rules/internal/dialect"
)

// maxLoadDepth ends a chain of files through a link to their own directory.
const maxLoadDepth = 50

// load runs the files that a load statement names, unless they have been run.
func (u *unit) load(_ *starlark.Thread, module string) (starlark.StringDict, error) {
	sources, err := u.resolve(module)
	if err != nil {
		return nil, err
	}
	globals := starlark.StringDict{}
	for _, source := range sources {
		next, err := u.require(source)
		if err != nil {
			return nil, err
		}
		next.loaded, u.loads = true, append(u.loads, next)
		if len(sources) == 1 {
			maps.Copy(globals, next.globals)
		}
	}
	return globals, nil
}

// resolve returns the sources that module names. It leaves a helper unread.
func (u *unit) resolve(module string) ([]Source, error) {
	if IsBuiltin(module) {
		return packs(module)
	}
	name, err := u.beside(module)
	return []Source{{Name: name, Root: u.Root, Dir: u.Dir, builtin: u.builtin}}, err
}

func (u *unit) require(source Source) (next *unit, err error) {
	s := u.set
	if next = s.units[source.key()]; next != nil {
		if i := slices.Index(s.loading, next); i >= 0 {
			var cycle []string
			for _, member := range s.loading[i:] {
				cycle = append(cycle, member.label)
			}
			return nil, dialect.Hintf("move what they share into a third file",
				"files load each other: %s loads %s", strings.Join(cycle, " loads "), next.label)
		}
		return next, nil
	}
	if len(s.loading) > maxLoadDepth {
		return nil, fmt.Errorf("loads nest more than %d deep", maxLoadDepth)
	}
	if source.Text == nil {
		if source.Text, err = u.read(source.Name, abi.MaxSourceBytes); err != nil {
			return nil, err
		}
	}
	next, s.steps = s.newUnit(source), u.thread.Steps
	err = next.run()
	u.thread.Steps = s.steps
	return next, err
}

// beside returns the name in Root of a path that is relative to u.
func (u *unit) beside(relative string) (string, error) {
	name := path.Join(path.Dir(u.Name), relative)
	switch {
	case u.Root == nil:
		return "", dialect.Hintf(`only the built-in packs are here, such as "std:git"`, "this source has no directory")
	case path.IsAbs(relative), strings.ContainsAny(relative, `\:`), !fs.ValidPath(name):
		return "", dialect.Hintf("use a relative path with forward slashes", "%q is outside the source's directory", relative)
	}
	return name, nil
}

// read returns a file of Root, and notes that the set depends on it.
func (u *unit) read(name string, limit int) ([]byte, error) {
	data, err := readFile(u.Root, name, limit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, dialect.Hintf(spell.Suggest(path.Base(name), fileNames(u.Root, path.Dir(name))...), "there is no file %s", name)
	}
	if err != nil {
		return nil, err
	}
	if file := (File{u.Dir, name, sha256.Sum256(data)}); !u.builtin && !slices.Contains(u.set.Files, file) {
		u.set.Files = append(u.set.Files, file)
	}
	return data, nil
}

// fileNames is for hints, so it gives up quietly.
func fileNames(root fs.FS, dir string) (names []string) {
	entries, _ := fs.ReadDir(root, dir)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}
