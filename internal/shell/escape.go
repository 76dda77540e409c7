package shell

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// decodeEscapes decodes the backslash escapes of $'...', printf and echo -e as
// bash does. The text is exact if it has only escapes that all shells read alike.
func decodeEscapes(text string) (decoded string, exact bool) {
	const letters, meanings = `ntr\'"abefvE`, "\n\t\r\\'\"\a\b\x1b\f\v\x1b"
	var b []byte
	exact = true
	for {
		before, after, found := strings.Cut(text, `\`)
		if b = append(b, before...); !found {
			break
		}
		if after == "" {
			return string(b) + `\`, false
		}
		if i := strings.IndexByte(letters, after[0]); i >= 0 {
			b, text = append(b, meanings[i]), after[1:]
			continue
		}
		exact = false
		b, text = appendCode(b, after)
	}
	decoded, _, _ = strings.Cut(string(b), "\x00")
	return strings.ToValidUTF8(decoded, "\uFFFD"), exact
}

// appendCode decodes an escape that gives a character by its number, from the
// text after the backslash, and returns what is left of the text.
func appendCode(b []byte, text string) ([]byte, string) {
	digits, base, most, rest := "0123456789abcdefABCDEF", 16, 2, text[1:]
	switch text[0] {
	case 'x':
		if inside, after, ok := strings.Cut(rest[:min(len(rest), 10)], "}"); ok && strings.HasPrefix(inside, "{") {
			n, _ := strconv.ParseUint(inside[1:], 16, 32)
			return append(b, byte(n)), rest[min(len(rest), 10)-len(after):]
		}
	case 'u':
		most = 4
	case 'U':
		most = 8
	case 'c':
		if rest != "" {
			return append(b, rest[0]&0x1f), rest[1:]
		}
	default:
		digits, base, most, rest = digits[:8], 8, 3, text
	}
	head := rest[:min(most, len(rest))]
	head = head[:len(head)-len(strings.TrimLeft(head, digits))]
	n, err := strconv.ParseUint(head, base, 31)
	switch {
	case err != nil:
		return append(b, '\\', text[0]), text[1:]
	case most > 3:
		return utf8.AppendRune(b, rune(n)), rest[len(head):]
	}
	return append(b, byte(n)), rest[len(head):]
}
