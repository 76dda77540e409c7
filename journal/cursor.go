package journal

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A cursor reads JSON of a known shape in one pass. A library would take longer
// over an entry than its replay does. After an error, it reads zero values.
type cursor struct {
	s       string
	pos     int
	err     error
	escapes bool   // s has a backslash
	buf     []byte // for name
}

func (c *cursor) start(s string) {
	c.s, c.pos, c.err, c.escapes = s, 0, nil, strings.IndexByte(s, '\\') >= 0
}

func (c *cursor) fail(err error) {
	if c.err == nil && err != nil {
		c.pos, c.err = len(c.s), err
	}
}

// peek skips white space, and returns the next byte, or zero at the end.
func (c *cursor) peek() byte {
	for ; c.pos < len(c.s); c.pos++ {
		if b := c.s[c.pos]; b > ' ' || b != ' ' && b != '\t' && b != '\r' {
			return b
		}
	}
	return 0
}

// skip reads text if it is next.
func (c *cursor) skip(text string) bool {
	if c.peek() != text[0] || !strings.HasPrefix(c.s[c.pos:], text) {
		return false
	}
	c.pos += len(text)
	return true
}

// take reads a mark if it is next.
func (c *cursor) take(mark byte) bool {
	if c.peek() != mark {
		return false
	}
	c.pos++
	return true
}

func (c *cursor) expect(mark byte) {
	if !c.take(mark) {
		c.fail(fmt.Errorf("want %c", mark))
	}
}

// items calls item to read each value of an array.
func (c *cursor) items(item func()) {
	if c.expect('['); c.take(']') {
		return
	}
	for more := c.err == nil; more; more = c.take(',') {
		item()
	}
	c.expect(']')
}

// members calls member to read each value of an object that is not null.
func (c *cursor) members(member func(key string)) {
	if c.expect('{'); c.take('}') {
		return
	}
	for more := c.err == nil; more; more = c.take(',') {
		key := c.text()
		c.expect(':')
		if c.peek() == 'n' && c.skip("null") {
			continue
		}
		if member(key); c.err != nil {
			c.err = fmt.Errorf("%.40s: %w", key, c.err)
		}
	}
	c.expect('}')
}

func (c *cursor) text() string {
	if c.peek() != '"' {
		c.fail(errors.New("want a string"))
		return ""
	}
	rest := c.s[c.pos+1:]
	if end := strings.IndexByte(rest, '"'); end >= 0 && (!c.escapes || strings.IndexByte(rest[:end], '\\') < 0) {
		c.pos += end + len(`""`)
		return rest[:end]
	}
	return gjson.Parse(c.raw()).Str
}

func (c *cursor) texts() []string {
	list := make([]string, 0, 4)
	c.items(func() { list = append(list, c.text()) })
	return list
}

func (c *cursor) number() uint64 {
	n, err := strconv.ParseUint(c.raw(), 10, 63)
	if err != nil {
		c.fail(errors.New("want a whole number"))
	}
	return n
}

func (c *cursor) flag() bool {
	raw := c.raw()
	if raw != "true" && raw != "false" {
		c.fail(errors.New("want true or false"))
	}
	return raw == "true"
}

// name reads a string into one of an enumeration, or a time.
func (c *cursor) name(v encoding.TextUnmarshaler) {
	c.buf = append(c.buf[:0], c.text()...)
	c.fail(v.UnmarshalText(c.buf))
}

// raw returns the next value as it is written. It checks only where that ends.
func (c *cursor) raw() string {
	c.peek()
	s, depth := c.s[c.pos:], 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			for i++; i < len(s) && s[i] != '"'; i++ {
				if s[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				c.pos += i
				return s[:i]
			}
		case ',', ':', ' ', '\t', '\r':
			if depth == 0 {
				c.pos += i
				return s[:i]
			}
		}
	}
	c.fail(errors.New("unexpected end"))
	return ""
}

// rare has package json set the field of the struct at dst that has the key.
func (c *cursor) rare(dst any, key string) {
	value := c.raw()
	object := abi.AppendString(append(make([]byte, 0, len(key)+len(value)+8), '{'), key)
	c.fail(json.Unmarshal(append(append(append(object, ':'), value...), '}'), dst))
}
