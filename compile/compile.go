// Package compile turns rules files into a bundle.
//
// It reads nothing but what it is handed, and the same sources always give the
// same bytes. A rules file is a program: its size and its steps are limited,
// but only a process boundary can limit its time and memory, so compile in a
// child process what you do not trust.
package compile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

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

	// AfterRun is called, if it is set, once all the sources have run. What
	// remains is no longer the work of their programs.
	AfterRun func()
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
	b := builder{Options: opts, engine: cmp.Or(opts.Engine, defaultEngine())}
	suites, err := b.run(sources)
	if b.AfterRun != nil {
		b.AfterRun()
	}
	// As in Codex, a file's examples fail before the next file can.
	stopped := b.check(suites)
	if err := errors.Join(append(b.failures, stopped, err)...); err != nil {
		return nil, err
	}
	return b.finish()
}

// A builder is one call of Bundle.
type builder struct {
	Options
	engine   runtime.Engine
	set      rules.Set
	examples int
	failures []error // of examples
	whole    *module // of all the rules, once it is needed
}

// run runs sources up to the first error, and returns the suites to check.
func (b *builder) run(sources []Source) (all []rules.Suite, _ error) {
	for _, source := range sources {
		suites, err := b.set.Add(source)
		if err != nil {
			return all, err
		}
		all = append(all, slices.DeleteFunc(suites, func(s rules.Suite) bool { return s.Builtin && !b.Test })...)
	}
	return all, nil
}

func (b *builder) finish() (*Result, error) {
	hooks := map[string][]byte{}
	for _, m := range b.set.Modules {
		if err := b.checkHook(m.Binary); err != nil {
			return nil, &rules.Error{Pos: m.Pos, Msg: fmt.Sprintf("hook %q: %v", m.Hook, err)}
		}
		hooks[m.Hook] = m.Binary
	}
	r := &Result{Rules: len(b.set.Rules), Examples: b.examples, Files: b.set.Files}
	m, err := b.emitScope(b.set.Rules)
	if err != nil {
		return nil, err
	}
	if r.Bundle, err = m.pack(b.Name, b.Version, hooks); err != nil {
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
	if b.engine == nil {
		return errors.New("this platform has no default engine: set Options.Engine")
	}
	m, err := runtime.LoadHook(b.engine, binary)
	if err != nil {
		return err
	}
	return m.Close()
}

// A module is compiled rules, and what a manifest says of them.
type module struct {
	binary   []byte
	manifest bundle.Manifest
}

func emit(list []ruleset.Rule) (*module, error) {
	binary, traits, err := codegen.Emit(list)
	return &module{binary, bundle.Manifest{Rules: len(list), Traits: traits}}, err
}

// emitScope is emit for some of the set's rules. The examples of a lone file run
// on all of them, and their module then serves for the bundle too.
func (b *builder) emitScope(list []ruleset.Rule) (_ *module, err error) {
	if len(list) < len(b.set.Rules) {
		return emit(list)
	}
	if b.whole == nil {
		b.whole, err = emit(list)
		if !b.Test { // only the lint has more use for them, and each collection would trace them
			for i := range list {
				list[i].Condition = nil
			}
		}
	}
	return b.whole, err
}

func (m module) pack(name string, version uint64, hooks map[string][]byte) ([]byte, error) {
	m.manifest.Name, m.manifest.Version = name, version
	return bundle.Pack(m.binary, m.manifest, hooks)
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
