package runtime

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// A snapshot is the whole state of a hook that has just started. Tables are not
// part of it, since no instruction that changes them is admitted.
type snapshot struct {
	memory    []byte
	registers []uint64
	world     world
}

func (in *instance) takeSnapshot() (err error) {
	s := &snapshot{
		memory:    make([]byte, in.Size()),
		registers: make([]uint64, in.image.registers),
		world:     in.system.world,
	}
	in.Read(s.memory, 0)
	for i := range s.registers {
		if s.registers[i], err = in.Call(wasm.EntryGet, uint64(i), 0); err != nil {
			return err
		}
	}
	in.snapshot, in.maxSize = s, len(s.memory)
	return nil
}

// adopt makes a new instance ready to be restored from s.
func (in *instance) adopt(s *snapshot) error {
	in.snapshot, in.maxSize, in.dirty = s, len(s.memory), true
	_, err := in.Call(wasm.EntryGrow, uint64((len(s.memory)-in.Size())/wasm.PageSize), 0)
	return err
}

// restore undoes the last call, and expects another.
func (in *instance) restore() error {
	s := in.snapshot
	in.system = system{world: s.world, stderr: in.system.stderr[:0]}
	if !in.dirty {
		in.dirty = true
		return nil
	}
	in.Write(0, s.memory)
	for i, value := range s.registers {
		if _, err := in.Call(wasm.EntrySet, uint64(i), value); err != nil {
			return err
		}
	}
	return nil
}
