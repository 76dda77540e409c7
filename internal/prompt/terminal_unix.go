//go:build unix

package prompt

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

func openTerminal() (in, out *os.File, err error) {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	return tty, tty, err
}

// session names the terminal's session by its leader. Process ids come round
// again, so where the system tells, it adds when and in which boot that began.
func session() string {
	const startTime = 19 // the field of stat, counted from after the program's name
	leader, _ := unix.Getsid(0)
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", leader))
	var began string
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > startTime {
		began = fields[startTime]
	}
	return fmt.Sprintf("%d %s %s", leader, began, boot)
}
