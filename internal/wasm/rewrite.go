package wasm

// callCost is what a call counts as, in instructions. A leaf may run this many
// before it spends fuel of its own, so that small ones are not metered at all.
const callCost = 25

// A rewriter meters one function at a time. The result has this shape, in which
// the inner block stands in for the function's own label:
//
//	block
//	  block (result)
//	    count the depth; spend fuel; the function's code
//	  end
//	  uncount the depth
//	  return
//	end
//	unreachable       ;; a counter that runs out branches here
type rewriter struct {
	decoder
	t      *meter
	out    asm
	copied int // the input before this position is in out

	blocks   []block
	operands int // the height of the operand stack

	// unpaid is the most instructions that have run, on any path to here, since
	// fuel was last spent.
	unpaid int

	edges, loops int
}

// A block is an open block, loop or if.
type block struct {
	op       byte
	operands int // at its start
	results  int
	unpaid   int // the most of any path that jumps to its end, or to its else
}

func (w *rewriter) rewrite(f int) {
	*w = rewriter{decoder: w.decoder, t: w.t, out: w.out[:0], blocks: w.blocks[:0]}
	w.open(w.t.Scanned, f)
	w.flush(w.pos)
	height := w.t.height(f)
	w.enter(w.m.signature(f).Result, height)
	for start := w.pos; len(w.blocks) > 0 && w.next(); start = w.pos {
		w.instruction(start)
	}
	if len(w.blocks) > 0 || w.left() > 0 {
		w.failf("its blocks are not balanced")
	}
	w.flush(w.pos)
	if height == unbounded {
		w.out = w.out.add(w.t.depth(), 1)
	}
	w.out = w.out.op(opReturn, opEnd, opUnreachable, opEnd)
}

func (w *rewriter) enter(result Type, height int8) {
	w.blocks = append(w.blocks, block{op: opBlock, results: arity(result)})
	if result == Void {
		result = emptyBlock
	}
	w.out = w.out.op(opBlock, emptyBlock, opBlock, byte(result))
	if height == unbounded {
		w.spend(w.t.depth(), 1)
	}
	// Locals are set to zero on entry, which is work like any other.
	if height == leaf && w.locals < callCost {
		w.unpaid = stride - callCost
	} else {
		w.pay(1 + w.locals/stride)
	}
}

// instruction rewrites the current instruction, which began at start.
func (w *rewriter) instruction(start int) {
	if w.unpaid >= stride {
		w.flush(start)
		w.pay(1)
	}
	w.unpaid++
	if w.operands += w.effect; w.operands > maxOperands {
		w.failf("more than the limit of %d operands", maxOperands)
	}
	switch op := w.op; {
	case op <= opCallIndirect:
		w.control(start)
	case w.bulk:
		w.insertCall(start, helperCharge)
	case op == opMemoryGrow:
		w.insertCall(start, helperGrow)
		w.copied, w.unpaid = w.pos, stride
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
		b.unpaid = max(b.unpaid, w.unpaid)
		w.operands, w.unpaid = b.operands, b.unpaid
	case opEnd:
		b := w.blocks[len(w.blocks)-1]
		w.blocks = w.blocks[:len(w.blocks)-1]
		w.operands, w.unpaid = b.operands+b.results, max(w.unpaid, b.unpaid)
	case opBr, opBrIf, opBrTable:
		w.jump()
	case opReturn:
		w.flush(start)
		w.out = w.out.with(opBr, len(w.blocks)-1)
		w.copied, w.unpaid = w.pos, 0
		w.edges++
	case opCall, opCallIndirect:
		w.unpaid += callCost
		w.edges++
	}
}

func (w *rewriter) begin() {
	b := block{op: w.op, operands: w.operands, results: w.results}
	if w.op == opIf {
		b.unpaid = w.unpaid
	}
	if w.blocks = append(w.blocks, b); len(w.blocks) > maxNesting {
		w.failf("blocks nest deeper than the limit of %d", maxNesting)
	}
	if w.edges++; w.op == opLoop {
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
			b.unpaid = max(b.unpaid, w.unpaid)
		}
	}
	if w.edges += len(w.labels); w.op != opBrIf {
		w.unpaid = 0 // nothing falls through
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
	w.edges++
}

func (w *rewriter) pay(fuel int) {
	w.spend(w.t.fuel(), fuel)
	w.unpaid = 0
}

// spend lowers a counter, and traps if that leaves it below zero.
func (w *rewriter) spend(counter, n int) {
	w.out = w.out.add(counter, -n).isNegative(counter).with(opBrIf, len(w.blocks))
	w.edges++
}

// tangle is for [Metered.Tangle]. Besides the variables, each loop and, to a
// lesser degree, each edge makes every other edge dearer.
func (w *rewriter) tangle() int64 {
	return int64(w.edges) * int64(w.locals+len(w.t.registers)+w.loops+w.edges/256)
}
