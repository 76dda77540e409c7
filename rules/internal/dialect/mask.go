package dialect

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"
)

// masked is a file as the library can parse it, and what was taken out.
//
// A string with a backslash or a field becomes a tuple of the same width, whose
// first item is a zero and whose others are the fields:
//
//	f"a{x!r}b{y + 1}"
//	(0 ,x    ,y + 1 )
//
// An annotation becomes spaces, and a load with no names a call.
type masked struct {
	file      string
	text      []byte
	cuts      []cut // where each portion starts
	templates map[place]*template
	types     map[place]*annotation // by the name, or for a result by "def"
	loads     map[place]bool
	unclosed  place // the outermost bracket that is open at the end, if any
}

// A masker makes a masked file in one pass.
type masker struct {
	masked
	cursor
	off    int // what has been read of src
	copied int // what has been written of src to text
	nested int // f-strings that are open
	err    error
}

func mask(file string, text []byte) (*masked, error) {
	m := masker{
		masked: masked{file: file, cuts: []cut{{0, 1}}, templates: map[place]*template{}, types: map[place]*annotation{}, loads: map[place]bool{}},
		cursor: cursor{src: plainLines(text), at: place{1, 1}},
	}
	m.checkBytes()
	m.code(false)
	if m.err != nil {
		return nil, m.err
	}
	m.keep(len(m.src))
	return &m.masked, nil
}

// plainLines returns text without a byte order mark, and with LF for CRLF.
func plainLines(text []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n")
}

// checkBytes refuses what the library would silently read as something else.
func (m *masker) checkBytes() {
	if strings.HasPrefix(m.src, "\x00asm") {
		m.fail(0, "give a bundle with --bundle", "this is WebAssembly, not a rules file")
		return
	}
	if strings.HasPrefix(m.src, "\xff\xfe") || strings.HasPrefix(m.src, "\xfe\xff") {
		m.fail(0, "save the file as UTF-8", "the file is UTF-16")
		return
	}
	if !utf8.ValidString(m.src) {
		for i, r := range m.src {
			if r == utf8.RuneError && !strings.HasPrefix(m.src[i:], "\ufffd") {
				m.fail(i, "save the file as UTF-8", "invalid UTF-8")
				return
			}
		}
	}
	if i := strings.IndexByte(m.src, 0); i >= 0 {
		m.fail(i, "save the file as UTF-8, not UTF-16", "unexpected NUL byte")
	}
	if i := strings.IndexByte(m.src, '\r'); i >= 0 {
		m.fail(i, "end lines with LF or CRLF", "unexpected carriage return")
	}
}

// code reads to the end of the file or, in an f-string, of a field's expression.
func (m *masker) code(inField bool) {
	var s statement
	for m.err == nil && m.off < len(m.src) {
		switch c := m.src[m.off]; {
		case c == ' ' || c == '\t':
			m.off++
		case c == '"' || c == '\'':
			s.begun = true
			m.literal(m.off)
		case isWordByte(c):
			m.word(&s, inField)
		case inField && s.depth == 0 && m.endsField():
			return
		case c == '#':
			m.comment()
		case c >= utf8.RuneSelf:
			r, _ := utf8.DecodeRuneInString(m.src[m.off:])
			m.fail(m.off, "outside strings and comments, use only ASCII", "unexpected character %#U", r)
		case c == '\\' && m.peek("\\\n"):
			m.off += 2
		default:
			m.punctuation(&s, c)
		}
	}
	if s.depth > 0 {
		m.unclosed = m.place(s.bracket)
	}
}

func (m *masker) peek(s string) bool { return strings.HasPrefix(m.src[m.off:], s) }

func (m *masker) endsField() bool {
	return strings.IndexByte("})]:,!#", m.src[m.off]) >= 0 && !m.peek("!=")
}

func (m *masker) comment() {
	line, _, _ := strings.Cut(m.src[m.off:], "\n")
	m.off += len(line)
}

func isWordByte(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' }

// word reads a name, a keyword, a number, or a string with a prefix.
func (m *masker) word(s *statement, inField bool) {
	start, first := m.off, !s.begun && !inField
	for m.off < len(m.src) && isWordByte(m.src[m.off]) {
		m.off++
	}
	s.begun, s.word = true, start
	switch word := m.src[start:m.off]; {
	case word[0]-'0' < 10 && len(word) > maxNumberSize:
		m.fail(start, "", "number has more than %d digits", maxNumberSize)
	case len(word) <= 2 && (m.peek(`"`) || m.peek(`'`)) && strings.Trim(word, "bfruBFRU") == "":
		m.literal(start)
	case word == "lambda":
		s.lambdas = append(s.lambdas, s.depth)
	case slices.Contains(foreignWords[:], word):
		m.fail(start, "rules are Starlark, a small part of Python", "%s is not supported", word)
	case first:
		m.firstWord(s, word)
	}
}

var foreignWords = [...]string{"while", "import", "class", "try", "with", "del", "is"}

// bareLoad masks the load at start if all that follows it is ("module").
func (m *masker) bareLoad(start int) {
	const space = " \t\n"
	rest, ok := strings.CutPrefix(strings.TrimLeft(m.src[m.off:], space), "(")
	if rest = strings.TrimLeft(rest, space); !ok || rest == "" || rest[0] != '"' && rest[0] != '\'' {
		return
	}
	if _, rest, _ = strings.Cut(rest[1:], rest[:1]); strings.HasPrefix(strings.TrimLeft(rest, space+","), ")") {
		m.loads[m.place(start)] = true
		m.put(start, 'L')
	}
}

// keep writes the source as it is, up to off.
func (m *masker) keep(off int) {
	m.text, m.copied = append(m.text, m.src[m.copied:off]...), off
}

// put writes c in place of the character at off.
func (m *masker) put(off int, c byte) {
	m.keep(off)
	_, size := utf8.DecodeRuneInString(m.src[off:])
	m.text, m.copied = append(m.text, c), off+size
}

// blank writes spaces for what has been read and not written, but for newlines.
func (m *masker) blank() {
	for _, r := range m.src[m.copied:m.off] {
		if r != '\n' {
			r = ' '
		}
		m.text = append(m.text, byte(r))
	}
	m.copied = m.off
}

// fail records the first error, which ends every loop of the masker.
func (m *masker) fail(off int, hint, format string, args ...any) {
	if m.err == nil {
		m.err = m.errorAt(m.place(off), hint, fmt.Sprintf(format, args...))
	}
}

func (m *masked) errorAt(p place, hint, msg string) *Error {
	return &Error{Pos: syntax.MakePosition(&m.file, p.line, p.col), Msg: msg, Hint: hint}
}
