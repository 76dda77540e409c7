// Package codegen compiles rules into a WebAssembly module.
//
// A module's code is the evaluator, less the parts that its rules do not use. The
// rules are data, with an index that leads from a command to the few that could
// match it. So a module is cheap to load however many rules it has, and a call
// costs about the same. Where the index leaves many, a screen picks among them by
// their options, operands, files or fields, and tests that look at the same texts
// form a bank, which reads those once for all.
//
// Each kind of table has a file, which holds its layout, the Go code that writes
// it (methods of image) and the evaluator's code that reads it. A Go function
// whose first parameter is a *wasm.Func is part of the evaluator. Most are
// [wasm.Definition] values, which become Wasm functions and are reached through
// f.Call; the others are called directly, and put their code in place.
//
// Memory has the data first and then a heap, which every call starts anew:
//
//	header, tables | input | JSON nodes | scratch | readings | files reached | answer
//
// The first bytes are zero, so the address 0 is an empty set and an empty list.
package codegen

import (
	"fmt"
	"sync"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// spareMemory is enough heap for an everyday action.
const spareMemory = 32 << 10

// uses says which parts of the evaluator some rules have a use for.
type uses struct {
	strict, conditions, banks, automata, screens, paths, fields bool
	prefixes, restrictingPrefixes, executables                  bool
}

// evaluators has the code that has been built, by its uses. A session emits a
// module for each amendment, and the code is most of that work.
var evaluators sync.Map

// evaluator returns the code for u, which must not be changed.
func (u uses) evaluator() *wasm.Builder {
	b, ok := evaluators.Load(u)
	if !ok {
		b, _ = evaluators.LoadOrStore(u, u.build())
	}
	return b.(*wasm.Builder)
}

// build leaves out what is not used: an engine loads code far more slowly than data.
func (u uses) build() *wasm.Builder {
	b := &wasm.Builder{Globals: int(globals), TextsAt: headTexts}
	keepIf := func(used bool, defs ...wasm.Definition) {
		if !used {
			b.Omit(defs...)
		}
	}
	keepIf(u.strict, answerArgv, tryStrictly)
	keepIf(u.conditions, holds)
	keepIf(u.conditions || u.banks, reserveScratch)
	keepIf(u.banks, textHolds, note)
	keepIf(u.automata, reserveCache, scan, takeEdgesByBank)
	keepIf(u.screens, tryScreen)
	keepIf(u.paths, walkPaths, tryPathSets, isIn)
	keepIf(u.fields, fieldHolds)
	keepIf(u.prefixes, startsWith)
	keepIf(u.restrictingPrefixes, resembles)
	keepIf(u.executables, listsProgram)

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
	if err := m.writeAll(rules); err != nil {
		return nil, traits, err
	}
	m.uses.strict, m.uses.paths, m.uses.fields = m.get(headExtended) == 0, len(m.paths.sets) > 0, m.traits.ReadsFields
	code := m.uses.evaluator()
	copy(m.data[headTexts:][:len(code.Texts):headSize-headTexts], code.Texts)
	return code.Encode(m.data, spareMemory+m.scratchSize()), m.traits, nil
}

var errTooLarge = fmt.Errorf("the rules compile to more than the limit of %d MiB", abi.MaxBundleBytes>>20)

// writeAll runs the passes that write the data.
func (m *image) writeAll(rules []ruleset.Rule) error {
	entries, err := normalize(rules)
	if err != nil {
		return err
	}
	for i := range entries {
		if m.prepare(&entries[i]); m.err != nil {
			return fmt.Errorf("%s: %w", entries[i].Source(), m.err)
		}
	}
	m.writeRules(entries)
	for i := range entries {
		m.indexRule(&entries[i])
	}
	m.writePaths()
	m.writeIndex()
	if err := m.writeBanks(); err != nil {
		return err
	}
	if m.align(); len(m.data) > abi.MaxBundleBytes {
		return errTooLarge
	}
	m.put(headHeap, len(m.data))
	return nil
}
