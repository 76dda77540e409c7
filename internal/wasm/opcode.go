package wasm

// Opcodes. Where there is a pair for i32 and i64, the builder finds the second
// from the first.
const (
	opUnreachable = 0x00
	opBlock       = 0x02
	opLoop        = 0x03
	opIf          = 0x04
	opElse        = 0x05
	opEnd         = 0x0b
	opBr          = 0x0c
	opBrIf        = 0x0d
	opBrTable     = 0x0e
	opReturn      = 0x0f
	opCall        = 0x10
	opDrop        = 0x1a
	opSelect      = 0x1b

	opLocalGet  = 0x20
	opLocalSet  = 0x21
	opGlobalGet = 0x23
	opGlobalSet = 0x24

	opI32Load    = 0x28
	opI64Load    = 0x29
	opI32Load8U  = 0x2d
	opI32Load16U = 0x2f
	opI32Store   = 0x36
	opI64Store   = 0x37
	opI32Store8  = 0x3a
	opMemorySize = 0x3f
	opMemoryGrow = 0x40

	opI32Const = 0x41
	opI64Const = 0x42

	opI32Eqz = 0x45
	opI32Eq  = 0x46
	opI32Ne  = 0x47
	opI32LtU = 0x49
	opI32GtU = 0x4b
	opI32LeU = 0x4d
	opI32GeU = 0x4f
	opI64Eqz = 0x50

	opI32Clz  = 0x67
	opI32Ctz  = 0x68
	opI32Add  = 0x6a
	opI32Sub  = 0x6b
	opI32Mul  = 0x6c
	opI32DivU = 0x6e
	opI32RemU = 0x70
	opI32And  = 0x71
	opI32Or   = 0x72
	opI32Xor  = 0x73
	opI32Shl  = 0x74
	opI32ShrU = 0x76
	opI64Clz  = 0x79

	opI32WrapI64    = 0xa7
	opI64ExtendI32U = 0xad

	opMisc       = 0xfc // a prefix, for those below
	opMemoryCopy = 0x0a
)

// Opcodes that only the scanner and the metering pass need. Most mark the ends
// of a run of instructions that are treated alike.
const (
	opNop          = 0x01
	opCallIndirect = 0x11
	opLocalTee     = 0x22
	opI64Load32U   = 0x35
	opI64Store32   = 0x3e
	opF32Const     = 0x43
	opF64Const     = 0x44

	opI64Eq  = 0x51
	opI64GeS = 0x59
	opF32Eq  = 0x5b
	opF64Eq  = 0x61

	opI64Add      = 0x7c
	opI64Sub      = 0x7d
	opI64ShrU     = 0x88
	opF32Abs      = 0x8b
	opF32Ceil     = 0x8d
	opF32Add      = 0x92
	opF32Max      = 0x97
	opF32Copysign = 0x98
	opF64Ceil     = 0x9b
	opF64Add      = 0xa0
	opF64Max      = 0xa5

	opF32DemoteF64      = 0xb6
	opF64PromoteF32     = 0xbb
	opI32ReinterpretF32 = 0xbc
	opI64ReinterpretF64 = 0xbd
	opF32ReinterpretI32 = 0xbe
	opF64ReinterpretI64 = 0xbf
	opI64Extend32S      = 0xc4

	opI64TruncSatF64U = 0x07 // after opMisc
	opMemoryFill      = 0x0b // likewise
)
