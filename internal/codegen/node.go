package codegen

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// The input is parsed into a run of nodes on the heap, one for each value and
// each key, in the order of the text. Strings are unescaped where they stand.
// A word of the facts is one node, so a list of words is an array of nodes.
const (
	nodeKind = cell * iota
	nodeText // where a string or a scalar is
	nodeLen  // and its length
	nodeEnd  // the node after this one and all within it
	nodeSize
)

// The kinds of node.
const (
	kindString = iota
	kindGlob   // {"glob": text}
	kindOpen   // the glob of a path with an unknown stretch; see walk
	kindScalar // a number, true, false or null
	kindArray
	kindObject
)

// A node is the address of a node.
type node struct{ wasm.Var }

func (n node) kind() wasm.Expr { return n.Load32(nodeKind) }
func (n node) text() wasm.Expr { return n.Load32(nodeText) }
func (n node) len() wasm.Expr  { return n.Load32(nodeLen) }
func (n node) end() wasm.Expr  { return n.Load32(nodeEnd) }

// unknown is not zero for a word that is a glob.
func (n node) unknown() wasm.Expr { return n.kind() }

// is reports whether the text of n is the given constant.
func (n node) is(f *wasm.Func, text string) wasm.Expr {
	return wasm.All(n.len().Eq(len(text)), f.Call(equal, n.text(), f.Text(text), len(text)))
}

// eachElement runs body for each element of an array.
func eachElement(f *wasm.Func, array node, body func(element node)) {
	element := node{f.Let(array.Add(nodeSize))}
	f.While(element.Lt(array.end()), func() {
		body(element)
		f.Set(element.Var, element.end())
	})
}

// eachMember runs body for each member of an object.
func eachMember(f *wasm.Func, object node, body func(key, value node)) {
	key := node{f.Let(object.Add(nodeSize))}
	f.While(key.Lt(object.end()), func() {
		value := node{f.Let(key.Add(nodeSize))}
		body(key, value)
		f.Set(key.Var, value.end())
	})
}
