package wasm

import "cmp"

// callCost is what a call counts as, in instructions. A function that cannot
// recurse may run this many before it spends fuel of its own, so that the small
// ones and the quick ways out of the others cost nothing to meter.
const callCost = 33

// ifOperations is the labels and jumps that an interpreter adds to an if.
const ifOperations = 4

// A rewriter meters one function at a time. One that may recurse also counts its
// depth, and gets a block in place of its own label so that it has one way out:
//
//	take one from the depth; spend fuel
//	block (result)
//	  the function's code, with each return a branch
//	end
//	add one to the depth
type rewriter struct {
	decoder
	t      *meter
	out    asm
	copied int // the input before this position is in out

	counted  bool // the function counts its depth
	blocks   []block
	operands int // the height of the operand stack

	path // the ways to the current instruction

	// operations estimates what an interpreter makes of the function: one for each
	// instruction and each target of a branch, and more for an if.
	operations int

	// For tangle. Each edge remembers the bounds checks on the way to it.
	edges, loops int
	remembered   int64
}

// A path sums up all the ways to some place in a function. The zero value says
// that there are none.
type path struct {
	reached  bool
	unpaid   int // the most instructions on any of them since fuel was spent
	accesses int // the fewest accesses to memory on any of them
}

func (p path) join(q path) path {
	switch {
	case !p.reached:
		return q
	case !q.reached:
		return p
	}
	return path{true, max(p.unpaid, q.unpaid), min(p.accesses, q.accesses)}
}

// A block is an open block, loop or if.
type block struct {
	op       byte
	operands int // at its start
	results  int
	jumps    path // to its end, or to its else
}

func (w *rewriter) rewrite(f int) {
	*w = rewriter{decoder: w.decoder, t: w.t, out: w.out[:0], blocks: w.blocks[:0], path: path{reached: true}}
	w.open(w.t.Scanned, f)
	w.flush(w.pos)
	w.counted = w.t.height(f) == unbounded
	w.enter(w.m.signature(f).Result)
	for start := w.pos; len(w.blocks) > 0 && w.next(); start = w.pos {
		w.instruction(start)
	}
	if len(w.blocks) > 0 || w.left() > 0 {
		w.failf("its blocks are not balanced")
	}
	if w.operations > maxOperations {
		w.failf("more than the limit of %d operations", maxOperations)
	}
	w.flush(w.pos)
	if w.counted {
		w.out = w.out.add(w.t.depth(), 1).op(opEnd)
	}
}

func (w *rewriter) enter(result Type) {
	w.blocks = append(w.blocks, block{op: opBlock, results: arity(result)})
	w.unpaid = stride - callCost
	if w.counted || w.locals >= callCost { // setting locals to zero is work, too
		w.pay(1 + w.locals/stride)
	}
	if w.counted {
		w.spend(w.t.depth(), 1)
		w.out = w.out.op(opBlock, byte(cmp.Or(result, emptyBlock)))
	}
}

// instruction rewrites the current instruction, which began at start.
func (w *rewriter) instruction(start int) {
	if w.unpaid >= stride && w.reached {
		w.flush(start)
		w.pay(1)
	}
	w.unpaid++
	w.operations++
	if w.operands += w.effect; w.operands > maxOperands {
		w.failf("more than the limit of %d operands", maxOperands)
	}
	switch op := w.op; {
	case op <= opCallIndirect:
		w.control(start)
	case op >= opI32Load && op <= opI64Store32:
		w.accesses++
	case w.bulk:
		w.accesses += 2
		w.insertCall(start, helperCharge)
	case op == opMemoryGrow:
		w.insertCall(start, helperGrow)
		w.copied = w.pos // the helper takes its place
	case op >= opF32Ceil && op <= opF32Max, op == opF32DemoteF64:
		w.insertCall(w.pos, helperNaN32)
	case op >= opF64Ceil && op <= opF64Max, op == opF64PromoteF32:
		w.insertCall(w.pos, helperNaN64)
	}
}

func (w *rewriter) control(start int) {
	switch w.op {
	case opBlock, opLoop, opIf:
		w.begin()
	case opElse:
		b := &w.blocks[len(w.blocks)-1]
		b.jumps = b.jumps.join(w.path)
		w.operands, w.path = b.operands, b.jumps
	case opEnd:
		b := w.blocks[len(w.blocks)-1]
		w.blocks = w.blocks[:len(w.blocks)-1]
		w.operands, w.path = b.operands+b.results, w.join(b.jumps)
	case opBr, opBrIf, opBrTable:
		w.jump()
	case opReturn:
		if w.counted {
			w.flush(start)
			w.out, w.copied = w.out.with(opBr, len(w.blocks)-1), w.pos
		}
		w.addEdges(1)
		w.path = path{}
	case opCall, opCallIndirect:
		w.unpaid += callCost
		if w.op == opCall && w.t.height(w.callee) == unbounded {
			w.unpaid = 0 // the callee has just paid
		}
		w.edges++
	}
}

func (w *rewriter) begin() {
	b := block{op: w.op, operands: w.operands, results: w.results}
	if w.op == opIf {
		b.jumps = w.path
		w.operations += ifOperations
	}
	if w.blocks = append(w.blocks, b); len(w.blocks) > maxNesting {
		w.failf("blocks nest deeper than the limit of %d", maxNesting)
	}
	if w.addEdges(1); w.op == opLoop {
		w.loops++
		w.flush(w.pos)
		w.pay(1)
	}
}

func (w *rewriter) jump() {
	for _, label := range w.labels {
		if label >= len(w.blocks) {
			w.failf("there is no label %d", label)
			return
		}
		if b := &w.blocks[len(w.blocks)-1-label]; b.op != opLoop { // a loop pays at its head
			b.jumps = b.jumps.join(w.path)
		}
	}
	w.operations += len(w.labels)
	if w.addEdges(len(w.labels)); w.op != opBrIf {
		w.path = path{} // nothing falls through
	}
}

// flush copies the input up to a position.
func (w *rewriter) flush(to int) {
	w.out, w.copied = append(w.out, w.buf[w.copied:to]...), to
}

func (w *rewriter) insertCall(at int, h helper) {
	w.flush(at)
	w.out = w.out.with(opCall, w.t.helper(h))
	w.unpaid += callCost / 2
	w.operations++
	w.edges++
}

func (w *rewriter) pay(fuel int) {
	w.spend(w.t.fuel(), fuel)
	w.unpaid = 0
}

// spend lowers a counter, and traps if that leaves it below zero.
func (w *rewriter) spend(counter, n int) {
	w.out = w.out.add(counter, -n).trapIfNegative(counter)
	w.operations += 10 + ifOperations
	w.addEdges(1)
}

func (w *rewriter) addEdges(n int) {
	w.edges += n
	w.remembered += int64(n) * int64(w.accesses)
}

// tangle is for [Metered.Tangle]. Besides the variables, each loop and, to a
// lesser degree, each edge makes every other edge dearer. The weights are measured
// on wazero, where a million units take up to two seconds and 400 MB.
func (w *rewriter) tangle() int64 {
	return int64(w.edges)*int64(w.locals+len(w.t.registers)+w.loops+w.edges/128) + w.remembered/16
}
