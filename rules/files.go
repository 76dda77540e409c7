package rules

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/internal/dialect"
	"github.com/wasmapprove/wasmapprove/rules/std"
)

const (
	extension = ".rules"
	stdName   = "std"
	optInPack = "dev" + extension // the one that "std" leaves out
)

// IsBuiltin reports whether name has the form "std" or "std:NAME".
func IsBuiltin(name string) bool { return name == stdName || strings.HasPrefix(name, stdName+":") }

// Builtin returns the pack "std:NAME", or for "std" every pack but std:dev.
func Builtin(name string) ([]Source, error) {
	if !IsBuiltin(name) || strings.HasPrefix(name, stdName+":_") {
		return nil, fmt.Errorf("%q is not a built-in pack", name)
	}
	sources, err := packs(name)
	if e, ok := errors.AsType[*dialect.Error](err); ok {
		return nil, fmt.Errorf("%w; %s", e, e.Hint)
	}
	return sources, err
}

// packs is Builtin for load(), which also reaches the packs' helpers.
func packs(name string) ([]Source, error) {
	names, err := packNames()
	if err != nil {
		return nil, err
	}
	if pack, ok := strings.CutPrefix(name, stdName+":"); !ok {
		names = slices.DeleteFunc(names, func(name string) bool { return name == optInPack })
	} else if _, err := fs.Stat(std.FS, pack+extension); err == nil {
		names = []string{pack + extension}
	} else {
		return nil, dialect.Hintf("the packs are "+strings.ReplaceAll(strings.Join(names, ", "), extension, ""), "there is no pack %q", name)
	}
	return readPacks(names)
}

// packNames leaves out the packs' helpers, whose names start with "_".
func packNames() ([]string, error) {
	names, err := List(std.FS)
	return slices.DeleteFunc(names, func(name string) bool { return name[0] == '_' }), err
}

func readPacks(names []string) ([]Source, error) {
	sources, err := readSources(std.FS, stdName, names)
	for i := range sources {
		sources[i].builtin = true
	}
	return sources, err
}

// ReadDir returns the files that [List] names. Each has dir as its Dir.
func ReadDir(root fs.FS, dir string) ([]Source, error) {
	names, err := List(root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return readSources(root, dir, names)
}

// ReadFile returns the file of root with the given name, and dir as its Dir.
func ReadFile(root fs.FS, dir, name string) (source Source, err error) {
	source = Source{Name: name, Root: root, Dir: dir}
	if source.Text, err = readFile(root, name, abi.MaxSourceBytes); err != nil {
		return Source{}, fmt.Errorf("%s: %w", source.path(), err)
	}
	return source, nil
}

// List names the .rules files at the top of root, in order, but for Emacs's locks
// (".#") and macOS's metadata ("._").
func List(root fs.FS) (names []string, err error) {
	entries, err := fs.ReadDir(root, ".")
	for _, e := range entries {
		name := e.Name()
		if !e.IsDir() && path.Ext(name) == extension && !strings.HasPrefix(name, ".#") && !strings.HasPrefix(name, "._") {
			names = append(names, name)
		}
	}
	return names, withoutPath(err)
}

func readSources(root fs.FS, dir string, names []string) (sources []Source, err error) {
	sources, total := make([]Source, len(names)), 0
	for i, name := range names {
		if sources[i], err = ReadFile(root, dir, name); err != nil {
			return nil, err
		}
		if total += len(sources[i].Text); total > abi.MaxSourceBytes {
			return nil, fmt.Errorf("%s: the sources are larger than the limit of %d MiB", dir, abi.MaxSourceBytes>>20)
		}
	}
	return sources, nil
}

// readFile follows links. It does not open a pipe or a device, which could block.
func readFile(root fs.FS, name string, limit int) ([]byte, error) {
	info, err := fs.Stat(root, name)
	switch {
	case err != nil:
		return nil, withoutPath(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > int64(limit):
		return nil, fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	f, err := root.Open(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer f.Close()
	data := make([]byte, info.Size()+1)
	n, err := io.ReadFull(f, data)
	switch {
	case err == nil:
		return nil, errors.New("it grew while it was being read")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return data[:n], nil
	}
	return nil, withoutPath(err)
}

// withoutPath drops from err a path that is only relative to some root.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// path is what messages call s.
func (s Source) path() string {
	if s.Dir == "" || s.Dir == "." {
		return s.Name
	}
	return strings.TrimSuffix(s.Dir, "/") + "/" + s.Name
}

// label is what rules call s.
func (s Source) label() string {
	if s.builtin {
		return s.path()
	}
	return s.Name
}

// key is the same for two sources that are one file.
func (s Source) key() string {
	if s.builtin {
		return "\x00" + s.Name
	}
	return path.Clean(s.path())
}
