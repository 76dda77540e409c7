// Package headstart makes the initialization of other packages cheaper, which is
// a fifth of a short process. It changes nothing but speed.
//
// Go initializes a package as soon as its imports allow, so this one must import
// nothing that depends on package os.
package headstart

import "hash/crc32"

func init() {
	go crc32.MakeTable(crc32.Castagnoli) // made once; wazero's initialization would wait for it
	useHugePage()
	growStack(0)
}

// growStack makes the stack large while it is nearly empty. Otherwise it doubles
// again and again, and each time the runtime looks up every frame on it.
//
//go:noinline
func growStack(i int) byte {
	var frame [40 << 10]byte
	return frame[i]
}
