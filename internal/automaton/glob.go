package automaton

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Glob returns an expression that matches the texts that a glob does. A glob has
// *, ?, [a-z], [!a-z] and backslash escapes.
func Glob(glob string) string {
	expr := []byte("(?s)")
	if !strings.HasPrefix(glob, "*") {
		expr = append(expr, '^')
	}
	for glob != "" {
		var element string
		if element, glob = cutElement(glob); element == ".*" && glob == "" {
			return string(expr)
		}
		expr = append(expr, element...)
	}
	return string(expr) + "$"
}

// cutElement returns the expression for the start of a glob, and the rest.
func cutElement(glob string) (expr, rest string) {
	switch glob[0] {
	case '*':
		return ".*", strings.TrimLeft(glob, "*")
	case '?':
		return ".", glob[1:]
	case '[':
		if expr, rest, closed := cutClass(glob[1:]); closed {
			return expr, rest
		}
	}
	r, rest := cutLiteral(glob)
	return regexp.QuoteMeta(string(r)), rest
}

// cutClass is cutElement for what follows an opening bracket.
func cutClass(glob string) (expr, rest string, closed bool) {
	expr = `[\x{d800}` // no text has a surrogate, and no class may be empty
	if strings.HasPrefix(glob, "!") || strings.HasPrefix(glob, "^") {
		expr, glob = `[^\x{d800}`, glob[1:]
	}
	for rest = glob; rest != ""; {
		if rest[0] == ']' && len(rest) < len(glob) {
			return expr + "]", rest[1:], true
		}
		var low, high rune
		low, rest = cutLiteral(rest)
		if high = low; len(rest) > 1 && rest[0] == '-' && rest[1] != ']' {
			high, rest = cutLiteral(rest[1:])
		}
		if low <= high {
			expr += fmt.Sprintf(`\x{%x}-\x{%x}`, low, high)
		}
	}
	return "", "", false
}

func cutLiteral(glob string) (r rune, rest string) {
	if len(glob) > 1 && glob[0] == '\\' {
		glob = glob[1:]
	}
	r, size := utf8.DecodeRuneInString(glob)
	return r, glob[size:]
}
