package wasm

import (
	"bytes"
	"reflect"
	"slices"
)

// Void is the result type of a function that has no result.
const Void Type = 0

// A Definition is a Go function that appends the body of a Wasm function:
//
//	func twice(f *wasm.Func, n wasm.Var) { f.Return(n.Add(n)) }
//
// After the [Func] it takes a [Var] for each parameter. Parameters are i32, and
// so is the result, unless the function is exported with another. It runs once,
// when the function is first called or exported, so a module holds only what it
// can reach. It must not be a closure, since its code is what identifies it.
type Definition = any

// A Builder builds a module with one memory and no imports. The zero value is
// an empty module.
type Builder struct {
	Globals int // how many there are

	// Texts has the constants that [Func.Text] was asked for. The module's data
	// must have them at the address TextsAt.
	Texts   []byte
	TextsAt int

	funcs   []*Func
	defined map[uintptr]*Func
	omitted map[uintptr]bool
	exports [][]byte
}

// Omit makes functions trap, and so leaves out what only they would reach. It
// must come before anything calls them.
func (b *Builder) Omit(defs ...Definition) {
	if b.omitted == nil {
		b.omitted = make(map[uintptr]bool)
	}
	for _, def := range defs {
		b.omitted[reflect.ValueOf(def).Pointer()] = true
	}
}

func (b *Builder) define(def Definition, result Type) *Func {
	fn := reflect.ValueOf(def)
	if f, ok := b.defined[fn.Pointer()]; ok {
		return f
	}
	f := &Func{module: b, index: len(b.funcs), params: fn.Type().NumIn() - 1, result: result}
	if b.defined == nil {
		b.defined = make(map[uintptr]*Func)
	}
	b.defined[fn.Pointer()] = f // before the body, which may call it
	b.funcs = append(b.funcs, f)

	args := []reflect.Value{reflect.ValueOf(f)}
	for range f.params {
		args = append(args, reflect.ValueOf(f.local(I32)))
	}
	if b.omitted[fn.Pointer()] {
		f.Trap()
	} else {
		fn.Call(args)
	}
	return f
}

// Export exports the function that def defines.
func (b *Builder) Export(name string, result Type, def Definition) {
	b.export(name, externFunc, b.define(def, result).index)
}

// ExportMemory exports the memory.
func (b *Builder) ExportMemory(name string) { b.export(name, externMemory, 0) }

func (b *Builder) export(name string, kind byte, index int) {
	b.exports = append(b.exports, appendUint(append(appendSized(nil, name), kind), index))
}

// Encode returns the module, with a memory that starts with data and has at
// least spare bytes after it. It does not change b.
func (b *Builder) Encode(data []byte, spare int) []byte {
	var types, funcs, bodies [][]byte
	for _, f := range b.funcs {
		signature := f.signature()
		i := slices.IndexFunc(types, func(t []byte) bool { return slices.Equal(t, signature) })
		if i < 0 {
			i, types = len(types), append(types, signature)
		}
		funcs = append(funcs, appendUint(nil, i))
		bodies = append(bodies, f.appendBody(nil))
	}
	const noMaximum, mutable, active = 0, 1, 0
	memory := appendUint([]byte{noMaximum}, (len(data)+spare+PageSize-1)/PageSize)
	global := []byte{byte(I32), mutable, opI32Const, 0, opEnd}
	segment := appendUint([]byte{1, active, opI32Const, 0, opEnd}, len(data)) // one, up to its bytes

	out := []byte(Header)
	out = appendVectorSection(out, sectionType, types...)
	out = appendVectorSection(out, sectionFunction, funcs...)
	out = appendVectorSection(out, sectionMemory, memory)
	out = appendVectorSection(out, sectionGlobal, slices.Repeat([][]byte{global}, b.Globals)...)
	out = appendVectorSection(out, sectionExport, b.exports...)
	out = appendVectorSection(out, sectionCode, bodies...)
	out = appendUint(append(out, sectionData), len(segment)+len(data))
	return slices.Concat(out, segment, data)
}

// Text returns the address of a constant.
func (f *Func) Text(s string) int {
	b := f.module
	if !bytes.Contains(b.Texts, []byte(s)) {
		b.Texts = append(b.Texts, s...)
	}
	return b.TextsAt + bytes.Index(b.Texts, []byte(s))
}

func (f *Func) signature() []byte {
	sig := appendSized([]byte{funcType}, slices.Repeat([]byte{byte(I32)}, f.params))
	if f.result == Void {
		return append(sig, 0)
	}
	return append(sig, 1, byte(f.result))
}

func appendVectorSection(b []byte, id byte, items ...[]byte) []byte {
	return appendSection(b, id, append(appendUint(nil, len(items)), slices.Concat(items...)...))
}
