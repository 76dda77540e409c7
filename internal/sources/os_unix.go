//go:build unix

package sources

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// noWait opens a named pipe without waiting for its other end.
const noWait = syscall.O_NONBLOCK

// mapped maps f for the rest of the process's life, or returns nil.
func (f *file) mapped() []byte {
	data, _ := syscall.Mmap(int(f.Fd()), 0, int(f.info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	return data
}

// private reports whether no other user but root can have written the file.
func private(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && (stat.Uid == 0 || int(stat.Uid) == os.Geteuid()) && info.Mode()&0o022 == 0
}

// processorTime returns how much this process has used.
func processorTime(time.Time) time.Duration {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // it cannot fail
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// addressLimit returns how many bytes of addresses this process may have, or 0.
func addressLimit() int64 {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_AS, &limit)
	return max(int64(limit.Cur), 0)
}
