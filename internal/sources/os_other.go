//go:build !unix

package sources

import (
	"io/fs"
	"time"
)

const noWait = 0

func (*file) mapped() []byte { return nil }

// private leaves it to the access list of the user's profile directory.
func private(fs.FileInfo) bool { return true }

// processorTime makes do with the clock.
func processorTime(start time.Time) time.Duration { return time.Since(start) }

func addressLimit() int64 { return 0 }
