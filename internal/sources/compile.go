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

// Compile compiles s, in a child process unless it has only the built-in packs.
func (s *Set) Compile(ctx context.Context, opts compile.Options) (*compile.Result, error) {
	if slices.ContainsFunc(s.entries, func(e entry) bool { return e.builtin == "" }) {
		return s.compileInChild(ctx, opts, s.limits())
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return s.compile(opts)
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
