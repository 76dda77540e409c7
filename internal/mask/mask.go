// Package mask takes secrets and the bodies of files out of text that is to be
// kept.
//
// A secret becomes a word such as MASKED_1, which means nothing to a shell, so a
// masked script has the syntax that it had. Equal secrets get equal numbers, and
// a number says nothing else about one. A body becomes its digest and length.
//
// Secrets are known by their shape, by the name, flag or header before them, or
// by looking random where the text speaks of secrets. A reference such as $TOKEN
// or $(cat file) is no secret. The work is linear in the text, and needs nothing
// built beforehand.
package mask

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

const placeholder = "MASKED_"

// A Masker numbers the secrets that it meets. The zero value is ready to use.
type Masker struct {
	numbers map[[sha256.Size]byte]int
	recent  []string // distinctive secrets, to be masked wherever they are
	changed bool
}

// Changed reports whether anything was left out since the last [Masker.Flush].
func (m *Masker) Changed() bool { return m.changed }

// Flush is [Masker.Changed] at the end of texts that belong together. Until
// then, a secret that was found once is also masked where nothing marks it.
func (m *Masker) Flush() (changed bool) {
	changed, m.changed, m.recent = m.changed, false, nil
	return changed
}

// Text masks prose, a path or a URL.
func (m *Masker) Text(s string) string {
	sc := scanner{Masker: m}
	return sc.scan(s, 0)
}

// Argv masks a command, with any script in it. It does not change argv.
func (m *Masker) Argv(argv []string) []string {
	sc := scanner{Masker: m}
	masked := mapped(argv, sc.argument)
	return mapped(masked, m.again)
}

// List masks texts that have nothing to do with each other.
func (m *Masker) List(list []string) []string { return mapped(list, m.Text) }

// mapped returns f of each item, in list itself if that changes none.
func mapped(list []string, f func(string) string) []string {
	out, copied := list, false
	for i, s := range list {
		if t := f(s); t != s {
			if !copied {
				out, copied = slices.Clone(list), true
			}
			out[i] = t
		}
	}
	return out
}

// Body returns the digest and the length of s.
func (m *Masker) Body(s string) string {
	const start = "[sha256:"
	if rest, ok := strings.CutPrefix(s, start); s == "" || ok && len(rest) < 90 && strings.HasSuffix(rest, " bytes]") {
		return s
	}
	m.changed = true
	sum := sha256.Sum256([]byte(s))
	return start + hex.EncodeToString(sum[:]) + " " + strconv.Itoa(len(s)) + " bytes]"
}

// secret returns the word that stands for s.
func (m *Masker) secret(s string) string {
	const maxRecent = 32
	sum := sha256.Sum256([]byte(s))
	n := m.numbers[sum]
	if n == 0 {
		if m.numbers == nil {
			m.numbers = map[[sha256.Size]byte]int{}
		}
		n = len(m.numbers) + 1
		m.numbers[sum] = n
	}
	if m.changed = true; distinctive(s) && len(m.recent) < maxRecent && !slices.Contains(m.recent, s) {
		m.recent = append(m.recent, s)
	}
	return placeholder + strconv.Itoa(n)
}

// distinctive reports whether s is unlikely to mean anything but the secret. The
// password "postgres" is also a program.
func distinctive(s string) bool {
	return len(s) >= 20 && !strings.Contains(s, "/") ||
		len(s) >= 7 && strings.ContainsAny(s, "0123456789") && strings.ContainsFunc(s, func(r rune) bool { return r > '9' })
}

// again masks the recent secrets in s.
func (m *Masker) again(s string) string {
	for _, secret := range m.recent {
		if strings.Contains(s, secret) {
			s = strings.ReplaceAll(s, secret, m.secret(secret))
		}
	}
	return s
}

// harmless reports whether a value is no secret, whatever its name.
func harmless(value string) bool {
	if number, ok := strings.CutPrefix(value, placeholder); ok && span(number, 0, isDigit) == len(number) {
		return true
	}
	return len(value) <= len("false") && oneOf(strings.ToLower(value), " true false null none nil yes no on off 0 1 ") ||
		strings.TrimSpace(value) == ""
}

// oneOf reports whether word is in a list that has a space around each item.
func oneOf(word, list string) bool {
	for at := 0; word != ""; {
		i := strings.Index(list[at:], word)
		if i < 0 {
			break
		}
		if at += i; at > 0 && list[at-1] == ' ' && strings.HasPrefix(list[at+len(word):], " ") {
			return true
		}
		at++
	}
	return false
}

// span returns where the run of bytes of a class that starts at i ends.
func span(s string, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

func in(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isIdent(c byte) bool  { return isAlnum(c) || c == '_' }
func isToken(c byte) bool  { return isIdent(c) || c == '-' }
func isName(c byte) bool   { return isToken(c) || c == '.' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }
