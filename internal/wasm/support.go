package wasm

// An Entry is a function that a metered module exports. Each takes two i64 and
// returns one, so that an engine needs only one way to call.
type Entry int

// The entries, with their parameters. The first two start a call: they fill the
// fuel and the depth.
const (
	EntryInit     Entry = iota // fuel
	EntryAlloc                 // fuel, length
	EntryEvaluate              // pointer, length
	EntryGet                   // register
	EntrySet                   // register, value
	EntryGrow                  // pages

	Entries // their number
)

// String returns the name that e is exported under.
func (e Entry) String() string {
	return [...]string{"init", "alloc", "evaluate", "get", "set", "grow"}[e]
}

// The registers of a metered module are all of its state besides memory: these
// two counters, then its own mutable globals. After a trap, a counter below zero
// is the cause.
const (
	RegisterFuel  = iota
	RegisterDepth // the calls that may still nest, or OutOfMemory
)

// OutOfMemory in [RegisterDepth] says that memory could not grow.
const OutOfMemory = -2

// A helper is a function that metered code calls.
type helper int

const (
	helperCharge helper = iota // spends fuel for a length, and returns the length
	helperGrow                 // memory.grow that traps if it fails
	helperNaN32                // returns its argument, or the one NaN for any NaN
	helperNaN64

	helpers // their number
)

func (t *meter) helper(h helper) int { return len(t.funcs) + int(h) }
func (t *meter) entry(e Entry) int   { return t.helper(helpers) + int(e) }

// A supportFunc is a helper or an entry.
type supportFunc struct {
	signature []byte
	code      asm
}

// support returns the helpers, then the entries.
func (t *meter) support(how Metering) []supportFunc {
	unary := func(t Type, code asm) supportFunc { return supportFunc{[]byte{1, byte(t), 1, byte(t)}, code} }
	entry := func(code asm) supportFunc { return supportFunc{[]byte{2, byte(I64), byte(I64), 1, byte(I64)}, code} }
	var a asm
	start := a.local(0).with(opGlobalSet, t.fuel()).long(MaxDepth).with(opGlobalSet, t.depth())
	initialize := append(a, start...)
	if how.Init != nil {
		initialize = initialize.with(opCall, how.Init.index)
	}
	return []supportFunc{
		unary(I32, t.charge()),
		unary(I32, t.grow()),
		unary(F32, canonical(opF32Eq, opF32Const, 0, 0, 0xc0, 0x7f)),
		unary(F64, canonical(opF64Eq, opF64Const, 0, 0, 0, 0, 0, 0, 0xf8, 0x7f)),
		entry(initialize.long(0)),
		entry(start.local(1).op(opI32WrapI64).with(opCall, how.Alloc.index).op(opI64ExtendI32U)),
		entry(a.local(0).op(opI32WrapI64).local(1).op(opI32WrapI64).with(opCall, how.Evaluate.index)),
		entry(t.onRegister(func(a asm, g int, typ Type) asm { return a.with(opGlobalGet, g).toBits(typ) })),
		entry(t.onRegister(func(a asm, g int, typ Type) asm { return a.local(1).fromBits(typ).with(opGlobalSet, g).long(0) })),
		entry(a.local(0).op(opI32WrapI64).with(opCall, t.helper(helperGrow)).op(opI64ExtendI32U)),
	}
}

func (t *meter) charge() (a asm) {
	const bytesPerUnit = 6 // as a power of two
	a = a.with(opGlobalGet, t.fuel()).local(0).op(opI64ExtendI32U).long(bytesPerUnit).op(opI64ShrU, opI64Sub)
	return a.with(opGlobalSet, t.fuel()).trapIfNegative(t.fuel()).local(0)
}

func (t *meter) grow() (a asm) {
	a = a.local(0).op(opMemoryGrow, 0).with(opLocalTee, 0)
	a = appendInt(a.op(opI32Const), -1)
	a = a.op(opI32Eq, opIf, emptyBlock).long(OutOfMemory).with(opGlobalSet, t.depth())
	return a.op(opUnreachable, opEnd).local(0)
}

// canonical is "x == x ? x : NaN".
func canonical(equal byte, nan ...byte) (a asm) {
	return a.local(0).op(nan...).local(0).local(0).op(equal, opSelect)
}

// onRegister returns code that runs then for the global that the first parameter
// selects, and returns what that leaves.
func (t *meter) onRegister(then func(a asm, global int, typ Type) asm) (a asm) {
	for i, g := range t.registers {
		typ := I64
		if g < len(t.globals) {
			typ = t.globals[g].typ
		}
		a = a.local(0).long(i).op(opI64Eq, opIf, emptyBlock)
		a = then(a, g, typ).op(opReturn, opEnd)
	}
	return a.op(opUnreachable)
}

// An asm is a run of instructions. Its methods append to it.
type asm []byte

func (a asm) op(code ...byte) asm         { return append(a, code...) }
func (a asm) with(op byte, index int) asm { return appendUint(append(a, op), index) }
func (a asm) local(i int) asm             { return a.with(opLocalGet, i) }
func (a asm) long(n int) asm              { return appendInt(append(a, opI64Const), int64(n)) }

// add adds n to a counter.
func (a asm) add(counter, n int) asm {
	return a.with(opGlobalGet, counter).long(n).op(opI64Add).with(opGlobalSet, counter)
}

// trapIfNegative has its trap in an else, which wazero moves out of the way.
func (a asm) trapIfNegative(counter int) asm {
	return a.with(opGlobalGet, counter).long(0).op(opI64GeS, opIf, emptyBlock, opElse, opUnreachable, opEnd)
}

// toBits turns a value of type t into an i64 with the same bits.
func (a asm) toBits(t Type) asm {
	switch t {
	case I32:
		return a.op(opI64ExtendI32U)
	case F32:
		return a.op(opI32ReinterpretF32, opI64ExtendI32U)
	case F64:
		return a.op(opI64ReinterpretF64)
	}
	return a
}

// fromBits undoes toBits.
func (a asm) fromBits(t Type) asm {
	switch t {
	case I32:
		return a.op(opI32WrapI64)
	case F32:
		return a.op(opI32WrapI64, opF32ReinterpretI32)
	case F64:
		return a.op(opF64ReinterpretI64)
	}
	return a
}
