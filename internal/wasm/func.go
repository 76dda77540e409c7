package wasm

import "slices"

// A Func is the body of a function that is being built. Its methods append
// statements; those that take a Go function nest what that function appends.
type Func struct {
	module *Builder
	index  int
	params int
	result Type
	locals []Type // the parameters first
	code   []byte

	lastSet int   // where in code
	depth   int   // open blocks
	loops   []int // the depth outside each open loop
}

// A Var is a parameter or a local variable. As an [Expr] it is its value.
type Var struct {
	Expr
	index int
}

// A Global is the index of a mutable i32 that starts as zero.
type Global int

// Get returns the value of g.
func (g Global) Get() Expr { return Expr{typ: I32, code: appendUint([]byte{opGlobalGet}, int(g))} }

func (f *Func) emit(code ...byte) { f.code = append(f.code, code...) }

// push appends the code of v. Where that starts by getting the variable that has
// just been set, one instruction does both.
func (f *Func) push(v Value, t Type) {
	code := expr(v, t).code
	if set := f.code[f.lastSet:]; f.lastSet > 0 && len(set) == 2 && code[0] == opLocalGet && code[1] == set[1] {
		set[0], code, f.lastSet = opLocalTee, code[2:], 0
	}
	f.emit(code...)
}

func (f *Func) local(t Type) Var {
	index := len(f.locals)
	f.locals = append(f.locals, t)
	return Var{Expr{typ: t, code: appendUint([]byte{opLocalGet}, index)}, index}
}

// Let returns a new variable that holds v.
func (f *Func) Let(v Value) Var {
	x := f.local(Int(v).typ)
	f.Set(x, v)
	return x
}

// Set stores v in x.
func (f *Func) Set(x Var, v Value) {
	f.push(v, x.typ)
	f.lastSet = len(f.code)
	f.code = appendUint(append(f.code, opLocalSet), x.index)
}

// Inc adds n to x.
func (f *Func) Inc(x Var, n Value) { f.Set(x, x.Add(n)) }

// SetGlobal stores v in g.
func (f *Func) SetGlobal(g Global, v Value) {
	f.push(v, I32)
	f.code = appendUint(append(f.code, opGlobalSet), int(g))
}

// Store8 stores the low byte of v at the address at+offset.
func (f *Func) Store8(at Value, offset int, v Value) { f.store(opI32Store8, at, offset, Int(v)) }

// Store32 stores the i32 v at the address at+offset.
func (f *Func) Store32(at Value, offset int, v Value) { f.store(opI32Store, at, offset, Int(v)) }

// Store64 stores the i64 v at the address at+offset.
func (f *Func) Store64(at Value, offset int, v Value) { f.store(opI64Store, at, offset, Long(v)) }

func (f *Func) store(op byte, at Value, offset int, v Expr) {
	f.push(at, I32)
	f.emit(v.code...)
	f.emit(access(op, offset)...)
}

// Copy copies n bytes from the address src to the address dst.
func (f *Func) Copy(dst, src, n Value) {
	f.emit(Int(dst).with(src).with(n).code...)
	f.emit(opMisc, opMemoryCopy, 0, 0)
}

// Call returns the result of calling the function that def defines.
func (f *Func) Call(def Definition, args ...Value) Expr {
	callee := f.module.define(def, I32)
	if len(args) != callee.params {
		panic("wasm: wrong number of arguments")
	}
	var code []byte
	for _, arg := range args {
		code = append(code, Int(arg).code...)
	}
	return Expr{typ: I32, code: appendUint(append(code, opCall), callee.index)}
}

// Do calls the function that def defines, for its effects alone.
func (f *Func) Do(def Definition, args ...Value) {
	f.push(f.Call(def, args...), I32)
	f.emit(opDrop)
}

// Return returns v. A function that reaches its end returns zero.
func (f *Func) Return(v Value) {
	f.push(v, f.result)
	f.emit(opReturn)
}

// ReturnIf returns v if cond is not zero.
func (f *Func) ReturnIf(cond, v Value) { f.If(cond, func() { f.Return(v) }) }

// Trap ends the call with an error.
func (f *Func) Trap() { f.emit(opUnreachable) }

func (f *Func) nest(op byte, body func()) {
	f.emit(op, emptyBlock)
	f.depth++
	body()
	f.depth--
	f.emit(opEnd)
}

// If runs then if cond is not zero.
func (f *Func) If(cond Value, then func()) {
	if Int(cond).junction == nil {
		f.push(cond, I32)
		f.nest(opIf, then)
		return
	}
	f.nest(opBlock, func() {
		f.branchWhen(cond, false, f.depth-1)
		then()
	})
}

// IfElse runs then if cond is not zero, and otherwise the other.
func (f *Func) IfElse(cond Value, then, otherwise func()) {
	if Int(cond).junction == nil {
		f.If(cond, func() {
			then()
			f.emit(opElse)
			otherwise()
		})
		return
	}
	outside := f.depth
	f.nest(opBlock, func() {
		f.If(cond, func() {
			then()
			f.branch(opBr, outside)
		})
		otherwise()
	})
}

// Switch runs cases[i]. It traps if there is no such case.
func (f *Func) Switch(i Value, cases ...func()) {
	outside := f.depth
	cases = append(slices.Clip(cases), f.Trap)
	var from func(k int) // case k follows the end of the block that holds those before it
	from = func(k int) {
		f.nest(opBlock, func() {
			if k > 0 {
				from(k - 1)
				return
			}
			f.push(i, I32)
			f.code = appendUint(append(f.code, opBrTable), len(cases)-1)
			for target := range cases {
				f.code = appendUint(f.code, target)
			}
		})
		cases[k]()
		f.branch(opBr, outside)
	}
	f.nest(opBlock, func() { from(len(cases) - 1) })
}

// branch jumps to the block that was opened at the given depth.
func (f *Func) branch(op byte, depth int) {
	f.code = appendUint(append(f.code, op), f.depth-depth-1)
}

// branchWhen is like branch, if cond has the given truth.
func (f *Func) branchWhen(cond Value, truth bool, depth int) {
	switch j := Int(cond).junction; {
	case j == nil:
		if f.push(cond, I32); !truth {
			f.emit(opI32Eqz)
		}
		f.branch(opBrIf, depth)
	case j.settledBy == truth:
		for _, part := range j.conds {
			f.branchWhen(part, truth, depth)
		}
	default:
		f.nest(opBlock, func() {
			last := len(j.conds) - 1
			for _, part := range j.conds[:last] {
				f.branchWhen(part, !truth, f.depth-1)
			}
			f.branchWhen(j.conds[last], truth, depth)
		})
	}
}

// Loop runs body until it breaks or returns.
func (f *Func) Loop(body func()) {
	f.loops = append(f.loops, f.depth)
	f.nest(opBlock, func() {
		f.nest(opLoop, func() {
			body()
			f.Continue()
		})
	})
	f.loops = f.loops[:len(f.loops)-1]
}

// Continue starts the innermost Loop or While again. It does not suit For,
// whose step it would skip.
func (f *Func) Continue() { f.branch(opBr, f.loops[len(f.loops)-1]+1) }

// BreakIf leaves the innermost loop if cond is not zero.
func (f *Func) BreakIf(cond Value) { f.branchWhen(cond, true, f.loops[len(f.loops)-1]) }

// While runs body as long as cond is not zero.
func (f *Func) While(cond Value, body func()) {
	f.Loop(func() {
		f.branchWhen(cond, false, f.loops[len(f.loops)-1])
		body()
	})
}

// For runs body with i at from, from+step and so on, while it is below to.
func (f *Func) For(from, to Value, step int, body func(i Var)) {
	i, end := f.Let(from), f.Let(to)
	f.Loop(func() {
		f.BreakIf(i.Ge(end))
		body(i)
		f.Inc(i, step)
	})
}

// appendBody appends f as an entry of the code section.
func (f *Func) appendBody(b []byte) []byte {
	var runs []byte // of locals of one type
	count := 0
	for locals := f.locals[f.params:]; len(locals) > 0; count++ {
		n := 1
		for n < len(locals) && locals[n] == locals[0] {
			n++
		}
		runs, locals = append(appendUint(runs, n), byte(locals[0])), locals[n:]
	}
	body := slices.Concat(appendUint(nil, count), runs, f.code)
	if f.result != Void {
		body = append(body, constant(0, f.result).code...)
	}
	return appendSized(b, append(body, opEnd))
}
