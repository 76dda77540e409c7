//go:build js

// Compiler is the second download of the npm package: what needs the code generator
// or is seldom used. A replay is here because amendments are modules too. One
// instance does one job, so that the memory of a large one is given back.
package main

import (
	"errors"
	"syscall/js"
	"testing/fstest"

	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/rules"
	"github.com/wasmapprove/wasmapprove/web/internal/host"
)

// A build is a directory, and the sources to compile in it.
type build struct {
	root    fstest.MapFS
	sources []compile.Source
}

func main() {
	b := build{root: fstest.MapFS{}}
	host.Serve(map[string]host.Method{
		"file":    b.file,
		"source":  b.source,
		"builtin": b.builtin,
		"compile": b.compile,
		"diff":    compare,
		"replay":  replay,
	})
}

// file takes a name and bytes, and puts them in the directory.
func (b *build) file(args []js.Value) (any, error) {
	b.root[args[0].String()] = &fstest.MapFile{Data: host.Bytes(args[1])}
	return nil, nil
}

// source is like file, and also adds the file to the sources.
func (b *build) source(args []js.Value) (any, error) {
	name, text := args[0].String(), host.Bytes(args[1])
	b.root[name] = &fstest.MapFile{Data: text}
	b.sources = append(b.sources, compile.Source{Name: name, Text: text, Root: b.root})
	return nil, nil
}

// builtin adds "std" or "std:NAME" to the sources.
func (b *build) builtin(args []js.Value) (any, error) {
	packs, err := compile.Builtin(args[0].String())
	b.sources = append(b.sources, packs...)
	return nil, err
}

// compile takes a name, a version and whether to lint. It returns a bundle and
// its findings, or else a message and the problems in it.
func (b *build) compile(args []js.Value) (any, error) {
	opts := compile.Options{Name: args[0].String(), Version: uint64(args[1].Int()), Test: args[2].Bool(), Engine: host.Engine{}}
	result, err := compile.Bundle(opts, b.sources...)
	if err != nil {
		return map[string]any{"message": err.Error(), "problems": problems(err)}, nil //nolint:nilerr // it is the answer
	}
	findings := make([]any, len(result.Findings))
	for i, f := range result.Findings {
		findings[i] = problem(f.Pos, f.Msg, "")
	}
	return map[string]any{"bundle": host.Array(result.Bundle), "rules": result.Rules, "examples": result.Examples, "findings": findings}, nil
}

// problems returns one problem for each error that err joins.
func problems(err error) (list []any) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			list = append(list, problems(err)...)
		}
		return list
	}
	if e, ok := errors.AsType[*rules.Error](err); ok {
		return []any{problem(e.Pos, e.Msg, e.Hint)}
	}
	return []any{problem(rules.Pos{}, err.Error(), "")}
}

func problem(at rules.Pos, message, hint string) map[string]any {
	return map[string]any{"file": at.File, "line": at.Line, "column": at.Col, "message": message, "hint": hint}
}
