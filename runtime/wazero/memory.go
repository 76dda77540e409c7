package wazero

import "github.com/tetratelabs/wazero/experimental"

// A memory is the linear memory of one instance, and its allocator.
//
// It grows in a few large steps. wazero's own many small ones would leave five
// times the final size as garbage, where room that is never touched costs nothing.
type memory struct {
	bytes []byte
	limit uint64
}

func (m *memory) Allocate(_, limit uint64) experimental.LinearMemory {
	m.limit = limit
	return m
}

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.bytes)) {
		room := 4 * size
		switch {
		case m.bytes == nil: // most instances never grow
			room = size
		case room > m.limit/2:
			room = m.limit
		}
		m.bytes = append(make([]byte, 0, room), m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (m *memory) Free() { m.bytes = nil }

func (m *memory) Size() int                    { return len(m.bytes) }
func (m *memory) Read(dst []byte, offset int)  { copy(dst, m.bytes[offset:]) }
func (m *memory) Write(offset int, src []byte) { copy(m.bytes[offset:], src) }
