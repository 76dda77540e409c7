package dialect

import (
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"
)

// A place is a position within one file.
type place struct{ line, col int32 }

func placeOf(p syntax.Position) place { return place{p.Line, p.Col} }

// A cursor finds the places of offsets in some text.
type cursor struct {
	src  string
	seen int   // the offset last asked for,
	at   place // and the answer
}

// place returns where off is. It is quick while offsets rise.
func (c *cursor) place(off int) place {
	if off < c.seen {
		c.seen, c.at = 0, place{1, 1}
	}
	between := c.src[c.seen:off]
	if i := strings.LastIndexByte(between, '\n'); i >= 0 {
		c.at = place{c.at.line + int32(strings.Count(between, "\n")), 1}
		between = between[i+1:]
	}
	c.seen = off
	c.at.col += int32(utf8.RuneCountInString(between))
	return c.at
}
