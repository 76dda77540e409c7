package term

import (
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// EscapeJSON returns the same JSON with \u escapes for what [Escape] would not
// let through, and JSON itself does.
func EscapeJSON(data []byte) []byte {
	var out []byte
	done := 0
	for i := 0; i < len(data); {
		if data[i] < 0x7f {
			i++
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if s := string(data[i : i+size]); Escape(s) != s {
			out, done = append(out, data[done:i]...), i+size
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
		i += size
	}
	if out == nil {
		return data
	}
	return append(out, data[done:]...)
}
