package dialect

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// A template is a masked string: the text before each field, and after the last.
type template struct {
	texts  []string
	quoted []bool // for each field, whether it has !r
}

// A literal is a string that is being read.
type literal struct {
	start  int
	prefix string
	quote  string
	raw    bool
	fields bool
	text   []byte // decoded, since the last field
	template
}

// literal reads a string whose prefix is at start and whose quote is next.
func (m *masker) literal(start int) {
	l := literal{start: start, prefix: m.src[start:m.off], quote: m.src[m.off : m.off+1]}
	if m.peek(`"""`) || m.peek(`'''`) {
		l.quote = m.src[m.off : m.off+3]
	}
	m.off += len(l.quote)
	switch l.prefix {
	case "", "r", "b":
		if m.skipPlain(&l) {
			return
		}
	case "f", "fr":
		l.fields = true
	default:
		m.fail(start, "the prefixes are r, b, f and fr", "unknown string prefix %s", l.prefix)
		return
	}
	if m.nested++; m.nested > maxFStrings {
		m.fail(start, "", "f-strings nest more than %d deep", maxFStrings)
	}
	l.raw = strings.HasSuffix(l.prefix, "r")
	at := m.place(start)
	m.put(start, '(')
	m.put(start+1, '0')
	m.body(&l)
	m.nested--
	m.templates[at] = &template{append(l.texts, string(l.text)), l.quoted}
}

// skipPlain skips a string that the library reads as Codex does.
func (m *masker) skipPlain(l *literal) bool {
	for i := m.off; i < len(m.src); i++ {
		switch c := m.src[i]; {
		case c == l.quote[0] && strings.HasPrefix(m.src[i:], l.quote):
			m.off = i + len(l.quote)
			return true
		case c == '\\' && l.prefix == "b":
			i++
		case c == '\\', c == '\n' && len(l.quote) == 1:
			return false
		}
	}
	return false
}

// body decodes and masks a string up to its closing quote.
func (m *masker) body(l *literal) {
	for m.err == nil {
		switch {
		case m.off == len(m.src), len(l.quote) == 1 && m.peek("\n"):
			m.fail(l.start, "close it with "+l.quote, "unterminated string")
		case m.peek(l.quote):
			m.off += len(l.quote) - 1
			m.replaceNext(')')
			return
		case m.peek(`\`):
			m.escape(l)
		case l.fields && (m.peek("{{") || m.peek("}}")):
			l.text = append(l.text, m.src[m.off])
			m.off += 2
		case l.fields && m.peek("}"):
			m.fail(m.off, "write }} for a brace", "lone } in an f-string")
		case l.fields && m.peek("{"):
			m.field(l)
		default:
			l.text = append(l.text, m.src[m.off])
			m.off++
		}
	}
}

// replaceNext blanks what is pending, and writes c for the next byte.
func (m *masker) replaceNext(c byte) {
	m.blank()
	m.put(m.off, c)
	m.off++
}

func (m *masker) field(l *literal) {
	open := m.off
	m.replaceNext(',')
	m.code(true)
	if m.err != nil {
		return
	}
	if strings.Trim(m.src[open+1:m.off], " \t\n\\") == "" {
		m.fail(open, "write {{ and }} for braces", "empty field in an f-string")
	}
	m.keep(m.off)
	l.texts, l.quoted, l.text = append(l.texts, string(l.text)), append(l.quoted, m.peek("!r")), l.text[:0]
	if m.peek("!r") || m.peek("!s") {
		m.off = m.skipSpaces(m.off + 2)
	}
	if !m.peek("}") {
		m.fail(m.off, "a field is one expression, then !r or !s at most; there are no format specs", "f-string field: want }")
		return
	}
	m.off++
}

func (m *masker) skipSpaces(off int) int {
	return len(m.src) - len(strings.TrimLeft(m.src[off:], " \t"))
}

// escape decodes a backslash and what follows it.
func (m *masker) escape(l *literal) {
	start := m.off
	if m.off++; m.off == len(m.src) {
		return
	}
	c := m.src[m.off]
	m.off++
	switch i := strings.IndexByte(`abfnrtv\`, c); {
	case c == '"' || c == '\'':
		l.text = append(l.text, c)
	case l.raw:
		l.text = append(l.text, '\\', c)
	case c == '\n':
	case i >= 0:
		l.text = append(l.text, "\a\b\f\n\r\t\v\\"[i])
	case c-'0' < 8:
		for m.off < min(start+4, len(m.src)) && m.src[m.off]-'0' < 8 {
			m.off++
		}
		m.codePoint(l, start, m.src[start+1:m.off], 8)
	case c == 'x' || c == 'u' || c == 'U':
		digits := 2 << strings.IndexByte("xuU", c)
		m.off = min(m.off+digits, len(m.src))
		m.codePoint(l, start, m.src[start+2:m.off], 16)
	default:
		l.text = append(l.text, '\\', c)
	}
}

func (m *masker) codePoint(l *literal, start int, digits string, base int) {
	n, err := strconv.ParseUint(digits, base, 31)
	if err != nil || !utf8.ValidRune(rune(n)) {
		m.fail(start, `write \\ for a backslash; \x, \u and \U take 2, 4 and 8 hex digits, and no surrogates`,
			"invalid escape sequence %s", m.src[start:start+2])
	}
	l.text = utf8.AppendRune(l.text, rune(n))
}
