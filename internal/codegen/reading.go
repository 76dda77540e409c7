package codegen

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// The record of a reading has a list of nodes for each of its keys: the address
// of the first, and of the end. A single value is a list of one.
const (
	listArgv = listSize * iota
	listWords
	listLead
	listDir // the lists of files, from here
	listReads
	listLists
	listWrites
	listDeletes // to here
	listFlags
	listSynonyms
	listProgram
	listStdin
	listPiped
	listHosts
	listTool     // the action's, which is not a key of the reading
	readingLists // no list: a bit for each that is there
	readingSize

	listSize  = 2 * cell
	allFiles  = 1<<(listDeletes/listSize+1) - 1<<(listDir/listSize)
	flagLists = 1<<(listFlags/listSize) | 1<<(listSynonyms/listSize)
)

// listBit returns the bit that stands for a list among several.
func listBit(which int) int { return 1 << (which / listSize) }

// bitOfList is listBit at run time.
func bitOfList(which wasm.Var) wasm.Expr { return wasm.Int(1).Shl(which.Div(listSize)) }

// A list is the address of a list of a reading.
type list struct{ wasm.Expr }

func listOf(reading wasm.Var, which wasm.Value) list { return list{reading.Add(which)} }

func (l list) first() wasm.Expr { return l.Load32(0) }
func (l list) end() wasm.Expr   { return l.Load32(cell) }
func (l list) count() wasm.Expr { return l.end().Sub(l.first()).Div(nodeSize) }
func (l list) empty() wasm.Expr { return l.first().Eq(l.end()) }

// at returns word i, which must be there.
func (l list) at(f *wasm.Func, i wasm.Value) node {
	return node{f.Let(l.first().Add(wasm.Int(i).Mul(nodeSize)))}
}

// each runs body for each word but the first skip.
func (l list) each(f *wasm.Func, skip wasm.Value, body func(word node)) {
	f.For(l.first().Add(wasm.Int(skip).Mul(nodeSize)), l.end(), nodeSize, func(at wasm.Var) { body(node{at}) })
}

// eachFlag runs body for each of a reading's flags and their synonyms.
func eachFlag(f *wasm.Func, reading wasm.Var, body func(flag node)) {
	eachWord(f, reading, flagLists, func(_ wasm.Var, flag node) { body(flag) })
}

// eachList runs body for each of some lists that a reading has.
func eachList(f *wasm.Func, reading wasm.Var, lists wasm.Value, body func(which wasm.Var)) {
	left := f.Let(reading.Load32(readingLists).And(lists))
	f.While(left, func() {
		which := f.Let(left.TrailingZeros().Mul(listSize))
		f.Set(left, left.And(left.Sub(1)))
		body(which)
	})
}

// eachWord runs body for each word in some lists of a reading, with its list.
func eachWord(f *wasm.Func, reading wasm.Var, lists wasm.Value, body func(which wasm.Var, word node)) {
	eachList(f, reading, lists, func(which wasm.Var) {
		listOf(reading, which).each(f, 0, func(word node) { body(which, word) })
	})
}

// bind makes the list at the given address hold a value, or its elements.
func bind(f *wasm.Func, at wasm.Value, value node) {
	f.Store32(at, 0, value.Add(value.kind().Eq(kindArray).Mul(nodeSize)))
	f.Store32(at, cell, value.end())
}

// newReading adds the record of a reading with nothing in it.
func newReading(f *wasm.Func) wasm.Var {
	reading := take(f, readingSize)
	for at := 0; at < readingSize; at += listSize {
		f.Store64(reading, at, 0)
	}
	return reading
}

// addReading adds the record of the reading in an object.
func addReading(f *wasm.Func, object, tool wasm.Var) {
	reading, lists := newReading(f), f.Let(0)
	f.If(tool, func() {
		bind(f, reading.Add(listTool), node{tool})
		f.Set(lists, listBit(listTool))
	})
	eachMember(f, node{object}, func(key, value node) {
		place := placeOfKey(f, key)
		f.If(place.Lt(listTool/listSize), func() {
			bind(f, f.Let(reading.Add(place.Mul(listSize))), value)
			f.Set(lists, lists.Or(wasm.Int(1).Shl(place)))
		})
	})
	f.Store32(reading, readingLists, lists)
}

// number returns the value of a node that is a whole number, or 0 for no node.
func number(f *wasm.Func, at wasm.Var) {
	f.ReturnIf(at.IsZero(), 0)
	digits, n := node{at}, f.Let(0)
	f.For(digits.text(), digits.text().Add(digits.len()), 1, func(p wasm.Var) {
		f.Set(n, n.Mul(10).Add(p.Load8(0).Sub('0')))
	})
	f.Return(n)
}
