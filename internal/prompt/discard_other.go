//go:build !linux

package prompt

import "os"

// discardInput has nothing to do: only Linux has a sandbox, and so a retry.
func discardInput(*os.File) error { return nil }
