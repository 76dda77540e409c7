package workspace

import (
	"errors"

	"golang.org/x/sys/unix"
)

// isFreeOfLinks reports whether the kernel, in one call, vouches that there is no
// link in as much of a path as exists.
func isFreeOfLinks(path string) bool {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err == nil {
		_ = unix.Close(fd) // nothing was written
	}
	return err == nil || errors.Is(err, unix.ENOENT)
}
