// Package compile turns rules files into a bundle.
//
// It reads nothing but what it is handed, and the same sources always give the
// same bytes. A rules file is a program: its size and its steps are limited,
// but only a process boundary can limit its time and memory, so compile in a
// child process what you do not trust.
package compile

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/wasmapprove/wasmapprove/rules"
)

// A Source is one rules file.
type Source = rules.Source

// Options say how to build a bundle. The zero value is fine.
type Options struct {
	// Name and Version go into the manifest.
	Name    string
	Version uint64

	// Test also lints the rules, and checks the examples of built-in packs.
	// Those of all other sources are always checked.
	Test bool
}

// A Result is a bundle, and what was learned in building it.
type Result struct {
	Bundle []byte

	Rules    int // how many the bundle has, of every kind
	Examples int // how many were checked

	// Files has what the bundle depends on besides the sources themselves.
	Files []rules.File

	// Findings is empty unless [Options.Test] is set.
	Findings []rules.Finding
}

// Bundle compiles sources, in order. Any error in any of them fails the whole
// build. A problem in a source is a [*rules.Error], or several of them joined.
func Bundle(opts Options, sources ...Source) (*Result, error) {
	return nil, errors.ErrUnsupported
}

// IsBuiltin reports whether name has the form "std" or "std:NAME".
func IsBuiltin(name string) bool { return name == "std" || strings.HasPrefix(name, "std:") }

// Builtin returns the pack "std:NAME", or for "std" every pack but std:dev.
func Builtin(name string) ([]Source, error) { return nil, errors.ErrUnsupported }

// Dir returns the .rules files at the top of root, by name, but for hidden ones
// and for helpers, whose names start with "_". It gives each one dir as its Dir.
func Dir(root fs.FS, dir string) ([]Source, error) { return nil, errors.ErrUnsupported }

// File returns the file of root with the given name, and dir as its Dir.
func File(root fs.FS, dir, name string) (Source, error) { return Source{}, errors.ErrUnsupported }
