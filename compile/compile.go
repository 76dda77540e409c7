// Package compile turns rules files into a bundle.
//
// It reads nothing but what it is handed, and the same sources always give the
// same bytes. A rules file is a program: its size and its steps are limited,
// but only a process boundary can limit its time and memory, so compile in a
// child process what you do not trust.
package compile

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/codegen"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/rules"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
	"github.com/wasmapprove/wasmapprove/runtime"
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

	// Engine runs examples and checks hook modules. The default is that of
	// package policy.
	Engine runtime.Engine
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
	b := builder{Options: opts}
	for _, source := range sources {
		if err := b.add(source); err != nil {
			return nil, errors.Join(append(b.failures, err)...)
		}
		// A test goes on, to show the failing examples of every file.
		if len(b.failures) > 0 && !opts.Test {
			break
		}
	}
	if len(b.failures) > 0 {
		return nil, errors.Join(b.failures...)
	}
	return b.finish()
}

// A builder is one call of Bundle.
type builder struct {
	Options
	set      rules.Set
	examples int
	failures []error // of examples
}

func (b *builder) add(source Source) error {
	suites, err := b.set.Add(source)
	if err != nil {
		return err
	}
	for _, suite := range suites {
		if suite.Builtin && !b.Test {
			continue
		}
		if err := b.check(suite); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) finish() (_ *Result, err error) {
	hooks := map[string][]byte{}
	for _, m := range b.set.Modules {
		if err := b.checkHook(m.Binary); err != nil {
			return nil, &rules.Error{Pos: m.Pos, Msg: fmt.Sprintf("hook %q: %v", m.Hook, err)}
		}
		hooks[m.Hook] = m.Binary
	}
	r := &Result{Rules: len(b.set.Rules), Examples: b.examples, Files: b.set.Files}
	if r.Bundle, err = pack(b.set.Rules, bundle.Manifest{Name: b.Name, Version: b.Version}, hooks); err != nil {
		return nil, err
	}
	if b.Test {
		if r.Findings, err = b.set.Lint(policy.Unreadable); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (b *builder) checkHook(binary []byte) error {
	engine := b.Engine
	if engine == nil {
		if engine = hookEngine(); engine == nil {
			return errors.New("this platform has no default engine: set Options.Engine")
		}
	}
	m, err := runtime.LoadHook(engine, binary)
	if err != nil {
		return err
	}
	return m.Close()
}

func pack(list []ruleset.Rule, m bundle.Manifest, hooks map[string][]byte) ([]byte, error) {
	module, traits, err := codegen.Emit(list)
	if err != nil {
		return nil, err
	}
	m.Rules, m.Traits = len(list), traits
	return bundle.Pack(module, m, hooks)
}

// IsBuiltin reports whether name has the form "std" or "std:NAME".
func IsBuiltin(name string) bool { return rules.IsBuiltin(name) }

// Builtin returns the pack "std:NAME", or for "std" every pack but std:dev.
func Builtin(name string) ([]Source, error) { return rules.Builtin(name) }

// Dir returns the .rules files at the top of root, by name, and gives each one
// dir as its Dir.
func Dir(root fs.FS, dir string) ([]Source, error) { return rules.ReadDir(root, dir) }

// File returns the file of root with the given name, and dir as its Dir.
func File(root fs.FS, dir, name string) (Source, error) { return rules.ReadFile(root, dir, name) }
