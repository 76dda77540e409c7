package oneshot

import (
	"syscall"
	"unsafe"
)

// useHugePage has the next 2 MiB of heap come from one page fault instead of
// five hundred, which saves a tenth of a check's time.
//
// The heap grows upwards, and memory that is never touched costs nothing. So it
// allocates its way to just past a huge page's boundary, and tells the kernel
// that what follows is worth one. Should the allocator work otherwise, or the
// kernel decline, that is advice wasted and nothing more.
func useHugePage() {
	const (
		hugePage = 2 << 20
		large    = 512 << 10 // comes from the top of the heap, not from a cache
	)
	probe := make([]byte, large)
	top := uintptr(unsafe.Pointer(&probe[0])) + large
	boundary := (top + large/4 + hugePage - 1) &^ (hugePage - 1)
	filler := make([]byte, boundary-top+1)
	if end := uintptr(unsafe.Pointer(&filler[len(filler)-1])); end == boundary {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, end, hugePage, syscall.MADV_HUGEPAGE)
	}
}
