package codegen

import (
	"regexp/syntax"
	"unicode"

	"github.com/wasmapprove/wasmapprove/internal/automaton"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// An automaton is made deterministic while it runs. The threads that are alive
// between two runes are a state, and a cache, which each call starts anew, has
// the states that have been met and the moves between them. So a long text costs
// one look-up a rune, whatever the number of patterns.
const (
	stateReported = cell * iota // the last stamp under which its labels were
	stateAccepts                // whether it has any
	stateSize                   // of its threads, in bytes
	stateThreads                // from here on
)

// A thread of a state is a node, and for how many runes it has stayed there. In
// its place may be the label of a pattern that has just matched, and accepted.
const (
	stayNode = cell * iota
	stayCount
	staySize

	accepted = -1
)

// The moves are a hash table. It also leads from the hash of some threads, with
// the input byThreads, to their state.
const (
	moveFrom  = cell * iota // a state, or 0 in a free slot
	moveInput               // a rune, with the context before it in the low bits
	moveTo
	moveSize

	byThreads = -1
	endOfText = unicode.MaxRune + 1
)

// The cache grows with the input, within these bounds.
const (
	minMoves, maxMoves = 1 << 5, 1 << 19
	inputPerMove       = 8
	statesPerInput     = 16 // bytes
	maxStates          = 16 << 20
)

// contextRunes has a rune for each context: all that ^, $ and \b can tell apart.
var contextRunes = [1 << contextBits]rune{-1, '\n', 'a', ' '}

const contextBits = 2

// contextTable has the context of each byte, then the assertions that hold between
// any two contexts.
func contextTable() []byte {
	table := make([]byte, 256)
	for c := range table {
		table[c] = byte(3 - bit(syntax.IsWordChar(rune(c))) - 2*bit(c == '\n'))
	}
	for _, after := range contextRunes {
		for _, before := range contextRunes {
			table = append(table, byte(syntax.EmptyOpContext(before, after)))
		}
	}
	return table
}

func contextOf(c wasm.Expr) wasm.Expr { return head(headContexts).Add(c).Load8(0) }

func largestState() wasm.Expr { return head(headThreads).Mul(staySize).Add(stateThreads) }

// reserveCache sets room aside for the cache of an input of n bytes. It is left
// full, so that only a call that scans something pays for clearing it.
func reserveCache(f *wasm.Func, n wasm.Var) {
	slots := f.Let(n.Div(inputPerMove).Or(minMoves - 1))
	f.Set(slots, least(slots, maxMoves-1))
	f.SetGlobal(movesMask, wasm.Int(-1).Shr(slots.LeadingZeros()))
	f.SetGlobal(moves, f.Call(reserve, movesMask.Get().Add(1).Mul(moveSize)))
	largest := f.Let(largestState())
	room := f.Let(least(n, maxStates/statesPerInput).Mul(statesPerInput).Add(largest.Mul(2)))
	f.SetGlobal(forks, f.Call(reserve, room.Add(largest)))
	f.SetGlobal(statesFull, forks.Get().Add(room))
	f.SetGlobal(statesEnd, 0)
}

func clearCache(f *wasm.Func) {
	f.For(moves, forks, moveSize, func(move wasm.Var) { f.Store32(move, moveFrom, 0) })
	f.SetGlobal(movesLeft, movesMask.Get().Shr(1))
	f.SetGlobal(statesEnd, forks.Get().Add(largestState()))
}

// findMove returns the slot that has a move, or else the free one where it belongs.
func findMove(f *wasm.Func, from, input wasm.Value) wasm.Var {
	slot := f.Let(wasm.Int(from).Mul(0x2c1b3c6d).Add(wasm.Int(input).Mul(0x297a2d39)).Shr(13))
	move := f.Let(0)
	f.Loop(func() {
		f.Set(move, moves.Get().Add(slot.And(movesMask).Mul(moveSize)))
		f.BreakIf(move.Load32(moveFrom).Eq(from).And(move.Load32(moveInput).Eq(input)))
		f.BreakIf(move.Load32(moveFrom).IsZero())
		f.Inc(slot, 1)
	})
	return move
}

func moveSlot(f *wasm.Func, from, input wasm.Var) { f.Return(findMove(f, from, input)) }

func addMove(f *wasm.Func, from, input, to wasm.Var) {
	move := f.Let(f.Call(moveSlot, from, input))
	f.Store32(move, moveFrom, from)
	f.Store32(move, moveInput, input)
	f.Store32(move, moveTo, to)
	f.SetGlobal(movesLeft, movesLeft.Get().Sub(1))
}

// scan runs the automaton of a bank over the n bytes at p, and marks the tests
// whose patterns match.
func scan(f *wasm.Func, bank, p, n, unknown wasm.Var) {
	f.If(statesEnd.Get().IsZero(), func() { f.Do(clearCache) })
	idle, end := f.Let(operand(bank, bankAutomaton)), f.Let(p.Add(n))
	state, before, stamp := f.Let(idle), f.Let(0), f.Let(round.Get().Shl(1).Or(unknown.Ne(0)))
	f.Loop(func() {
		f.If(wasm.All(state.Eq(idle), before), func() {
			openers := f.Let(idle.Load32(automatonOpeners))
			f.Loop(func() {
				c := f.Let(p.Load8(0))
				f.BreakIf(p.Ge(end).Or(c.Shr(7)).Or(hasBit(openers.Expr, c.Expr)))
				f.Inc(p, 1)
			})
			f.Set(before, contextOf(p.Sub(1).Load8(0)))
		})
		r, ahead := f.Let(endOfText), f.Let(0)
		f.If(p.Lt(end), func() {
			f.Set(ahead, contextOf(p.Load8(0)))
			f.Set(r, readRune(f, p))
		})
		input := f.Let(r.Shl(contextBits).Or(before))
		move := findMove(f, state, input)
		f.IfElse(move.Load32(moveFrom),
			func() { f.Set(state, move.Load32(moveTo)) },
			func() { f.Set(state, f.Call(learnMove, idle, state, input, ahead)) })
		f.If(wasm.All(state.Load32(stateAccepts), state.Load32(stateReported).Ne(stamp)), func() {
			f.Store32(state, stateReported, stamp)
			eachStay(f, state, func(label, count wasm.Expr) {
				f.If(count.Eq(accepted), func() { f.Do(markLabel, bank, label, unknown) })
			})
		})
		f.Set(before, ahead)
		f.BreakIf(ahead.IsZero())
	})
}

func eachStay(f *wasm.Func, state wasm.Var, body func(node, count wasm.Expr)) {
	first := state.Add(stateThreads)
	f.For(first, first.Add(state.Load32(stateSize)), staySize, func(stay wasm.Var) {
		body(stay.Load32(stayNode), stay.Load32(stayCount))
	})
}

// learnMove returns the state that an input leads to, and adds both to the cache.
func learnMove(f *wasm.Func, idle, from, input, ahead wasm.Var) {
	f.If(movesLeft.Get().Lt(2).Or(statesEnd.Get().Gt(statesFull)), func() {
		f.Do(clearCache)
		f.If(from.Ne(idle), func() {
			size := f.Let(from.Load32(stateSize).Add(stateThreads))
			f.Copy(statesEnd, from, size)
			f.Set(from, statesEnd)
			f.SetGlobal(statesEnd, from.Add(size))
		})
	})
	to := f.Let(statesEnd)
	f.Store64(to, stateReported, 0)
	f.SetGlobal(statesEnd, to.Add(stateThreads))
	assertions := head(headContexts).Add(ahead.Shl(contextBits).Or(input.And(1<<contextBits - 1))).Load8(256)
	f.Do(step, idle, from, input.Shr(contextBits), assertions)
	f.Store32(to, stateSize, statesEnd.Get().Sub(to).Sub(stateThreads))

	same := f.Let(idle)
	f.If(to.Load32(stateSize), func() { f.Set(same, f.Call(internState, idle, to)) })
	f.If(same.Ne(to), func() { f.SetGlobal(statesEnd, to) })
	f.Do(addMove, from, input, same)
	f.Return(same)
}

// internState completes a state of an automaton, and returns the first that has
// the same threads.
func internState(f *wasm.Func, idle, state wasm.Var) {
	hash := f.Let(idle)
	eachStay(f, state, func(node, count wasm.Expr) {
		f.If(count.Eq(accepted), func() { f.Store32(state, stateAccepts, 1) })
		f.Set(hash, hash.Xor(hash.Shr(15)).Add(node).Mul(0x2c1b3c6d).Add(count))
	})
	f.Set(hash, hash.Or(1))
	move := f.Let(f.Call(moveSlot, hash, byThreads))
	f.ReturnIf(wasm.All(move.Load32(moveFrom),
		f.Call(equal, move.Load32(moveTo).Add(stateSize), state.Add(stateSize), state.Load32(stateSize).Add(cell)),
	), move.Load32(moveTo))
	f.Do(addMove, hash, byThreads, state)
	f.Return(state)
}

// step adds the threads that come of those of a state, and of a new one at the
// root, by reading r. With them go the labels of what matched before r.
func step(f *wasm.Func, idle, from, r, assertions wasm.Var) {
	f.SetGlobal(forksEnd, forks)
	eachStay(f, from, func(node, count wasm.Expr) {
		f.If(count.Ne(accepted), func() { f.Do(arrive, node, count, r) })
	})
	f.Do(arrive, idle.Add(automatonRoot), 0, r)

	stay := f.Let(forks)
	f.While(stay.Lt(forksEnd), func() {
		eachArc(f, stay.Load32(stayNode).Add(forkSkips), func(test, to wasm.Expr) {
			f.If(test.And(assertions).Eq(test), func() { f.Do(arrive, to, 0, r) })
			f.If(test.Eq(arcAccepts), func() {
				addStay(f, statesEnd, to, accepted)
			})
		})
		f.Inc(stay, staySize)
	})
	f.For(forks, forksEnd, staySize, func(stay wasm.Var) {
		fork, count := f.Let(stay.Load32(stayNode)), stay.Load32(stayCount)
		limit := f.Let(fork.Load32(forkLimit).And(automaton.Forever))
		f.If(count.Lt(limit), func() {
			f.If(inClass(f, fork.Load32(forkLoop), r), func() { addStay(f, statesEnd, fork, count.Add(limit.Ne(automaton.Forever))) })
		})
		eachArc(f, f.Let(fork.Add(r.And(fork.Load8(forkMask)).Mul(cell)).Add(forkBuckets)).Expr, func(class, to wasm.Expr) {
			f.If(inClass(f, class, r), func() { addStay(f, statesEnd, to, 0) })
		})
	})
}

// arrive lets a thread at a link read r, and lists one at a fork. Of two threads
// at one fork, it keeps the one that may stay longer.
func arrive(f *wasm.Func, node, count, r wasm.Var) {
	link := f.Let(node.Load32(0))
	f.If(link.And(uint64(linkBit)), func() {
		arg := f.Let(link.And(linkAccepts - 1))
		f.If(link.And(linkAccepts), func() {
			addStay(f, statesEnd, arg, accepted)
			f.Return(0)
		})
		f.If(inClass(f, arg.Expr, r), func() {
			addStay(f, statesEnd, wasm.Select(link.And(linkJumps), node.Load32(cell), node.Add(cell)), 0)
		})
		f.Return(0)
	})
	stay := findMarked(f, node, forkMark, forks, forksEnd)
	f.If(stay.Eq(forksEnd), func() { addStay(f, forksEnd, node, count) })
	f.Store32(stay, stayCount, least(count, stay.Load32(stayCount)))
}

func addStay(f *wasm.Func, end wasm.Global, node, count wasm.Value) {
	f.Store32(end, stayNode, node)
	f.Store32(end, stayCount, count)
	f.SetGlobal(end, end.Get().Add(staySize))
}
