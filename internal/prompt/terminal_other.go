//go:build !unix

package prompt

import (
	"os"
	"strconv"
)

func openTerminal() (in, out *os.File, err error) {
	if in, err = os.OpenFile("CONIN$", os.O_RDWR, 0); err != nil {
		return nil, nil, err
	}
	out, err = os.OpenFile("CONOUT$", os.O_RDWR, 0)
	return in, out, err
}

// session names the console's session by the shell that started this process.
func session() string { return strconv.Itoa(os.Getppid()) }
