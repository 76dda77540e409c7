package codegen

import (
	"encoding/binary"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// An addr is an address in a module's memory.
type addr = int

// cell is the size of a field of a record.
const cell = 4

// The header, by the address of each field.
const (
	headHeap        = 8 + cell*iota // where the data ends
	headStandIn                     // a rule that is not listed
	headFirstRule                   // the others follow it,
	headEndRule                     // up to here
	headExtended                    // there are rules that Codex does not have
	headSlots                       // the index
	headMask                        // its number of slots, less one
	headDepth                       // the most words in one of its keys
	headStems                       // see stemBits
	headTools                       // some key is that of a tool
	headAlways                      // lists of rules: for every reading,
	headAnyHost                     // for one with a host,
	headUnknownHost                 // for one with an unknown host,
	headUnknownFile                 // and for one with an unknown file
	headFileLists                   // in one of these lists
	headRoot                        // the tries of paths, or 0 if there is no path:
	headHome                        // below the home directory,
	headWorkspace                   // and below the workspace
	headPathNodes                   // how much scratch is needed: for walking tries,
	headPathSets                    // for the sets of paths that were met,
	headThreads                     // for running an automaton,
	headMemos                       // and for what conditions remember
	headContexts                    // see contextTable
	headTexts                       // from here on, the constants of the code

	headSize = headTexts + 1024
)

// head returns a field of the header.
func head(field int) wasm.Expr { return wasm.Int(0).Load32(field) }

// An image is the data of a module while it is being written.
type image struct {
	data     []byte
	interned interned
	traits   abi.Traits
	err      error // the first failure

	uses uses
	rule *ruleset.Rule // that is being compiled

	conditions map[polarized]addr // of that rule
	pipes      map[[2]int]addr
	tests      map[textKey]*textTest
	banks      map[subject]*bank
	bankOrder  []*bank
	automata   map[string]addr
	edges      int // of all automata
	paths      pathTries
	index      index
}

func newImage() *image {
	return &image{
		data:       make([]byte, headSize, 1<<12),
		conditions: map[polarized]addr{},
		tests:      map[textKey]*textTest{},
		banks:      map[subject]*bank{},
		pipes:      map[[2]int]addr{},
		automata:   map[string]addr{},
		paths:      pathTries{byGlobs: map[string]*pathSet{}},
		index:      index{screened: map[screenedKey][]addr{}},
	}
}

// write appends bytes, and returns their address.
func (m *image) write(b []byte) addr {
	if len(m.data)+len(b) > cap(m.data)/8*7 {
		// append would grow it by small steps, and to double it may go far past the limit.
		size := len(m.data) + len(b)
		m.data = append(make([]byte, 0, max(min(2*size, abi.MaxBundleBytes/4*5), size/4*5)), m.data...)
	}
	m.data = append(m.data, b...)
	return len(m.data) - len(b)
}

// record interns a run of cells.
func (m *image) record(cells ...int) addr {
	return m.intern(appendCells(make([]byte, 0, 64), cells...))
}

func appendCells(b []byte, cells ...int) []byte {
	for _, c := range cells {
		b = binary.LittleEndian.AppendUint32(b, uint32(c))
	}
	return b
}

func (m *image) put(at addr, value int) { binary.LittleEndian.PutUint32(m.data[at:], uint32(value)) }

func (m *image) get(at addr) int { return int(binary.LittleEndian.Uint32(m.data[at:])) }

func (m *image) setBits(at addr, bits int) { m.put(at, m.get(at)|bits) }

func (m *image) align() { m.write(make([]byte, -len(m.data)&7)) }

func appendVarint(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

// readVarint returns the varint at p, and moves p past it.
func readVarint(f *wasm.Func, p wasm.Var) wasm.Var {
	n := f.Let(f.Call(varint, p))
	f.Set(p, after)
	return n
}

func varint(f *wasm.Func, p wasm.Var) {
	f.SetGlobal(after, p.Add(1))
	f.ReturnIf(p.Load8(0).Lt(0x80), p.Load8(0))
	n, shift := f.Let(p.Load8(0).And(0x7f)), f.Let(0)
	f.While(p.Load8(0).Ge(0x80), func() {
		f.Inc(p, 1)
		f.Inc(shift, 7)
		f.Set(n, n.Or(p.Load8(0).And(0x7f).Shl(shift)))
	})
	f.SetGlobal(after, p.Add(1))
	f.Return(n)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
