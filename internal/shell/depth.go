package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wasmapprove/wasmapprove/abi"
)

// The parser recurses without a limit. This file keeps its stack small.

// maxFrames is more than the parser needs for any script within the nesting limit.
const maxFrames = 30 * abi.MaxShellDepth

var errDeep = errors.New("nested too deeply")

// parseWithin parses src, or fails with errDeep.
func (r *reader) parseWithin(src string) (*syntax.File, error) {
	r.source = source{rest: src}
	file, err := r.parser.Parse(&r.source, "")
	if r.source.tooDeep {
		return nil, errDeep
	}
	return file, err
}

// A source feeds the parser. That asks for a kilobyte at a time, so each read is
// a chance to stop it.
type source struct {
	rest             string
	started, tooDeep bool
}

func (s *source) Read(p []byte) (int, error) {
	if s.rest == "" {
		return 0, io.EOF
	}
	if s.started {
		var pc [1]uintptr
		if s.tooDeep = runtime.Callers(maxFrames, pc[:]) > 0; s.tooDeep {
			return 0, errDeep
		}
	}
	n := copy(p, s.rest)
	s.rest, s.started = s.rest[n:], true
	return n, nil
}

// parseAroundComments is for a script that only seems deep, since the parser also
// recurses from each line of comment to the next. It makes one line of each long
// block, and returns the tree if that shows every block to be a comment.
func (r *reader) parseAroundComments(src string) *syntax.File {
	blocks := commentBlocks(src)
	if len(blocks) == 0 {
		return nil
	}
	joined := []byte(src)
	for start, end := range blocks {
		copy(joined[start:], strings.ReplaceAll(src[start:end], "\n", " "))
	}
	file, err := r.parseWithin(string(joined))
	if err != nil {
		return nil
	}
	for n := range nodes(file, nil) {
		if c, ok := n.(*syntax.Comment); ok && blocks[int(c.Pos().Offset())] <= int(c.End().Offset()) {
			delete(blocks, int(c.Pos().Offset()))
		}
	}
	if len(blocks) > 0 {
		return nil
	}
	return file
}

// commentBlocks finds the long runs of lines that are blank or start with #. It
// maps the first # of each to the end of its last comment.
func commentBlocks(src string) map[int]int {
	blocks := map[int]int{}
	var at, start, lines int
	for line := range strings.Lines(src) {
		text := strings.TrimLeft(line, " \t")
		switch continued := strings.HasSuffix(src[:at], "\\\n"); {
		case continued, text != "\n" && !strings.HasPrefix(text, "#"), strings.HasSuffix(text, "\\\n"), strings.Contains(text, "\r"):
			lines = 0
		case text != "\n":
			if lines++; lines == 1 {
				start = at + len(line) - len(text)
			} else if lines > abi.MaxShellDepth {
				blocks[start] = at + len(strings.TrimSuffix(line, "\n"))
			}
		}
		at += len(line)
	}
	return blocks
}
