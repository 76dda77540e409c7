package term

import (
	"strconv"
	"unicode/utf8"
)

// Shorten leaves out the middle of a text that is well over size bytes long.
func Shorten(s string, size int) string {
	if len(s) <= size+size/4 {
		return s
	}
	head, tail := size/2, len(s)-size/2
	for head > 0 && !utf8.RuneStart(s[head]) {
		head--
	}
	for tail < len(s) && !utf8.RuneStart(s[tail]) {
		tail++
	}
	return s[:head] + " …" + strconv.Itoa(tail-head) + " bytes… " + s[tail:]
}
