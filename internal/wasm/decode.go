package wasm

// A decoder steps through the instructions of one function. It refuses those
// that Scan does not admit, and every index past the module's own, so that no
// function can reach what the metering pass adds.
type decoder struct {
	reader
	m      *Scanned
	locals int // parameters included

	// The current instruction.
	op      byte
	effect  int   // on the height of the operand stack
	callee  int   // of a call
	results int   // of a block
	labels  []int // of a branch
	bulk    bool  // it is memory.copy or memory.fill
}

// open moves to the first instruction of a function.
func (d *decoder) open(m *Scanned, function int) {
	d.m, d.reader = m, reader{buf: m.bodies[function-len(m.Imports)]}
	d.locals = len(m.signature(function).Params)
	for n := d.count("groups of locals", maxLocals); n > 0 && d.err == nil; n-- {
		more := d.uint()
		if more > maxLocals-d.locals {
			d.failf("more than the limit of %d locals", maxLocals)
			return
		}
		d.locals += more
		d.valueType()
	}
}

// next reads an instruction, and reports whether there was one.
func (d *decoder) next() bool {
	if d.left() == 0 {
		return false
	}
	op := d.byte()
	d.op, d.effect, d.bulk = op, 0, false
	switch {
	case op >= opI32Eqz && op <= opI64Extend32S:
		if isBinary(op) {
			d.effect = -1
		}
	case op >= opLocalGet && op <= opGlobalSet:
		d.variable(op)
	case op >= opI32Const && op <= opF64Const:
		d.constant(op)
		d.effect = 1
	case op >= opI32Load && op <= opI64Store32:
		d.memoryAccess(op)
	default:
		d.other(op)
	}
	return d.err == nil
}

// isBinary reports whether a numeric instruction takes two operands, not one.
func isBinary(op byte) bool {
	return op >= opI32Eq && op < opI32Clz && op != opI64Eqz ||
		op >= opI32Add && op < opI64Clz ||
		op >= opI64Add && op < opF32Abs ||
		op >= opF32Add && op <= opF32Copysign ||
		op >= opF64Add && op < opI32WrapI64
}

func (d *decoder) variable(op byte) {
	if op >= opGlobalGet {
		d.index("global", len(d.m.globals))
	} else {
		d.index("local", d.locals)
	}
	d.effect = [...]int{1, -1, 0, 1, -1}[op-opLocalGet]
}

func (d *decoder) memoryAccess(op byte) {
	if d.uint() > 3 {
		d.failf("a memory access has a bad alignment")
	}
	d.uint() // the offset
	if op > opI64Load32U {
		d.effect = -2
	}
}

func (d *decoder) other(op byte) {
	switch op {
	case opUnreachable, opNop, opElse, opEnd, opReturn:
	case opBlock, opLoop:
		d.blockType()
	case opIf:
		d.blockType()
		d.effect = -1
	case opBr:
		d.branch(1, 0)
	case opBrIf:
		d.branch(1, -1)
	case opBrTable:
		d.branch(d.count("branch targets", maxBodyBytes)+1, -1)
	case opCall:
		d.callee = d.index("function", len(d.m.funcs))
		d.effect = d.m.signature(d.callee).effect()
	case opCallIndirect:
		d.effect = d.m.types[d.index("type", len(d.m.types))].effect() - 1
		d.index("table", d.m.tables)
	case opDrop:
		d.effect = -1
	case opSelect:
		d.effect = -2
	case opMemorySize:
		d.memory()
		d.effect = 1
	case opMemoryGrow:
		d.memory()
	case opMisc:
		d.misc(d.byte())
	default:
		d.failf("instruction %#02x is not supported", op)
	}
}

func (s *Signature) effect() int { return arity(s.Result) - len(s.Params) }

func arity(result Type) int {
	if result == Void {
		return 0
	}
	return 1
}

func (d *decoder) blockType() {
	switch t := Type(d.byte()); {
	case t == emptyBlock:
		d.results = 0
	case t >= F64 && t <= I32:
		d.results = 1
	default:
		d.failf("blocks with parameters or several results are not supported")
	}
}

func (d *decoder) branch(labels, effect int) {
	d.labels, d.effect = d.labels[:0], effect
	for range labels {
		d.labels = append(d.labels, d.uint())
	}
}

func (d *decoder) memory() { d.expect(0, "several memories") }

func (d *decoder) misc(op byte) {
	switch {
	case op <= opI64TruncSatF64U:
		return
	case op == opMemoryCopy:
		d.memory()
	case op != opMemoryFill:
		d.failf("instruction %#02x %#02x is not supported", opMisc, op)
	}
	d.memory()
	d.effect, d.bulk = -3, true
}
