package abi

import (
	"encoding/binary"
	"slices"
	"strconv"
	"unicode/utf8"
)

// AppendString appends s as a JSON string. Like Codex, it escapes only what
// JSON requires. A byte that is not UTF-8 becomes U+FFFD.
func AppendString(dst []byte, s string) []byte {
	dst = slices.Grow(dst, len(s)+len(`""`))
	if quoted := dst[len(dst):][:len(s)+2]; copyIfPlain(quoted[1:], s) {
		quoted[0], quoted[len(s)+1] = '"', '"'
		return dst[:len(dst)+len(quoted)]
	}
	dst = append(dst, '"')
	for {
		n := plainPrefix(s)
		dst, s = append(dst, s[:n]...), s[n:]
		if s == "" {
			return append(dst, '"')
		}
		r, size := utf8.DecodeRuneInString(s)
		dst, s = appendRune(dst, r), s[size:]
	}
}

// copyIfPlain copies s in the same pass that finds it plain, as nearly all words are.
func copyIfPlain(dst []byte, s string) bool {
	if len(s) < 8 {
		for i, c := range []byte(s) {
			if dst[i] = c; !isPlain(c) {
				return false
			}
		}
		return true
	}
	for i, last := 0, len(s)-8; ; i = min(i+8, last) {
		eight := chunk(s[i:])
		if binary.LittleEndian.PutUint64(dst[i:], eight); !allPlain(eight) || i == last {
			return allPlain(eight)
		}
	}
}

// plainPrefix returns how many bytes of s are plain.
func plainPrefix[T string | []byte](s T) (n int) {
	for n+8 <= len(s) && allPlain(chunk(s[n:])) {
		n += 8
	}
	for n < len(s) && isPlain(s[n]) {
		n++
	}
	return n
}

// isPlain reports whether c is ASCII that needs no escape.
func isPlain(c byte) bool { return c-' ' < utf8.RuneSelf-' ' && c != '"' && c != '\\' }

// allPlain is isPlain for the eight bytes of a chunk.
func allPlain(w uint64) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	return (w|(w-ones*' ')|(w^ones*'"'-ones)|(w^ones*'\\'-ones))&highs == 0
}

func chunk[T string | []byte](s T) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

func appendRune(dst []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	switch r {
	case '"', '\\':
		return append(dst, '\\', byte(r))
	case '\b', '\t', '\n', '\f', '\r':
		return append(dst, '\\', "btn.fr"[r-'\b'])
	}
	if r < ' ' {
		return append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&0xf])
	}
	return utf8.AppendRune(dst, r)
}

// AppendStrings appends list as a JSON array.
func AppendStrings(dst []byte, list []string) []byte {
	dst = append(dst, '[')
	for _, s := range list {
		dst = append(AppendString(dst, s), ',')
	}
	return closeWith(dst, ']')
}

// closeWith ends an array or object in which a comma follows each item.
func closeWith(dst []byte, bracket byte) []byte {
	if last := len(dst) - 1; dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, bracket)
}

// AppendJSON appends f as JSON.
func (f *Facts) AppendJSON(dst []byte) []byte {
	dst = append(AppendString(append(dst, `{"tool":`...), f.Tool), ',')
	dst = appendText(dst, `"home":`, f.Home)
	dst = appendText(dst, `"workspace":`, f.Workspace)
	dst = append(dst, `"readings":[`...)
	for i := range f.Readings {
		dst = append(f.Readings[i].appendJSON(dst), ',')
	}
	dst = closeWith(dst, ']')
	if len(f.Action) > 0 {
		dst = append(append(dst, `,"action":`...), f.Action...)
	}
	return append(dst, '}')
}

func (r *Reading) appendJSON(dst []byte) []byte {
	dst = append(dst, '{')
	dst = appendWords(dst, `"argv":[`, r.Argv)
	dst = appendText(dst, `"program":`, r.Program)
	dst = appendWords(dst, `"words":[`, r.Words)
	if r.Lead != 0 {
		dst = append(strconv.AppendInt(append(dst, `"lead":`...), int64(r.Lead), 10), ',')
	}
	dst = appendWords(dst, `"flags":[`, r.Flags)
	dst = appendWords(dst, `"synonyms":[`, r.Synonyms)
	dst = appendText(dst, `"stdin":`, r.Stdin)
	if r.Piped != [2]int{} {
		dst = append(strconv.AppendInt(append(dst, `"piped":[`...), int64(r.Piped[0]), 10), ',')
		dst = append(strconv.AppendInt(dst, int64(r.Piped[1]), 10), "],"...)
	}
	if r.Dir != (Word{}) {
		dst = append(r.Dir.appendJSON(append(dst, `"dir":`...)), ',')
	}
	dst = appendWords(dst, `"reads":[`, r.Reads)
	dst = appendWords(dst, `"lists":[`, r.Lists)
	dst = appendWords(dst, `"writes":[`, r.Writes)
	dst = appendWords(dst, `"deletes":[`, r.Deletes)
	dst = appendWords(dst, `"hosts":[`, r.Hosts)
	return closeWith(dst, '}')
}

func appendText(dst []byte, key, text string) []byte {
	if text == "" {
		return dst
	}
	return append(AppendString(append(dst, key...), text), ',')
}

func appendWords(dst []byte, opening string, words []Word) []byte {
	if len(words) == 0 {
		return dst
	}
	dst = append(dst, opening...)
	for _, w := range words {
		dst = append(w.appendJSON(dst), ',')
	}
	return append(closeWith(dst, ']'), ',')
}

func (w Word) appendJSON(dst []byte) []byte {
	if w.Glob {
		return append(AppendString(append(dst, `{"glob":`...), w.Text), '}')
	}
	return AppendString(dst, w.Text)
}
