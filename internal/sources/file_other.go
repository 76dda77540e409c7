//go:build !unix

package sources

import (
	"io/fs"
	"os"
)

const noWait = 0

func mapFile(*os.File, int) []byte { return nil }

// private leaves it to the access list of the user's profile directory.
func private(fs.FileInfo) bool { return true }
