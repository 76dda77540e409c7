// Package wasmtest assembles small modules for tests, from a flat subset of the
// WebAssembly text format.
package wasmtest

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// A Module has the ABI's exports, one page of memory, one mutable i32 global, and
// a table that holds function 0.
//
// Code is instructions and numbers, apart from each other by spaces. A token such
// as #fd is that byte. Each function has two i32 locals after its parameters.
type Module struct {
	// Imports are from WASI and are the first functions. Each is a name and the
	// types of its parameters: "random_get i32 i32".
	Imports []string

	// Funcs are the next functions. They take and return nothing.
	Funcs []string

	Init     string // _initialize, if there is one
	Main     string // _start, if there is one
	Alloc    string // returns 1024 by default
	Evaluate string // returns Data by default
	Data     string // at address 0
}

// Answering returns a module that always gives the same answer.
func Answering(answer string) []byte { return Module{Data: answer}.Bytes() }

// ReturnData returns the code that answers with m.Data.
func (m Module) ReturnData() string { return fmt.Sprintf(" i64.const %d return ", len(m.Data)) }

// Bytes assembles m.
func (m Module) Bytes() []byte {
	const void, alloc, evaluate = "\x00", "\x01", "\x02"
	types := []string{"\x60\x00\x00", "\x60\x01\x7f\x01\x7f", "\x60\x02\x7f\x7f\x01\x7e"}
	var imports, funcs, bodies []string
	for _, imp := range m.Imports {
		name, params, _ := strings.Cut(imp, " ")
		result := "\x01\x7f"
		if name == "proc_exit" {
			result = "\x00"
		}
		imports = append(imports, Sized("wasi_snapshot_preview1")+Sized(name)+"\x00"+Uint(len(types)))
		types = append(types, "\x60"+Sized(assemble(params))+result)
	}
	define := func(typ, code string) (index string) {
		funcs, bodies = append(funcs, typ), append(bodies, Sized("\x01\x02\x7f"+assemble(code+" end")))
		return "\x00" + Uint(len(imports)+len(funcs)-1)
	}
	for _, code := range m.Funcs {
		define(void, code)
	}
	exports := []string{
		Sized(abi.ExportMemory) + "\x02\x00",
		Sized(abi.ExportAlloc) + define(alloc, cmp.Or(m.Alloc, "i32.const 1024")),
		Sized(abi.ExportEvaluate) + define(evaluate, cmp.Or(m.Evaluate, m.ReturnData())),
		Sized(abi.ExportVersion) + define(void, ""),
	}
	if m.Init != "" {
		exports = append(exports, Sized("_initialize")+define(void, m.Init))
	}
	if m.Main != "" {
		exports = append(exports, Sized("_start")+define(void, m.Main))
	}
	const atZero = "\x00\x41\x00\x0b"
	return Of(
		Section(1, vector(types...)), Section(2, vector(imports...)), Section(3, vector(funcs...)),
		Section(4, vector("\x70\x00\x01")), Section(5, vector("\x00\x01")), Section(6, vector("\x7f\x01\x41\x00\x0b")),
		Section(7, vector(exports...)), Section(9, vector(atZero+vector("\x00"))),
		Section(10, vector(bodies...)), Section(11, vector(atZero+Sized(m.Data))),
	)
}

// Of returns the module that has these sections.
func Of(sections ...string) []byte { return []byte(wasm.Header + strings.Join(sections, "")) }

// Section returns a section.
func Section(id int, body string) string { return Uint(id) + Sized(body) }

// Uint returns n in unsigned LEB128.
func Uint(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }

// Sized returns s after its length.
func Sized(s string) string { return Uint(len(s)) + s }

func vector(items ...string) string { return Uint(len(items)) + strings.Join(items, "") }

var words = map[string]string{
	"i32": "\x7f", "i64": "\x7e", "f64": "\x7c",
	"unreachable": "\x00", "nop": "\x01", "block": "\x02\x40", "loop": "\x03\x40", "if": "\x04\x40",
	"else": "\x05", "end": "\x0b", "br": "\x0c", "br_if": "\x0d", "br_table": "\x0e", "return": "\x0f",
	"call": "\x10", "call_indirect": "\x11\x00\x00", "drop": "\x1a",
	"local.get": "\x20", "local.set": "\x21", "local.tee": "\x22", "global.get": "\x23", "global.set": "\x24",
	"i32.load": "\x28\x00\x00", "i32.store": "\x36\x00\x00", "i64.store": "\x37\x00\x00",
	"f32.store": "\x38\x00\x00", "f64.store": "\x39\x00\x00",
	"memory.size": "\x3f\x00", "memory.grow": "\x40\x00", "memory.copy": "\xfc\x0a\x00\x00", "memory.fill": "\xfc\x0b\x00",
	"i32.const": "\x41", "i64.const": "\x42", "i32.eqz": "\x45", "i32.add": "\x6a", "i32.sub": "\x6b",
	"i32.div_u": "\x6e", "i32.shr_u": "\x76", "i64.or": "\x84", "f32.sqrt": "\x91", "f64.add": "\xa0",
	"i64.extend_i32_u": "\xad", "f32.convert_i32_s": "\xb2", "f64.reinterpret_i64": "\xbf",
}

func assemble(text string) string {
	var code []byte
	for token := range strings.FieldsSeq(text) {
		if word, ok := words[token]; ok {
			code = append(code, word...)
		} else if b, err := strconv.ParseUint(token[1:], 16, 8); token[0] == '#' && err == nil {
			code = append(code, byte(b))
		} else if n, err := strconv.ParseInt(token, 0, 64); err == nil {
			code = append(code, signed(n)...)
		} else {
			panic("wasmtest: unknown token " + token)
		}
	}
	return string(code)
}

// signed returns n in signed LEB128.
func signed(n int64) []byte {
	if n >= -0x40 && n < 0x40 {
		return []byte{byte(n) & 0x7f}
	}
	return append([]byte{byte(n) | 0x80}, signed(n>>7)...)
}
