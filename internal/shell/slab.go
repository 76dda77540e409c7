package shell

import (
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// slabs is the memory of what readings keep. It is handed out piece by piece, and
// never taken back, so that many commands share the cost of one allocation.
type slabs struct {
	words []abi.Word
	text  strings.Builder
}

// room returns n words.
func (s *slabs) room(n int) []abi.Word {
	const slabSize = 340
	if n > len(s.words) {
		s.words = make([]abi.Word, max(n, slabSize))
	}
	words := s.words[:n:n]
	s.words = s.words[n:]
	return words
}

// keep returns a lasting copy of a buffer.
func (s *slabs) keep(words []abi.Word) []abi.Word {
	if len(words) == 0 {
		return nil
	}
	kept := s.room(len(words))
	copy(kept, words)
	return kept
}

// join returns two texts with a separator between them.
func (s *slabs) join(a string, sep byte, b string) string {
	const slabSize = 4096
	n := len(a) + 1 + len(b)
	if n > s.text.Cap()-s.text.Len() {
		s.text.Reset()
		s.text.Grow(max(n, slabSize))
	}
	s.text.WriteString(a)
	s.text.WriteByte(sep)
	s.text.WriteString(b)
	return s.text.String()[s.text.Len()-n:]
}
