package sources

import (
	"context"
	"errors"
	"slices"

	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/rules"
)

// A CompileError is the compiler's own account of what is wrong with sources.
type CompileError struct {
	File string // the path of the first file at fault, if it is known
	Text string
}

func (e *CompileError) Error() string { return e.Text }

func compileError(err error) error {
	c := &CompileError{Text: err.Error()}
	if e, ok := errors.AsType[*rules.Error](err); ok {
		c.File = e.Pos.File
	}
	return c
}

// Compile compiles s.
func (s *Set) Compile(ctx context.Context, opts compile.Options) (*compile.Result, error) {
	if err := s.readAll(); err != nil {
		return nil, err
	}
	if !s.harmless() {
		return s.compileInChild(ctx, opts, s.limits())
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return s.compile(opts)
}

// harmless reports whether s is sure to compile in little time and memory. Then
// to start a child could take longer than the work.
func (s *Set) harmless() bool {
	const most = 2 << 20
	return s.size <= most && !slices.ContainsFunc(s.entries, func(e entry) bool { return !e.file.IsData() })
}

// compile compiles s in this process. Its error is a [*CompileError].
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
		return nil, compileError(err)
	}
	result, err := compile.Bundle(opts, files...)
	if err != nil {
		return nil, compileError(err)
	}
	return result, nil
}
