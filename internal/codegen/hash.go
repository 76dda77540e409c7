package codegen

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// A key is a seed and then words, each mixed into the hash in turn.
const (
	seedWords = iota << 8 // the first words of a command
	seedHost
	seedTool
)

// doubtful is flipped in the hash of a command's first words, to lead to the
// restrictions in which an unknown word after them may stand.
const doubtful = 0x5801e996

// nonzero is a bit that every hash has, so that 0 can stand for none.
const nonzero = 1 << (targetBits - 1)

const multiplier = uint64(0x9e3779b97f4a7c15)

// digest and mix are together the twin of mixWord.
func digest(word string) uint64 {
	h := uint64(len(word)) << 56
	for i := 0; i == 0 || i < len(word); i += 8 {
		h = (h ^ h>>32 ^ chunk(word[i:])) * multiplier
	}
	return h
}

// mix returns hash with the digest of a word mixed in.
func mix(hash uint32, digest uint64) uint32 {
	return uint32((digest^digest>>32^uint64(hash))*multiplier>>32) | nonzero
}

func mixWord(f *wasm.Func, hash, at wasm.Var) {
	word := node{at}
	p, left := f.Let(word.text()), f.Let(word.len())
	h := f.Let(left.Extend().Shl(56))
	add := func(bytes wasm.Value) { f.Set(h, h.Xor(h.Shr(32)).Xor(bytes).Mul(multiplier)) }
	f.While(left.Gt(8), func() {
		add(p.Load64(0))
		f.Inc(p, 8)
		f.Inc(left, -8)
	})
	unused := wasm.Int(8).Sub(left).Mul(8).Extend()
	add(wasm.Select(left, p.Load64(0).Shl(unused).Shr(unused), 0))
	add(hash.Extend())
	f.Return(h.Shr(32).Wrap().Or(nonzero))
}
