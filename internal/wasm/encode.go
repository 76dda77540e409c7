// Package wasm knows the bytes of WebAssembly. It builds modules from
// structured code, scans modules of unknown origin within fixed bounds, and
// rewrites them so that they count their own fuel.
package wasm

import "encoding/binary"

// Header starts every module.
const Header = "\x00asm\x01\x00\x00\x00"

// PageSize is the unit in which memory grows.
const PageSize = 1 << 16

// A Type is a value type.
type Type byte

// The value types.
const (
	I32 Type = 0x7f
	I64 Type = 0x7e
	F32 Type = 0x7d
	F64 Type = 0x7c
)

// Section ids.
const (
	sectionCustom byte = iota
	sectionType
	sectionImport
	sectionFunction
	sectionTable
	sectionMemory
	sectionGlobal
	sectionExport
	sectionStart
	sectionElement
	sectionCode
	sectionData
	sectionDataCount
)

// What an import or an export refers to.
const (
	externFunc byte = iota
	externTable
	externMemory
	externGlobal
)

const (
	funcType   = 0x60 // starts a signature
	emptyBlock = 0x40 // the type of a block that leaves nothing
)

// appendUint appends n in unsigned LEB128.
func appendUint(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

// appendInt appends n in signed LEB128.
func appendInt(b []byte, n int64) []byte {
	for n < -0x40 || n >= 0x40 {
		b = append(b, byte(n)|0x80)
		n >>= 7
	}
	return append(b, byte(n)&0x7f)
}

// appendSized appends the length of p, then p.
func appendSized[T string | []byte](b []byte, p T) []byte {
	return append(appendUint(b, len(p)), p...)
}

func appendSection(b []byte, id byte, body []byte) []byte {
	return appendSized(append(b, id), body)
}
