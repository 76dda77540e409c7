package codegen

import (
	"encoding/binary"
	"math/bits"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// keys has the keys of a reading, in the order of its lists, and then the others
// of a query. None is longer than eight bytes, so each is one integer.
var keys = [...]string{
	"argv", "words", "lead", "dir", "reads", "lists", "writes", "deletes",
	"flags", "synonyms", "program", "stdin", "piped", "hosts",
	"tool", "home", "readings", "action", "rule",
}

const keySlotBits = 5

// keySlots returns a factor that hashes each key to a slot of its own, and the
// place in keys for each slot.
func keySlots() (factor uint64, places []byte) {
	places = make([]byte, 1<<keySlotBits)
	for factor = multiplier; ; factor *= multiplier {
		var taken uint32
		for i, key := range keys {
			slot := chunk(key) * factor >> (64 - keySlotBits)
			places[slot], taken = byte(i), taken|1<<slot
		}
		if bits.OnesCount32(taken) == len(keys) {
			return factor, places
		}
	}
}

// placeOfKey returns the place of a key in keys, or len(keys) if it has none.
func placeOfKey(f *wasm.Func, key node) wasm.Var {
	var chunks []byte
	for _, key := range keys {
		chunks = binary.LittleEndian.AppendUint64(chunks, chunk(key))
	}
	factor, places := keySlots()
	unused := f.Let(wasm.Int(8).Sub(key.len()).Mul(8).Extend())
	name := f.Let(key.text().Load64(0).Shl(unused).Shr(unused))
	place := f.Let(nth(f, string(places), name.Mul(factor).Shr(64-keySlotBits).Wrap()))
	f.Set(place, wasm.Select(place.Mul(8).Load64(f.Text(string(chunks))).Eq(name).And(unused.Lt(64)), place, len(keys)))
	return place
}
