package guest

import "unsafe"

// The buffers of the current call, kept from the garbage collector.
var input, output []byte

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

//go:wasmexport wasmapprove_abi_1
func version() {}

//go:wasmexport alloc
func alloc(size uint32) uint32 {
	input = make([]byte, size)
	return uint32(address(input))
}

//go:wasmexport evaluate
func evaluate(_, size uint32) uint64 {
	output = answer(unsafe.String(unsafe.SliceData(input), size))
	return uint64(address(output))<<32 | uint64(len(output))
}
