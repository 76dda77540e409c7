package codegen

import (
	"bytes"
	"hash/maphash"
)

// interned is a hash table of runs of an image's data. A map would copy each run,
// and give the collector millions of pointers to follow.
type interned struct {
	slots []run
	used  int
}

type run struct{ hash, at, size uint32 }

var internSeed = maphash.MakeSeed()

// intern is like write, for bytes that never change and so can be shared.
func (m *image) intern(b []byte) addr {
	t, hash := &m.interned, uint32(maphash.Bytes(internSeed, b))
	if t.used >= len(t.slots)/2 {
		t.grow()
	}
	r := t.find(hash, func(r run) bool { return r.hash == hash && bytes.Equal(m.data[r.at:][:r.size], b) })
	if r.at == 0 {
		*r = run{hash, uint32(m.write(b)), uint32(len(b))}
		t.used++
	}
	return int(r.at)
}

// find returns the slot with a wanted run, or else the free one where it belongs.
func (t *interned) find(hash uint32, wanted func(run) bool) *run {
	for i := int(hash >> 1); ; i++ {
		if r := &t.slots[i&(len(t.slots)-1)]; r.at == 0 || wanted(*r) {
			return r
		}
	}
}

func (t *interned) grow() {
	old := t.slots
	t.slots = make([]run, max(64, 2*len(old)))
	for _, r := range old {
		if r.at != 0 {
			*t.find(r.hash, func(run) bool { return false }) = r
		}
	}
}
