//go:build unix

package sources

import (
	"fmt"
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

// settling is longer than a tick of any clock that gives files fractions of a second.
const settling = 50 * time.Millisecond

// stamp returns what any later change to f would change, or nil if nothing is
// sure to. Unlike the time of modification, that of change cannot be set back.
func (f *file) stamp() []byte {
	var s unix.Stat_t
	if unix.Fstat(int(f.Fd()), &s) != nil || s.Ctim.Nsec == 0 || time.Since(time.Unix(s.Ctim.Unix())) < settling {
		return nil
	}
	return fmt.Append(nil, s.Dev, s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano())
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
