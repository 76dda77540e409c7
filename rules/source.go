package rules

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
)

// A Source is one rules file.
type Source struct {
	// Name is the file's slash-separated path within Root. Rules carry it as
	// their position, so a bundle does not depend on where it was built.
	Name string
	Text []byte

	// Root holds the files that load() and hook(module = ...) may read. If it
	// is nil, load() reaches only the built-in packs.
	Root fs.FS

	// Dir says where Root is. Messages put it before Name, and sources with the
	// same Dir share the helper files that they load.
	Dir string

	builtin bool
}

// A File is a helper file or a hook module that was read from a source's Root.
type File struct {
	Dir, Name string
	Digest    [sha256.Size]byte
}

// A Pos is a place in a source. Lines and columns count from 1, and columns
// count code points. Either is 0 if it is not known.
type Pos struct {
	File      string
	Line, Col int
}

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Col == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col)
}

// An Error is a problem at a place in a source.
type Error struct {
	Pos  Pos
	Msg  string
	Hint string // what to do about it, if we know
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Pos.String() + ": " + e.Msg
	}
	return e.Pos.String() + ": " + e.Msg + "\n  hint: " + e.Hint
}

// A Finding is something that loads, but is unlikely to be what was meant.
type Finding struct {
	Pos   Pos
	Check string // "never-decides", "duplicate", "open-allow" or "unknown-id"
	Msg   string
}

func (f Finding) String() string { return f.Pos.String() + ": " + f.Msg + " (" + f.Check + ")" }
