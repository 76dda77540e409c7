package sources

import "syscall"

// limitData has the kernel refuse one huge allocation, of which watch would
// learn too late. It is not RLIMIT_AS, since Starlark reserves 4 GB of addresses
// that it never uses. The call fails only if the limit is lower already.
func limitData(size int64) {
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: uint64(size), Max: uint64(size)})
}
