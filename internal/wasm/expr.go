package wasm

import (
	"fmt"
	"math/bits"
	"slices"
)

// A Value is an [Expr], a [Var], a [Global], or a Go integer, which stands for
// a constant of the type that its place calls for. Anything else is a mistake
// in the program that builds the module, and panics.
type Value = any

// An Expr is code that leaves one value on the stack. Arithmetic is unsigned,
// and comparisons give an i32 that is 0 or 1.
type Expr struct {
	typ  Type
	code []byte

	junction *junction // if it is one
}

// A junction is an [All] or an [Any]. Where it decides a branch, each of its
// conditions does, and it is never computed as a value.
type junction struct {
	conds     []Value
	settledBy bool // the truth of a condition that is then that of the whole
}

// expr returns the code of v, reading a constant as a t.
func expr(v Value, t Type) Expr {
	switch v := v.(type) {
	case Expr:
		return v
	case Var:
		return v.Expr
	case Global:
		return v.Get()
	case int:
		return constant(int64(v), t)
	case rune:
		return constant(int64(v), t)
	case uint64:
		return constant(int64(v), t)
	}
	panic(fmt.Sprintf("wasm: %T is not a Value", v))
}

func constant(n int64, t Type) Expr {
	if t == I64 {
		return Expr{typ: I64, code: appendInt([]byte{opI64Const}, n)}
	}
	return Expr{typ: I32, code: appendInt([]byte{opI32Const}, int64(int32(n)))}
}

// Int returns v as an expression; a constant is an i32.
func Int(v Value) Expr { return expr(v, I32) }

// Long returns v as an expression; a constant is an i64.
func Long(v Value) Expr { return expr(v, I64) }

func (e Expr) then(t Type, code ...byte) Expr { return Expr{typ: t, code: slices.Concat(e.code, code)} }

// with returns e and v, one above the other on the stack.
func (e Expr) with(v Value) Expr {
	other := expr(v, e.typ)
	if other.typ != e.typ {
		panic("wasm: operands differ in type")
	}
	return e.then(e.typ, other.code...)
}

// arithmetic applies op, or its twin for i64.
func (e Expr) arithmetic(op byte) Expr {
	if e.typ == I64 {
		op += opI64Clz - opI32Clz
	}
	return e.then(e.typ, op)
}

// comparison applies op, or its twin for i64.
func (e Expr) comparison(op byte) Expr {
	if e.typ == I64 {
		op += opI64Eqz - opI32Eqz
	}
	return e.then(I32, op)
}

// Add returns e + v.
func (e Expr) Add(v Value) Expr { return e.with(v).arithmetic(opI32Add) }

// Sub returns e - v.
func (e Expr) Sub(v Value) Expr { return e.with(v).arithmetic(opI32Sub) }

// Mul returns e * v.
func (e Expr) Mul(v Value) Expr { return e.scaled(v, opI32Mul, opI32Shl) }

// Div returns e / v.
func (e Expr) Div(v Value) Expr { return e.scaled(v, opI32DivU, opI32ShrU) }

// scaled makes a shift of an operation with a power of two, which wazero does not.
func (e Expr) scaled(v Value, op, shift byte) Expr {
	if n, ok := v.(int); ok && n > 0 && n&(n-1) == 0 {
		v, op = bits.TrailingZeros(uint(n)), shift
	}
	return e.with(v).arithmetic(op)
}

// Rem returns e % v.
func (e Expr) Rem(v Value) Expr { return e.with(v).arithmetic(opI32RemU) }

// And returns e & v.
func (e Expr) And(v Value) Expr { return e.with(v).arithmetic(opI32And) }

// Or returns e | v.
func (e Expr) Or(v Value) Expr { return e.with(v).arithmetic(opI32Or) }

// Xor returns e ^ v.
func (e Expr) Xor(v Value) Expr { return e.with(v).arithmetic(opI32Xor) }

// Shl returns e << v.
func (e Expr) Shl(v Value) Expr { return e.with(v).arithmetic(opI32Shl) }

// Shr returns e >> v.
func (e Expr) Shr(v Value) Expr { return e.with(v).arithmetic(opI32ShrU) }

// LeadingZeros counts the zero bits at the top of e.
func (e Expr) LeadingZeros() Expr { return e.arithmetic(opI32Clz) }

// TrailingZeros counts the zero bits at the bottom of e.
func (e Expr) TrailingZeros() Expr { return e.arithmetic(opI32Ctz) }

// IsZero returns e == 0.
func (e Expr) IsZero() Expr { return e.comparison(opI32Eqz) }

// Eq returns e == v.
func (e Expr) Eq(v Value) Expr { return e.with(v).comparison(opI32Eq) }

// Ne returns e != v.
func (e Expr) Ne(v Value) Expr { return e.with(v).comparison(opI32Ne) }

// Lt returns e < v.
func (e Expr) Lt(v Value) Expr { return e.with(v).comparison(opI32LtU) }

// Le returns e <= v.
func (e Expr) Le(v Value) Expr { return e.with(v).comparison(opI32LeU) }

// Gt returns e > v.
func (e Expr) Gt(v Value) Expr { return e.with(v).comparison(opI32GtU) }

// Ge returns e >= v.
func (e Expr) Ge(v Value) Expr { return e.with(v).comparison(opI32GeU) }

// Wrap returns the low half of the i64 e.
func (e Expr) Wrap() Expr { return e.then(I32, opI32WrapI64) }

// Extend returns the i32 e as an i64.
func (e Expr) Extend() Expr { return e.then(I64, opI64ExtendI32U) }

// Load8 returns the byte at the address e+offset.
func (e Expr) Load8(offset int) Expr { return e.then(I32, access(opI32Load8U, offset)...) }

// Load32 returns the i32 at the address e+offset.
func (e Expr) Load32(offset int) Expr { return e.then(I32, access(opI32Load, offset)...) }

// Load64 returns the i64 at the address e+offset.
func (e Expr) Load64(offset int) Expr { return e.then(I64, access(opI64Load, offset)...) }

// access returns a load or a store that promises no alignment.
func access(op byte, offset int) []byte { return appendUint([]byte{op, 0}, offset) }

// Select returns a if cond is not zero, and otherwise b. It computes all three.
func Select(cond, a, b Value) Expr {
	both := Int(a).with(b)
	return both.then(both.typ, Int(cond).then(both.typ, opSelect).code...)
}

// All is not zero if none of conds is. It stops at the first that is.
func All(conds ...Value) Expr {
	if len(conds) == 1 {
		return Int(conds[0])
	}
	return choose(conds[0], All(conds[1:]...), Int(0), &junction{conds, false})
}

// Any is not zero if one of conds is not. It stops at the first such.
func Any(conds ...Value) Expr {
	if len(conds) == 1 {
		return Int(conds[0])
	}
	return choose(conds[0], Int(1), Any(conds[1:]...), &junction{conds, true})
}

func choose(cond Value, a, b Expr, j *junction) Expr {
	return Expr{typ: I32, junction: j, code: slices.Concat(Int(cond).code, []byte{opIf, byte(I32)}, a.code, []byte{opElse}, b.code, []byte{opEnd})}
}

// MemorySize returns the size of memory, in pages.
func MemorySize() Expr { return Expr{typ: I32, code: []byte{opMemorySize, 0}} }

// MemoryGrow adds pages to memory, and returns its old size or -1.
func MemoryGrow(pages Value) Expr { return Int(pages).then(I32, opMemoryGrow, 0) }
