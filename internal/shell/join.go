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
	var line []byte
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

// stylesOf returns the ways in which a byte can be written within a run.
func stylesOf(c byte) int {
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
	if strings.Contains(text, " ") && !strings.Contains(text, "'") && !strings.Contains(text, `\`) && !strings.Contains(text, "^") {
		return appendRun(dst, text, inSingleQuotes) // as most scripts are
	}
	for text != "" {
		styles, n := stylesOf(text[0]), 1
		if text[0] == '^' {
			styles = inSingleQuotes
		}
		for ; n < len(text); n++ {
			both := styles & stylesOf(text[n])
			if both == 0 {
				break
			}
			styles = both
		}
		dst, text = appendRun(dst, text[:n], styles), text[n:]
	}
	return dst
}

func appendRun(dst []byte, run string, styles int) []byte {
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
