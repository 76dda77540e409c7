package wasm

import (
	"fmt"
	"slices"
	"strconv"
)

// Limits that a metered module enforces on itself.
const (
	// MaxDepth is how deep calls may nest. wazero's interpreter, which has the
	// smallest stack, gives up at 2,000.
	MaxDepth = 1024

	// stride is the most instructions of one function that run on a unit of fuel.
	stride = 100
)

// The names that a metered module links by. It imports its i-th function from
// HostModule, under i in decimal.
const (
	HostModule   = "host"
	MemoryExport = "memory"
)

// A Metering says how to rewrite a module.
type Metering struct {
	// The functions behind the entries of these names. Init may be nil.
	Init, Alloc, Evaluate *Export

	MaxPages int
}

// A Metered is a module that bounds its own work, in the same way on every
// engine. It spends a unit of fuel on each call that may recurse, on each turn of
// a loop, on each 64 bytes that it copies or fills, and wherever 100 instructions
// may have run without any of those. It counts the depth of its calls, and has
// one kind of NaN.
//
// It exports its memory and each [Entry]. It has no data segments: engines copy
// and hash those several times over, so the host writes them instead.
type Metered struct {
	Binary []byte

	// Registers counts those that EntryGet and EntrySet reach.
	Registers int

	// Tangle estimates the most work that an optimizing compiler has with one of
	// the functions, beyond what is linear in its size, as branches × variables.
	Tangle int64
}

// A meter rewrites one module.
type meter struct {
	*Scanned
	heights   []int8 // of each function, as far as known
	registers []int  // the global behind each
	tangle    int64

	locals, operations int // in all functions so far
}

// Meter checks the functions of m and returns it rewritten.
func (m *Scanned) Meter(how Metering) (*Metered, error) {
	if m.Pages > how.MaxPages {
		return nil, fmt.Errorf("%d pages of memory, and the limit is %d", m.Pages, how.MaxPages)
	}
	if m.maxPages >= 0 {
		how.MaxPages = min(how.MaxPages, m.maxPages)
	}
	t := &meter{Scanned: m, heights: make([]int8, len(m.funcs))}
	t.registers = []int{RegisterFuel: t.fuel(), RegisterDepth: t.depth()}
	for i, g := range m.globals {
		if g.mutable {
			t.registers = append(t.registers, i)
		}
	}
	support := t.support(how)
	code, err := t.code(support)
	if err != nil {
		return nil, err
	}
	return &Metered{t.encode(support, code, how.MaxPages), len(t.registers), t.tangle}, nil
}

// What is added comes after the module's own, so that no index changes.

func (t *meter) fuel() int  { return len(t.globals) }
func (t *meter) depth() int { return len(t.globals) + 1 }

// code returns the body of the code section.
func (t *meter) code(support []supportFunc) ([]byte, error) {
	code := make([]byte, 0, len(t.sections[sectionCode])*3/2+1024)
	code = appendUint(code, len(t.bodies)+len(support))
	w := rewriter{t: t}
	for f := len(t.Imports); f < len(t.funcs); f++ {
		if w.rewrite(f); w.err != nil {
			return nil, fmt.Errorf("function %d: %w", f, w.err)
		}
		code = appendSized(code, []byte(w.out))
		if t.operations += w.operations; t.operations > maxAllOperations {
			return nil, fmt.Errorf("more than the limit of %d operations in all", maxAllOperations)
		}
		if t.locals += w.locals; t.locals > maxAllLocals {
			return nil, fmt.Errorf("more than the limit of %d locals in all", maxAllLocals)
		}
		t.tangle = max(t.tangle, w.tangle())
	}
	for _, f := range support {
		code = appendSized(code, slices.Concat([]byte{0}, []byte(f.code), []byte{opEnd})) // no locals
	}
	return code, nil
}

func (t *meter) encode(support []supportFunc, code []byte, maxPages int) []byte {
	var imports, types, funcs, exports []byte
	for i := range t.Imports {
		imports = appendSized(appendSized(imports, HostModule), strconv.Itoa(i))
		imports = appendUint(append(imports, externFunc), t.funcs[i])
	}
	for i, f := range support {
		types = append(append(types, funcType), f.signature...)
		funcs = appendUint(funcs, len(t.types)+i)
	}
	for e := range Entries {
		exports = appendUint(append(appendSized(exports, e.String()), externFunc), t.entry(e))
	}
	exports = append(appendSized(exports, MemoryExport), externMemory, 0)
	counter := []byte{byte(I64), 1, opI64Const, 0, opEnd}

	b := append(make([]byte, 0, len(code)+4*len(t.funcs)+len(t.sections[sectionElement])+1024), Header...)
	b = appendExtended(b, sectionType, t.sections[sectionType], len(support), types)
	b = appendExtended(b, sectionImport, nil, len(t.Imports), imports)
	b = appendExtended(b, sectionFunction, t.sections[sectionFunction], len(support), funcs)
	b = appendExtended(b, sectionTable, t.sections[sectionTable], 0, nil)
	b = appendExtended(b, sectionMemory, nil, 1, appendUint(appendUint([]byte{1}, t.Pages), maxPages))
	b = appendExtended(b, sectionGlobal, t.sections[sectionGlobal], 2, slices.Repeat(counter, 2))
	b = appendExtended(b, sectionExport, nil, int(Entries)+1, exports)
	b = appendExtended(b, sectionElement, t.sections[sectionElement], 0, nil)
	return appendSection(b, sectionCode, code)
}

// appendExtended appends a section that has the items of vector, which may be
// nil, and n more.
func appendExtended(b []byte, id byte, vector []byte, n int, more []byte) []byte {
	r := reader{buf: vector}
	if n += r.uint(); n == 0 {
		return b
	}
	return appendSection(b, id, slices.Concat(appendUint(nil, n), r.bytes(r.left()), more))
}

// The heights of functions. One that calls no other is a leaf, and any other is
// one higher than the highest that it calls. A function that may recurse is
// unbounded, and so is one that is merely that high. Only those count depth.
const (
	leaf      = 1
	unbounded = 16
)

// height returns the height of a function. One that is already being visited is
// part of a cycle.
func (t *meter) height(f int) int8 {
	switch {
	case f < len(t.Imports):
		return leaf
	case t.heights[f] != 0:
		return t.heights[f]
	}
	t.heights[f] = unbounded
	height := int8(leaf)
	var d decoder
	for d.open(t.Scanned, f); height < unbounded && d.next(); {
		switch d.op {
		case opCall:
			height = max(height, t.height(d.callee)+1)
		case opCallIndirect:
			height = unbounded
		}
	}
	t.heights[f] = min(height, unbounded)
	return t.heights[f]
}
