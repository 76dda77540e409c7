package headstart

import (
	"syscall"
	"unsafe"
)

const hugePage = 2 << 20

// useHugePage has the next 2 MiB of heap come from one page fault instead of
// five hundred, and the 2 MiB after those if they are mapped by now.
//
// The heap grows upwards, and memory that is never touched costs nothing. So it
// allocates its way into the next huge page, and tells the kernel to make it
// one. Should the allocator work otherwise, or the kernel decline, that is
// advice wasted and nothing more.
func useHugePage() {
	first := skip()
	for range 1 + hugePage/stride {
		if page := skip(); page > first {
			_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, page, 2*hugePage, syscall.MADV_HUGEPAGE)
			return
		}
	}
}

// stride is too large for the stack, yet small enough to use up the pages that
// the allocator has set aside for this thread.
const stride = 72 << 10

// skip passes over some heap, and returns the huge page in which that ends.
func skip() uintptr {
	block := make([]byte, stride)
	return uintptr(unsafe.Pointer(&block[stride-1])) &^ (hugePage - 1)
}
