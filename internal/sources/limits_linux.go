package sources

import "syscall"

// limitData has the kernel refuse one huge allocation, of which watch would
// learn too late. It is not RLIMIT_AS, since Starlark reserves 4 GB of addresses
// that it never uses. The function that it returns lifts the limit again.
func limitData(size int64) (lift func()) {
	var old syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &old) != nil {
		return func() {}
	}
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: min(uint64(size), old.Cur), Max: old.Max})
	return func() { _ = syscall.Setrlimit(syscall.RLIMIT_DATA, &old) }
}
