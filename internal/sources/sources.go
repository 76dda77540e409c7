// Package sources turns what a command line names into bundles.
//
// A source is a rules file, a directory of them, "std" or "std:NAME". [Read]
// reads sources without running them. A [Loader] then finds their bundle in its
// cache, or else compiles them in a child process that has a bound on its time
// and memory. A program that uses this package calls [ServeChild] first thing.
package sources

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/rules"
)

// A Set is a list of sources as they were at one moment.
type Set struct {
	entries []entry
	size    int64 // of all the files
}

// An entry is a file, or else the name of built-in packs.
type entry struct {
	builtin string
	file    compile.Source
}

// A ReadError says that a source could not be read.
type ReadError struct {
	Path string
	Err  error
}

func (e *ReadError) Error() string { return "cannot read " + e.Path + ": " + e.Err.Error() }
func (e *ReadError) Unwrap() error { return e.Err }

// readError drops the path that a file system gave err, which is only a part.
func readError(path string, err error) error {
	if e, ok := err.(*fs.PathError); ok { //nolint:errorlint // one that is wrapped has context to keep
		err = e.Err
	}
	return &ReadError{path, err}
}

// Read reads the named sources. A directory may hold no rules files.
func Read(names ...string) (*Set, error) { return read(names, (*Set).add) }

// ReadFiles is like [Read], but takes every name as the path of a file.
func ReadFiles(paths ...string) (*Set, error) { return read(paths, (*Set).addFile) }

func read(names []string, add func(*Set, string) error) (*Set, error) {
	s := new(Set)
	for _, name := range names {
		if err := add(s, name); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Set) add(name string) error {
	if compile.IsBuiltin(name) {
		s.entries = append(s.entries, entry{builtin: name})
		return nil
	}
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return s.addFile(name)
	}
	files, err := rules.List(os.DirFS(name))
	if err != nil {
		return readError(name, err)
	}
	for _, file := range files {
		if err := s.addWith(filepath.Join(name, file), openRegular); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) addFile(path string) error { return s.addWith(path, openAny) }

func (s *Set) addWith(path string, open func(string) (*file, error)) error {
	f, err := open(path)
	if err != nil {
		return readError(path, err)
	}
	defer f.Close()
	text, err := f.read(abi.MaxSourceBytes)
	if err != nil {
		return readError(path, err)
	}
	s.entries = append(s.entries, fileEntry(filepath.Dir(path), filepath.Base(path), text))
	if s.size += int64(len(text)); s.size > abi.MaxSourceBytes {
		return fmt.Errorf("%s: sources are over the limit of %d MiB", path, abi.MaxSourceBytes>>20)
	}
	return nil
}

func fileEntry(dir, name string, text []byte) entry {
	return entry{file: compile.Source{Name: name, Text: text, Root: os.DirFS(dir), Dir: dir}}
}

// Empty reports whether s has neither a file nor a built-in pack.
func (s *Set) Empty() bool { return len(s.entries) == 0 }

// Paths returns the path of each file of s.
func (s *Set) Paths() []string {
	var paths []string
	for _, e := range s.entries {
		if e.builtin == "" {
			paths = append(paths, filepath.Join(e.file.Dir, e.file.Name))
		}
	}
	return paths
}

// Uses reports whether the file at path went into r, the result of compiling s.
func (s *Set) Uses(path string, r *compile.Result) bool {
	target, err := os.Stat(path)
	if err != nil {
		return false
	}
	inputs := s.Paths()
	for _, f := range r.Files {
		inputs = append(inputs, filepath.Join(f.Dir, f.Name))
	}
	return slices.ContainsFunc(inputs, func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, target)
	})
}

// firstIn returns the index of the first entry in dir. That names the
// directory without saying where it is.
func (s *Set) firstIn(dir string) int {
	for i := range s.entries {
		if s.entries[i].file.Dir == dir {
			return i
		}
	}
	return -1
}
