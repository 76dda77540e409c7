// Package std holds the built-in packs, as rules files.
//
// The file NAME.rules is the pack "std:NAME", and "std" is every pack but dev.
// A file whose name starts with "_" declares no rule and is there for load.
package std

import "embed"

// FS has the packs and their helpers at its top.
//
//go:embed *.rules
var FS embed.FS
