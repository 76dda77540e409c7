package workspace

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// nameOnDisk asks the kernel for the path of an open file.
func nameOnDisk(path string) string {
	// To open anything else, such as a device, may have an effect.
	if info, err := os.Stat(path); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return path
	}
	f, err := os.OpenFile(path, unix.O_EVTONLY, 0)
	if err != nil {
		return path
	}
	defer f.Close()
	var name [unix.PathMax]byte
	_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, f.Fd(), unix.F_GETPATH, uintptr(unsafe.Pointer(&name))) // on failure it stays empty
	return unix.ByteSliceToString(name[:])
}
