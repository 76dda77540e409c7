//go:build unix

package sources

import (
	"io/fs"
	"os"
	"syscall"
)

// noWait opens a named pipe without waiting for its other end.
const noWait = syscall.O_NONBLOCK

// mapFile maps f for the rest of the process's life, or returns nil.
func mapFile(f *os.File, size int) []byte {
	data, _ := syscall.Mmap(int(f.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_PRIVATE)
	return data
}

// private reports whether no other user can have written the file.
func private(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode()&0o022 == 0
}
