package prompt

import (
	"os"

	"golang.org/x/sys/unix"
)

// discardInput drops what has been typed and not read.
func discardInput(tty *os.File) error {
	return unix.IoctlSetInt(int(tty.Fd()), unix.TCFLSH, unix.TCIFLUSH)
}
