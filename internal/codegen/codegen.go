// Package codegen compiles rules into a WebAssembly module.
//
// Every module has the same code, the evaluator, and differs only in its data:
// the rules, and an index that leads from a command to the few rules that could
// match it. So a module is cheap to load however many rules it has, and a call
// costs about the same.
//
// Each kind of table has a file, which holds its layout, the Go code that writes
// it (methods of image) and the evaluator's code that reads it. A Go function
// whose first parameter is a *wasm.Func is part of the evaluator. Most are
// [wasm.Definition] values, which become Wasm functions and are reached through
// f.Call; the others are called directly, and put their code in place.
//
// Memory has the data first and then a heap, which every call starts anew:
//
//	header, tables | input | JSON nodes | readings | scratch | answer
//
// The first bytes are zero, so the address 0 is an empty set and an empty list.
package codegen

import (
	"errors"
	"fmt"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// spareMemory is enough heap for an everyday action.
const spareMemory = 32 << 10

// evaluator returns the code for m, less what its rules have no use for: an engine
// loads code far more slowly than data.
func (m *image) evaluator() *wasm.Builder {
	b := &wasm.Builder{Globals: int(globals), TextsAt: headTexts}
	omitIf := func(unused bool, defs ...wasm.Definition) {
		if unused {
			b.Omit(defs...)
		}
	}
	omitIf(m.get(headExtended) != 0, answerArgv, tryStrictly)
	omitIf(len(m.conditions) == 0, holds)
	omitIf(len(m.automata) == 0, matchRegex)
	omitIf(len(m.paths.sets) == 0, startPaths, walkPaths, tryFileRules, isIn)
	omitIf(!m.traits.ReadsFields, fieldHolds)
	omitIf(!m.has.prefix, startsWith)
	omitIf(!m.has.restrictingPrefix, resembles)
	omitIf(!m.has.executable, listsProgram)

	b.ExportMemory(abi.ExportMemory)
	b.Export(abi.ExportAlloc, wasm.I32, alloc)
	b.Export(abi.ExportEvaluate, wasm.I64, evaluate)
	b.Export(abi.ExportVersion, wasm.Void, version)
	return b
}

// Emit returns the module for rules. The same rules give the same bytes.
func Emit(rules []ruleset.Rule) (module []byte, traits abi.Traits, err error) {
	if len(rules) > abi.MaxRules {
		return nil, traits, fmt.Errorf("%d rules are more than the limit of %d", len(rules), abi.MaxRules)
	}
	m := newImage()
	entries := make([]entry, 0, len(rules))
	for _, r := range normalize(rules) {
		entries = append(entries, m.prepare(r))
		if m.err != nil {
			return nil, traits, fmt.Errorf("%s: %w", r.Source(), m.err)
		}
	}
	m.writeRules(entries)
	for i := range entries {
		m.indexRule(&entries[i])
	}
	m.writePaths()
	m.writeIndex()
	m.align()
	if len(m.data) > abi.MaxBundleBytes {
		return nil, traits, errors.New("the rules compile to more than the limit of 64 MiB")
	}
	m.put(headHeap, len(m.data))
	code := m.evaluator()
	copy(m.data[headTexts:][:len(code.Texts):headSize-headTexts], code.Texts)
	return code.Encode(m.data, spareMemory), m.traits, nil
}
