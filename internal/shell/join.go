package shell

import (
	"slices"
	"strings"
)

// Join returns argv as one line for a shell, quoted as Codex quotes it.
func Join(argv []string) string {
	if slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(arg, "\x00") }) {
		return strings.Join(argv, " ")
	}
	line := make([]byte, 0, 128) // on the stack
	for i, arg := range argv {
		if i > 0 {
			line = append(line, ' ')
		}
		line = appendQuoted(line, arg)
	}
	return string(line)
}

// The ways to write a run of bytes, as a set.
const (
	unquoted = 1 << iota
	inSingleQuotes
	inDoubleQuotes
)

// byteStyles has the ways in which each byte can be written within a run.
var byteStyles = func() (table [256]uint8) {
	for c := range table {
		table[c] = stylesOf(byte(c))
	}
	return table
}()

func stylesOf(c byte) uint8 {
	switch c {
	case '^':
		return 0
	case '\'', '\\':
		return inDoubleQuotes
	case '$', '`', '!':
		return inSingleQuotes
	case '+', '-', '.', '/', ':', '@', ']', '_':
	default:
		if !isLetter(c) && !isDigit(c) {
			return inSingleQuotes | inDoubleQuotes
		}
	}
	return unquoted | inSingleQuotes | inDoubleQuotes
}

// appendQuoted writes a word as the longest runs that one style can hold.
func appendQuoted(dst []byte, text string) []byte {
	if text == "" {
		return append(dst, "''"...)
	}
	for text != "" {
		styles, n := byteStyles[text[0]], 1
		if text[0] == '^' {
			styles = inSingleQuotes
		}
		for _, c := range []byte(text[1:]) {
			if styles&byteStyles[c] == 0 {
				break
			}
			styles &= byteStyles[c]
			n++
		}
		dst, text = appendRun(dst, text[:n], styles), text[n:]
	}
	return dst
}

func appendRun(dst []byte, run string, styles uint8) []byte {
	switch {
	case styles&unquoted != 0:
		return append(dst, run...)
	case styles&inSingleQuotes != 0:
		return append(append(append(dst, '\''), run...), '\'')
	}
	dst = append(dst, '"')
	for i := range len(run) {
		if run[i] == '"' || run[i] == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, run[i])
	}
	return append(dst, '"')
}
