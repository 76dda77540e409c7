//go:build !unix && !windows

package disk

import "os"

// tryLock always succeeds, since there are no other processes.
func tryLock(*os.File) (got, busy bool) { return true, false }

func unlock(*os.File) {}
