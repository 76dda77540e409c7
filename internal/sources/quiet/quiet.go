// Package quiet turns the standard logger off before go.starlark.net starts. Under
// "ulimit -v" that library logs a harmless line as it does, which would otherwise
// be in the error output of every command and hook.
//
// Packages start in the order of their paths, once their imports have, so this one
// must import nothing that the library does not.
package quiet

import (
	"io"
	"log"
)

func init() { log.SetOutput(io.Discard) }
