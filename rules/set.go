// Package rules runs rules files, which are Starlark programs, and gives what
// they declare as plain data. docs/rules.md describes the language.
//
// Nothing here matches a command: examples are only collected, for package
// compile to run through a real module. Most programs want that package.
package rules

import (
	"fmt"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A Set is what some sources declare. The zero value is empty. After an error
// it is incomplete, and must not be used.
type Set struct {
	// Rules are in the order of the calls that made them.
	Rules []ruleset.Rule

	// Modules has the modules of hooks, in the same order.
	Modules []Module

	// Files has what was read besides the sources and the built-in packs.
	Files []File

	origins     []origin         // of each rule
	units       map[string]*unit // by key
	hooks       map[string]Pos
	executables []ruleset.Rule
	suites      []Suite // of the source being added
	loading     []*unit

	sourceBytes int
	weight      int
	steps       uint64
}

// A Module is the WebAssembly of a hook, not yet checked.
type Module struct {
	Hook   string
	Binary []byte
	Pos    Pos
}

// An origin is where a rule was made.
type origin struct {
	Pos
	builtin bool
}

// Load returns the set of sources, without their examples.
func Load(sources ...Source) (*Set, error) {
	s := new(Set)
	for _, source := range sources {
		if _, err := s.Add(source); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Add runs a source. It returns a suite for each file with examples: those that
// the source loads, then the source. The error is an [*Error].
//
// A built-in pack runs once, and so does a file that some load() has asked for.
func (s *Set) Add(source Source) ([]Suite, error) {
	if s.units == nil {
		s.units, s.hooks = map[string]*unit{}, map[string]Pos{}
	}
	if u := s.units[source.key()]; u != nil && (source.builtin || u.loaded && string(u.Text) == string(source.Text)) {
		return nil, nil
	}
	s.suites = nil
	if err := s.newUnit(source).run(); err != nil {
		return nil, publicError(err)
	}
	return s.suites, nil
}

// weigh counts n more bytes of rules and examples. A short program can name one
// long list many times, and each rule has its own copy.
func (s *Set) weigh(n int) error {
	if s.weight += n; s.weight > abi.MaxBundleBytes {
		return fmt.Errorf("the rules and their examples come to more than the limit of %d MiB", abi.MaxBundleBytes>>20)
	}
	return nil
}

// push is append, but doubles a full list. Append would grow a long one by a
// quarter, and so copy each item five times.
func push[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, item)
}

func weightOf(lists ...[]string) (n int) {
	for _, list := range lists {
		for _, s := range list {
			n += len(s) + 1
		}
	}
	return n
}
