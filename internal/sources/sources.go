// Package sources turns what a command line names into bundles.
//
// A source is a rules file, a directory of them, "std" or "std:NAME". [Read]
// reads sources without running them. A [Loader] then finds their bundle in its
// cache, or else compiles them in a child process that has a bound on its time
// and memory. A program that uses this package calls [ServeChild] first thing.
package sources

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/compile"
)

// A Set is a list of sources as they were at one moment.
type Set struct {
	entries []entry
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
			return nil, readError(name, err)
		}
		if s.size() > abi.MaxSourceBytes {
			return nil, fmt.Errorf("%s: sources are over the limit of %d MiB", name, abi.MaxSourceBytes>>20)
		}
	}
	return s, nil
}

func (s *Set) add(name string) error {
	if compile.IsBuiltin(name) {
		s.entries = append(s.entries, entry{builtin: name})
		return nil
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return s.addFile(name)
	}
	dir := filepath.Clean(name)
	files, err := compile.Dir(os.DirFS(dir), dir)
	for _, file := range files {
		s.entries = append(s.entries, entry{file: file})
	}
	return err
}

func (s *Set) addFile(path string) error {
	text, err := readFile(path, abi.MaxSourceBytes)
	if err != nil {
		return err
	}
	s.entries = append(s.entries, fileEntry(filepath.Dir(path), filepath.Base(path), text))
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

// Digest identifies the content of s, wherever it was read from. It does not
// cover helper files and hook modules, which are known only once s has run.
func (s *Set) Digest() [sha256.Size]byte {
	h := sha256.New()
	for _, e := range s.entries {
		writeFrames(h, []byte(e.builtin), []byte(e.file.Name), e.file.Text, number(s.firstIn(e.file.Dir)))
	}
	return [sha256.Size]byte(h.Sum(nil))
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

func (s *Set) size() (n int) {
	for _, e := range s.entries {
		n += len(e.file.Text)
	}
	return n
}

// Compile compiles s, in a child process unless it has only built-in packs.
func (s *Set) Compile(ctx context.Context, opts compile.Options) (*compile.Result, error) {
	if len(s.Paths()) == 0 {
		return s.compile(opts)
	}
	return s.compileInChild(ctx, opts, s.limits())
}

func (s *Set) compile(opts compile.Options) (*compile.Result, error) {
	var files []compile.Source
	var errs []error
	for _, e := range s.entries {
		if e.builtin == "" {
			files = append(files, e.file)
			continue
		}
		packs, err := compile.Builtin(e.builtin)
		files, errs = append(files, packs...), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return compile.Bundle(opts, files...)
}
