package wasm

import (
	"errors"
	"fmt"
	"strings"
)

// Engines allocate from the counts that a module declares, so every count is
// bounded here first. A small Go program has 3,000 functions in 3 MB of code,
// 50,000 data segments and a table of 7,000 entries.
const (
	maxTypes     = 4096
	maxParams    = 64
	maxImports   = 128
	maxFuncs     = 100_000
	maxTable     = 200_000
	maxGlobals   = 256
	maxExports   = 10_000
	maxSegments  = 500_000
	maxBodyBytes = 1 << 20

	// These two bound the code, once metered. An interpreter keeps 56 bytes for each
	// operation, and needs several times that for the function that it is preparing.
	// A small Go program has 1.7 million.
	maxOperations    = 750_000
	maxAllOperations = 8_000_000

	// These two bound the size of a frame, and so with MaxDepth that of a stack.
	maxLocals   = 2048
	maxOperands = 1024

	maxAllLocals = 1 << 20
	maxNesting   = 20_000 // Go opens a block for each label of a function
	funcRef      = 0x70
)

// A Signature is the type of a function.
type Signature struct {
	Params []Type
	Result Type // or Void
}

func (s Signature) String() string {
	names := make([]string, len(s.Params))
	for i, t := range s.Params {
		names[i] = typeName(t)
	}
	if s.Result == Void {
		return "(" + strings.Join(names, ", ") + ")"
	}
	return "(" + strings.Join(names, ", ") + ") -> " + typeName(s.Result)
}

func typeName(t Type) string { return [...]string{"f64", "f32", "i64", "i32"}[t-F64] }

// An Import is a function that a module needs from its host.
type Import struct {
	Module, Name string
	Signature
}

// An Export is something that a module offers.
type Export struct {
	Name   string
	Memory bool
	Func   *Signature // nil unless it is a function

	index int
}

// A Segment is bytes that a module's memory starts with.
type Segment struct {
	Offset int
	Bytes  []byte
}

// A Scanned is a module whose declarations are within bounds. It points into
// the bytes that it was scanned from.
type Scanned struct {
	Imports []Import
	Exports []Export
	Data    []Segment
	Pages   int // of memory, at the start

	// Code is the module as far as its data: all that metering depends on.
	Code []byte

	maxPages int // or -1
	types    []Signature
	funcs    []int // the type of each function, imports first
	globals  []scannedGlobal
	bodies   [][]byte
	tables   int
	table    int // its size
	elements int // in all segments so far
	sections [sectionDataCount + 1][]byte
}

type scannedGlobal struct {
	typ     Type
	mutable bool
}

// Scan reads a module of unknown origin, in time and memory proportional to its
// size. It admits what Go and LLVM emit by default for one thread: WebAssembly
// 1.0 with sign extension, saturating truncation, memory.copy and memory.fill.
// Function bodies are checked by [Scanned.Meter], and types by the engine.
func Scan(module []byte) (*Scanned, error) {
	sections, err := Sections(module)
	if err != nil {
		return nil, err
	}
	m, last := new(Scanned), sectionCustom
	for _, s := range sections {
		if s.id == sectionCustom || s.id == sectionDataCount {
			continue // neither reaches an engine
		}
		if s.id <= last || s.id > sectionData {
			return nil, fmt.Errorf("section %d is unknown or out of order", s.id)
		}
		if last, m.sections[s.id] = s.id, s.Body; s.id != sectionData {
			m.Code = module[:s.End]
		}
		r := &reader{buf: s.Body}
		if m.section(s.id, r); r.left() > 0 {
			r.failf("section %d is longer than its content", s.id)
		}
		if r.err != nil {
			return nil, r.err
		}
	}
	if len(m.Imports)+len(m.bodies) != len(m.funcs) {
		return nil, errors.New("functions and their bodies differ in number")
	}
	return m, nil
}

func (m *Scanned) section(id byte, r *reader) {
	switch id {
	case sectionType:
		r.vector("types", maxTypes, m.scanType)
	case sectionImport:
		r.vector("imports", maxImports, m.scanImport)
	case sectionFunction:
		r.vector("functions", maxFuncs, m.scanFunc)
	case sectionTable:
		r.vector("tables", 1, m.scanTable)
	case sectionMemory:
		r.vector("memories", 1, func(r *reader) { m.Pages, m.maxPages = r.limits() })
	case sectionGlobal:
		r.vector("globals", maxGlobals, m.scanGlobal)
	case sectionExport:
		r.vector("exports", maxExports, m.scanExport)
	case sectionStart:
		r.failf("start functions are not supported")
	case sectionElement:
		r.vector("element segments", maxTable, m.scanElements)
	case sectionCode:
		r.vector("function bodies", maxFuncs, m.scanBody)
	case sectionData:
		r.vector("data segments", maxSegments, m.scanData)
	}
}

func (m *Scanned) scanType(r *reader) {
	var s Signature
	r.expect(funcType, "types other than functions")
	r.vector("parameters", maxParams, func(r *reader) { s.Params = append(s.Params, r.valueType()) })
	r.vector("results", 1, func(r *reader) { s.Result = r.valueType() })
	m.types = append(m.types, s)
}

func (m *Scanned) scanImport(r *reader) {
	module, name := string(r.sized()), string(r.sized())
	r.expect(externFunc, "imports other than functions")
	if m.scanFunc(r); r.err == nil {
		m.Imports = append(m.Imports, Import{module, name, *m.signature(len(m.funcs) - 1)})
	}
}

func (m *Scanned) scanFunc(r *reader) { m.funcs = append(m.funcs, r.index("type", len(m.types))) }

func (m *Scanned) signature(function int) *Signature { return &m.types[m.funcs[function]] }

func (m *Scanned) scanTable(r *reader) {
	r.expect(funcRef, "tables of anything but functions")
	if m.table, _ = r.limits(); m.table > maxTable {
		r.failf("%d table entries, and the limit is %d", m.table, maxTable)
	}
	m.tables++
}

func (m *Scanned) scanGlobal(r *reader) {
	m.globals = append(m.globals, scannedGlobal{r.valueType(), r.byte() != 0})
	r.constant(r.byte())
	r.expect(opEnd, "computed initial values")
}

func (m *Scanned) scanExport(r *reader) {
	e := Export{Name: string(r.sized())}
	switch r.byte() {
	case externFunc:
		if e.index = r.index("function", len(m.funcs)); r.err == nil {
			e.Func = m.signature(e.index)
		}
	case externMemory:
		e.Memory = r.uint() == 0 && len(m.sections[sectionMemory]) > 1
	default:
		r.uint()
	}
	m.Exports = append(m.Exports, e)
}

// scanElements refuses a segment that does not fit, which wazero would pass over
// where other engines fail.
func (m *Scanned) scanElements(r *reader) {
	offset, n := r.offset(), r.count("table entries", maxTable)
	if offset < 0 || offset+int64(n) > int64(m.table) {
		r.failf("an element segment lies outside the table")
	}
	if m.elements += n; m.elements > maxTable {
		r.failf("more than the limit of %d table entries in all segments", maxTable)
	}
	for range n {
		r.index("function", len(m.funcs))
	}
}

func (m *Scanned) scanBody(r *reader) {
	body := r.sized()
	if len(body) > maxBodyBytes {
		r.failf("a function of %d bytes, and the limit is %d", len(body), maxBodyBytes)
	}
	m.bodies = append(m.bodies, body)
}

func (m *Scanned) scanData(r *reader) {
	offset, data := r.offset(), r.sized()
	if offset < 0 || offset+int64(len(data)) > int64(m.Pages)*PageSize {
		r.failf("a data segment lies outside memory")
	}
	m.Data = append(m.Data, Segment{int(offset), data})
}

// vector reads a count, then calls item as many times or until it fails.
func (r *reader) vector(what string, limit int, item func(*reader)) {
	for n := r.count(what, limit); n > 0 && r.err == nil; n-- {
		item(r)
	}
}

func (r *reader) valueType() Type {
	t := Type(r.byte())
	if t < F64 || t > I32 {
		r.failf("value type %#x is not supported", byte(t))
	}
	return t
}

// limits reads the sizes of a memory or a table. No maximum is -1.
func (r *reader) limits() (least, most int) {
	switch r.byte() {
	case 0:
		return r.uint(), -1
	case 1:
		return r.uint(), r.uint()
	}
	r.failf("shared and 64-bit memories are not supported")
	return 0, 0
}

// offset reads where a segment goes.
func (r *reader) offset() int64 {
	r.expect(0, "passive segments")
	r.expect(opI32Const, "computed offsets")
	offset := r.int()
	r.expect(opEnd, "computed offsets")
	return int64(int32(offset))
}

// constant skips the operand of an instruction that pushes a constant.
func (r *reader) constant(op byte) {
	switch op {
	case opI32Const, opI64Const:
		r.int()
	case opF32Const:
		r.bytes(4)
	case opF64Const:
		r.bytes(8)
	default:
		r.failf("computed initial values are not supported")
	}
}
