//go:build unix

package config

import (
	"os"
	"syscall"
)

// UserWritable reports whether anyone but root can write to the file at path.
func UserWritable(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && (stat.Uid != 0 || info.Mode()&0o002 != 0 || stat.Gid != 0 && info.Mode()&0o020 != 0)
}
