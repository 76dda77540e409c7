package abi

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// CheckJSON reports an error unless data is one JSON value that every parser
// reads alike: at most [MaxActionBytes] long and [MaxJSONDepth] deep, in valid
// UTF-8, with no lone surrogate and no key that an object has twice. It takes
// linear time.
//
// All JSON from outside passes this check before anything else reads it.
func CheckJSON(data []byte) error {
	if len(data) > MaxActionBytes {
		return fmt.Errorf("JSON is over the limit of %d MiB", MaxActionBytes>>20)
	}
	c := jsonChecker{data: data}
	if err := c.value(0); err != nil {
		return err
	}
	if c.space(); c.pos < len(data) {
		return c.unexpected("the end")
	}
	return nil
}

// A jsonChecker has a method for each production, which moves pos past it.
type jsonChecker struct {
	data []byte
	pos  int
}

func (c *jsonChecker) value(depth int) error {
	c.space()
	switch b := c.peek(); b {
	case '{', '[':
		if depth == MaxJSONDepth {
			return c.errorf("nesting is over the limit of %d levels", MaxJSONDepth)
		}
		c.pos++
		if b == '{' {
			return c.object(depth + 1)
		}
		return c.array(depth + 1)
	case '"':
		return c.string()
	case '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return c.number()
	}
	if c.literal("true") || c.literal("false") || c.literal("null") {
		return nil
	}
	return c.unexpected("a value")
}

func (c *jsonChecker) array(depth int) error {
	if c.token(']') {
		return nil
	}
	for {
		if err := c.value(depth); err != nil {
			return err
		}
		if c.token(']') {
			return nil
		}
		if !c.accept(',') {
			return c.unexpected("',' or ']'")
		}
	}
}

func (c *jsonChecker) object(depth int) error {
	if c.token('}') {
		return nil
	}
	var seen keySet
	for {
		if err := c.key(&seen); err != nil {
			return err
		}
		if !c.token(':') {
			return c.unexpected("':'")
		}
		if err := c.value(depth); err != nil {
			return err
		}
		if c.token('}') {
			return nil
		}
		if !c.accept(',') {
			return c.unexpected("',' or '}'")
		}
	}
}

func (c *jsonChecker) key(seen *keySet) error {
	if c.space(); c.peek() != '"' {
		return c.unexpected("a key")
	}
	start := c.pos
	if err := c.string(); err != nil {
		return err
	}
	if key := unescape(c.data[start+1 : c.pos-1]); !seen.add(key) {
		c.pos = start
		return c.errorf("duplicate key %.64q", key)
	}
	return nil
}

func (c *jsonChecker) string() error {
	c.pos++
	for {
		c.pos += plainPrefix(c.data[c.pos:])
		switch b := c.peek(); {
		case b == '"':
			c.pos++
			return nil
		case b == '\\':
			_, n, problem := escape(c.data[c.pos:])
			if problem != "" {
				return c.errorf("%s", problem)
			}
			c.pos += n
		case b < ' ':
			return c.unexpected("an escape or a closing quote")
		default:
			_, n := utf8.DecodeRune(c.data[c.pos:])
			if n == 1 {
				return c.errorf("invalid UTF-8")
			}
			c.pos += n
		}
	}
}

func (c *jsonChecker) number() error {
	c.accept('-')
	ok := c.accept('0') || c.digits()
	if ok && c.accept('.') {
		ok = c.digits()
	}
	if ok && (c.accept('e') || c.accept('E')) {
		_ = c.accept('+') || c.accept('-')
		ok = c.digits()
	}
	if !ok {
		return c.unexpected("a digit")
	}
	return nil
}

func (c *jsonChecker) digits() bool {
	start := c.pos
	for c.peek()-'0' <= 9 {
		c.pos++
	}
	return c.pos > start
}

func (c *jsonChecker) literal(word string) bool {
	ok := bytes.HasPrefix(c.data[c.pos:], []byte(word))
	if ok {
		c.pos += len(word)
	}
	return ok
}

// peek returns the next byte, or zero at the end.
func (c *jsonChecker) peek() byte {
	if c.pos < len(c.data) {
		return c.data[c.pos]
	}
	return 0
}

func (c *jsonChecker) accept(b byte) bool {
	ok := c.peek() == b
	if ok {
		c.pos++
	}
	return ok
}

// token is accept after white space.
func (c *jsonChecker) token(b byte) bool {
	c.space()
	return c.accept(b)
}

func (c *jsonChecker) space() {
	for b := c.peek(); b == ' ' || b == '\n' || b == '\t' || b == '\r'; b = c.peek() {
		c.pos++
	}
}

func (c *jsonChecker) unexpected(want string) error {
	if c.pos == len(c.data) {
		return c.errorf("unexpected end, want %s", want)
	}
	r, _ := utf8.DecodeRune(c.data[c.pos:])
	return c.errorf("unexpected %+q, want %s", r, want)
}

func (c *jsonChecker) errorf(format string, args ...any) error {
	return fmt.Errorf("invalid JSON at byte %d: %s", c.pos, fmt.Sprintf(format, args...))
}

// escape decodes the escape that s starts with, and returns its length.
func escape(s []byte) (r rune, n int, problem string) {
	if len(s) > 1 {
		if i := bytes.IndexByte([]byte(`"\/bfnrt`), s[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2, ""
		}
	}
	const unit = len(`\u0000`)
	r = codeUnit(s)
	switch {
	case r < 0:
		return 0, 0, "bad escape"
	case !utf16.IsSurrogate(r):
		return r, unit, ""
	}
	if r = utf16.DecodeRune(r, codeUnit(s[unit:])); r == utf8.RuneError {
		return 0, 0, "lone surrogate"
	}
	return r, 2 * unit, ""
}

// codeUnit returns the value of the \u escape that s starts with, or -1.
func codeUnit(s []byte) rune {
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return -1
	}
	n, err := strconv.ParseUint(string(s[2:6]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(n)
}

// unescape returns the text of a valid string's contents.
func unescape(s []byte) []byte {
	var text []byte
	for {
		i := bytes.IndexByte(s, '\\')
		switch {
		case i < 0 && text == nil:
			return s
		case i < 0:
			return append(text, s...)
		}
		r, n, _ := escape(s[i:])
		text = utf8.AppendRune(append(text, s[:i]...), r)
		s = s[i+n:]
	}
}

// A keySet has the keys of one object. Most have few, and cost no allocation.
type keySet struct {
	few  [16][]byte
	n    int
	rest map[string]struct{}
}

// add adds key and reports whether it is new.
func (s *keySet) add(key []byte) bool {
	for _, k := range s.few[:s.n] {
		if bytes.Equal(k, key) {
			return false
		}
	}
	if s.n < len(s.few) {
		s.few[s.n] = key
		s.n++
		return true
	}
	if s.rest == nil {
		s.rest = map[string]struct{}{}
	}
	before := len(s.rest)
	s.rest[string(key)] = struct{}{}
	return len(s.rest) > before
}
