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
	s   string // what is left
	err error
}

func (c *cursor) fail(err error) {
	if c.err == nil && err != nil {
		c.s, c.err = "", err
	}
}

func (c *cursor) skipSpace() {
	for c.s != "" && (c.s[0] == ' ' || c.s[0] == '\t' || c.s[0] == '\r') {
		c.s = c.s[1:]
	}
}

// take reads a mark if it is next.
func (c *cursor) take(mark byte) bool {
	c.skipSpace()
	if c.s == "" || c.s[0] != mark {
		return false
	}
	c.s = c.s[1:]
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
		if c.skipSpace(); strings.HasPrefix(c.s, "null") {
			c.s = c.s[len("null"):]
		} else if member(key); c.err != nil {
			c.err = fmt.Errorf("%.40s: %w", key, c.err)
		}
	}
	c.expect('}')
}

func (c *cursor) text() string {
	if c.skipSpace(); !strings.HasPrefix(c.s, `"`) {
		c.fail(errors.New("want a string"))
		return ""
	}
	if end := strings.IndexByte(c.s[1:], '"') + 1; end > 0 && strings.IndexByte(c.s[:end], '\\') < 0 {
		text := c.s[1:end]
		c.s = c.s[end+1:]
		return text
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
func (c *cursor) name(v encoding.TextUnmarshaler) { c.fail(v.UnmarshalText([]byte(c.text()))) }

// raw returns the next value as it is written. It checks only where that ends.
func (c *cursor) raw() string {
	c.skipSpace()
	s, depth := c.s, 0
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
				c.s = s[i:]
				return s[:i]
			}
		case ',', ':', ' ', '\t', '\r':
			if depth == 0 {
				c.s = s[i:]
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
