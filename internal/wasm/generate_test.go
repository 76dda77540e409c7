package wasm

import (
	"encoding/binary"
	"slices"
)

// A generator makes a valid module out of any bytes, each of which is a choice.
// Its functions loop, branch, recurse and trap, with every instruction that Scan
// admits. They count the statements that they run, in the global "steps".
type generator struct {
	choices []byte
	oneNaN  bool // the module makes its own NaNs canonical, as metering would

	types  []Signature // of each function
	code   asm
	labels []Type // what a branch to each open block takes
	first  int    // the first local after the parameters
}

// Each function has a local of each type, and then another as scratch. The module
// has a global of each type, and then the steps.
var valueTypes = []Type{I32, I64, F32, F64}

const stepsGlobal = 4

func slotOf(t Type) int { return int(I32 - t) }

// generate returns a module that exports "alloc", "evaluate", "steps", its memory,
// and its other globals under the names of their types.
func generate(choices []byte, oneNaN bool) []byte {
	g := &generator{choices: choices, oneNaN: oneNaN}
	g.types = []Signature{{[]Type{I32, I32}, I64}, {[]Type{I32}, I32}}
	for range g.pick(2 * unbounded) {
		g.types = append(g.types, Signature{[]Type{g.valueType(), g.valueType()}[:g.pick(3)], g.resultType()})
	}
	var types, funcs, bodies, globals [][]byte
	for i, s := range g.types {
		types, funcs = append(types, encodeSignature(s)), append(funcs, appendUint(nil, i))
		bodies = append(bodies, appendSized(nil, g.body(s)))
	}
	export := func(name string, kind byte, index int) []byte {
		return append(appendSized(nil, name), kind, byte(index))
	}
	exports := [][]byte{
		export("evaluate", externFunc, 0), export("alloc", externFunc, 1),
		export(MemoryExport, externMemory, 0), export("steps", externGlobal, stepsGlobal),
	}
	for _, t := range valueTypes {
		g.code = asm{byte(t), 1}
		g.constant(t)
		globals, exports = append(globals, g.code.op(opEnd)), append(exports, export(typeName(t), externGlobal, slotOf(t)))
	}
	at := func(offset byte) []byte { return []byte{0, opI32Const, offset, opEnd} }
	b := appendVectorSection([]byte(Header), sectionType, types...)
	b = appendVectorSection(b, sectionFunction, funcs...)
	b = appendVectorSection(b, sectionTable, []byte{funcRef, 0, byte(len(funcs) + 1)})
	b = appendVectorSection(b, sectionMemory, []byte{0, 1})
	b = appendVectorSection(b, sectionGlobal, append(globals, []byte{byte(I64), 1, opI64Const, 0, opEnd})...)
	b = appendVectorSection(b, sectionExport, exports...)
	b = appendVectorSection(b, sectionElement, appendSized(at(0), slices.Concat(funcs...)))
	b = appendVectorSection(b, sectionCode, bodies...)
	return appendVectorSection(b, sectionData, appendSized(at(3), choices[:min(len(choices), 40)]))
}

func encodeSignature(s Signature) []byte {
	b := []byte{funcType, byte(len(s.Params))}
	for _, t := range s.Params {
		b = append(b, byte(t))
	}
	return appendSized(b, []byte{byte(s.Result)}[:arity(s.Result)])
}

// pick returns a number below n. Once the choices run out it is zero, which always
// stands for the shortest way to finish.
func (g *generator) pick(n int) int {
	if len(g.choices) == 0 {
		return 0
	}
	choice := int(g.choices[0])
	g.choices = g.choices[1:]
	return choice % n
}

func (g *generator) valueType() Type  { return valueTypes[g.pick(4)] }
func (g *generator) resultType() Type { return []Type{Void, I32, I64, F32, F64}[g.pick(5)] }

func (g *generator) emit(code ...byte)     { g.code = g.code.op(code...) }
func (g *generator) with(op byte, idx int) { g.code = g.code.with(op, idx) }

func (g *generator) body(s Signature) []byte {
	g.code, g.first = asm{9}, len(s.Params)
	for _, t := range slices.Repeat(valueTypes, 2) {
		g.emit(1, byte(t))
	}
	g.emit(byte(g.pick(128)), byte(I32)) // many locals cost fuel
	for i, t := range s.Params {
		g.code = g.code.local(i).with(opLocalSet, g.first+slotOf(t))
	}
	g.labels = []Type{s.Result}
	g.sequence(s.Result, 0)
	return g.code.op(opEnd)
}

// sequence emits statements, then a value.
func (g *generator) sequence(t Type, depth int) {
	for range g.pick(max(8-2*depth, 1)) {
		g.code = g.code.add(stepsGlobal, 1)
		g.statement(depth + 1)
	}
	g.value(t, depth+1)
}

func (g *generator) statement(depth int) {
	switch t := g.valueType(); g.pick(16) {
	case 0: // straight-line code, now and then of many strides
		g.code = append(g.code, slices.Repeat(asm{opNop}.add(stepsGlobal, 1), 700>>g.pick(40))...)
	case 1, 2:
		g.value(t, depth)
		g.with(opLocalSet, g.first+slotOf(t))
	case 3, 4:
		g.value(t, depth)
		g.with(opGlobalSet, slotOf(t))
	case 5, 6:
		store := g.pick(opI64Store32 - opI32Store + 1)
		g.small(depth)
		g.value([]Type{I32, I64, F32, F64, I32, I32, I64, I64, I64}[store], depth)
		g.emit(opI32Store+byte(store), 0, byte(g.pick(128)))
	case 7:
		g.small(depth)
		g.small(depth)
		g.small(depth)
		g.emit([][]byte{{opMisc, opMemoryCopy, 0, 0}, {opMisc, opMemoryFill, 0}}[g.pick(2)]...)
	case 8, 9, 10:
		g.block(Void, depth)
	case 11, 12:
		g.call(Void, depth)
	case 13:
		g.leave(depth)
	default:
		label := g.label(depth)
		g.value(I32, depth)
		if g.with(opBrIf, label); g.takes(label) != Void {
			g.emit(opDrop)
		}
	}
}

func (g *generator) takes(label int) Type { return g.labels[len(g.labels)-1-label] }

// label picks a label, and emits the value that it takes.
func (g *generator) label(depth int) int {
	label := g.pick(len(g.labels))
	g.value(g.takes(label), depth)
	return label
}

// leave emits an instruction that nothing falls through. What follows is dead.
func (g *generator) leave(depth int) {
	switch g.pick(8) {
	case 0, 1, 2:
		g.value(g.labels[0], depth)
		g.emit(opReturn)
	case 3, 4:
		g.with(opBr, g.label(depth))
	case 5, 6:
		targets := []byte{byte(g.label(depth))}
		for label := range g.labels {
			if g.takes(label) == g.takes(int(targets[0])) {
				targets = append(targets, byte(label))
			}
		}
		g.value(I32, depth)
		g.with(opBrTable, len(targets)-1)
		g.emit(targets...)
	default:
		g.emit(opUnreachable)
	}
}

func (g *generator) block(t Type, depth int) {
	op, takes, blockType := opBlock+byte(g.pick(3)), t, byte(t)
	if t == Void {
		blockType = emptyBlock
	}
	switch op {
	case opLoop:
		takes = Void
	case opIf:
		g.value(I32, depth)
	}
	g.emit(op, blockType)
	g.labels = append(g.labels, takes)
	if g.sequence(t, depth); op == opIf && (t != Void || g.pick(2) == 1) {
		g.emit(opElse)
		g.sequence(t, depth)
	}
	g.labels = g.labels[:len(g.labels)-1]
	g.emit(opEnd)
}

// call calls any function, and leaves a t.
func (g *generator) call(t Type, depth int) {
	callee := g.pick(len(g.types))
	for _, param := range g.types[callee].Params {
		g.value(param, depth)
	}
	if g.pick(4) < 3 {
		g.with(opCall, callee)
	} else {
		g.emit(opI32Const, byte(callee+g.pick(8)/7), opCallIndirect, byte(callee), 0)
	}
	if result := g.types[callee].Result; result != t {
		if result != Void {
			g.with(opLocalSet, g.first+slotOf(result))
		}
		g.value(t, depth)
	}
}

// small emits an i32 that is an address or a length within memory.
func (g *generator) small(depth int) {
	g.value(I32, depth)
	g.emit(opI32Const, 0xff, 0x1f, opI32And)
}

func (g *generator) value(t Type, depth int) {
	if t == Void {
		return
	}
	choice := g.pick(16)
	if depth++; depth > 6 {
		choice %= 4
	}
	switch choice {
	case 0, 1:
		g.constant(t)
	case 2:
		g.with(opLocalGet, g.first+slotOf(t))
	case 3:
		g.with(opGlobalGet, slotOf(t))
	case 4:
		g.load(t, depth)
	case 5:
		g.block(t, depth)
	case 6:
		g.call(t, depth)
	case 7:
		g.value(t, depth)
		g.value(t, depth)
		g.value(I32, depth)
		g.emit(opSelect)
	case 8:
		g.emit([][]byte{{opMemorySize, 0}, {opI32Const, 1, opMemoryGrow, 0}}[g.pick(2)]...)
		g.code = g.code.toBits(I32).fromBits(t).with(opLocalTee, g.first+slotOf(t))
	default:
		g.numeric(t, depth)
	}
}

func (g *generator) load(t Type, depth int) {
	ops := map[Type][]byte{I32: {0x28, 0x2c, 0x2d, 0x2e, 0x2f}, I64: {0x29, 0x30, 0x31, 0x32, 0x33, 0x34, 0x35}, F32: {0x2a}, F64: {0x2b}}[t]
	g.small(depth)
	g.emit(ops[g.pick(len(ops))], 0, byte(g.pick(128)))
}

// constant emits a small number, or one whose halves are NaNs, infinite or extreme.
func (g *generator) constant(t Type) {
	bits := uint64(g.pick(256))
	if bits >= 128 {
		halves := []uint64{0, 1 << 31, 1<<32 - 1, 0x7f800000, 0x7fa00001, 0x7ff00000, 0xfff40000, 0x40490fdb}
		bits = halves[bits&7]<<32 | halves[bits>>3&7]
	}
	switch t {
	case I32:
		g.code = appendInt(g.code.op(opI32Const), int64(int32(bits)))
	case I64:
		g.code = appendInt(g.code.op(opI64Const), int64(bits))
	case F32:
		g.code = binary.LittleEndian.AppendUint32(g.code.op(opF32Const), uint32(bits))
	case F64:
		g.code = binary.LittleEndian.AppendUint64(g.code.op(opF64Const), bits)
	}
}

// numerics has, for each type, the runs of instructions that yield it. It follows
// the specification's index, and not opcode.go. Those below 8 come after opMisc.
var numerics = map[Type][]struct {
	from, to byte
	operand  Type
	operands int
}{
	I32: {
		{0x45, 0x45, I32, 1}, {0x46, 0x4f, I32, 2}, {0x50, 0x50, I64, 1}, {0x51, 0x5a, I64, 2}, {0x5b, 0x60, F32, 2}, {0x61, 0x66, F64, 2},
		{0x67, 0x69, I32, 1}, {0x6a, 0x78, I32, 2}, {0xa7, 0xa7, I64, 1}, {0xa8, 0xa9, F32, 1}, {0xaa, 0xab, F64, 1},
		{0xbc, 0xbc, F32, 1}, {0xc0, 0xc1, I32, 1}, {0, 1, F32, 1}, {2, 3, F64, 1},
	},
	I64: {
		{0x79, 0x7b, I64, 1}, {0x7c, 0x8a, I64, 2}, {0xac, 0xad, I32, 1}, {0xae, 0xaf, F32, 1}, {0xb0, 0xb1, F64, 1},
		{0xbd, 0xbd, F64, 1}, {0xc2, 0xc4, I64, 1}, {4, 5, F32, 1}, {6, 7, F64, 1},
	},
	F32: {{0x8b, 0x91, F32, 1}, {0x92, 0x98, F32, 2}, {0xb2, 0xb3, I32, 1}, {0xb4, 0xb5, I64, 1}, {0xb6, 0xb6, F64, 1}, {0xbe, 0xbe, I32, 1}},
	F64: {{0x99, 0x9f, F64, 1}, {0xa0, 0xa6, F64, 2}, {0xb7, 0xb8, I32, 1}, {0xb9, 0xba, I64, 1}, {0xbb, 0xbb, F32, 1}, {0xbf, 0xbf, I64, 1}},
}

// exact has abs, neg, copysign and reinterpret, which keep the bits of a NaN.
var exact = []byte{0x8b, 0x8c, 0x98, 0xbe, 0x99, 0x9a, 0xa6, 0xbf}

func (g *generator) numeric(t Type, depth int) {
	run := numerics[t][g.pick(len(numerics[t]))]
	op := run.from + byte(g.pick(int(run.to-run.from)+1))
	for range run.operands {
		g.value(run.operand, depth)
	}
	if op < 8 {
		g.emit(opMisc)
	}
	if g.emit(op); g.oneNaN && t <= F32 && !slices.Contains(exact, op) {
		scratch, nan, equal := g.first+4+slotOf(t), 0x7fc00000, byte(opF32Eq)
		if t == F64 {
			nan, equal = 0x7ff8<<48, opF64Eq
		}
		g.code = g.code.with(opLocalTee, scratch).long(nan).fromBits(t).local(scratch).local(scratch).op(equal, opSelect)
	}
}
