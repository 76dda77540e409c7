package journal

import (
	"encoding/json"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// shared reads a member of which most entries have one of a few values, such as
// their policy. It decodes each of those once.
type shared[T any] struct {
	byText map[string]*sharedValue[T]
	last   *sharedValue[T]
}

type sharedValue[T any] struct {
	text  string
	value T
}

func (s *shared[T]) read(c *cursor) T {
	const maxValues, maxBytes = 256, 4 << 10
	if s.last != nil && c.skip(s.last.text) {
		return s.last.value
	}
	text := c.raw()
	if v := s.byText[text]; v != nil {
		s.last = v
		return v.value
	}
	v, data := new(sharedValue[T]), []byte(text)
	if c.fail(abi.CheckJSON(data)); c.err == nil {
		c.fail(json.Unmarshal(data, &v.value))
	}
	if c.err == nil && len(text) <= maxBytes {
		if s.byText == nil || len(s.byText) == maxValues {
			s.byText = map[string]*sharedValue[T]{}
		}
		v.text = strings.Clone(text) // or it would keep its whole line
		s.byText[v.text], s.last = v, v
	}
	return v.value
}
