package shell

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wasmapprove/wasmapprove/abi"
)

// maxWork bounds the size of a script's facts, and with it the time that loops,
// functions and wrappers can multiply. It is in bytes, roughly those of the JSON.
const (
	maxWork  = 32 << 20
	wordCost = 8
	stepCost = 48 // of a statement, a reading, or a start of the parser
)

// ErrLimit is wrapped by the error for a command that is too large to read.
var ErrLimit = errors.New("past a limit")

// Read finds all that argv may run when it is started in dir, which is absolute
// or else taken as unknown. It fails with [ErrLimit]; what it cannot
// understand is reported in [Part.Unreadable]. It is safe for concurrent use.
func Read(argv []string, dir string, w abi.World) (_ *Script, err error) {
	defer func() {
		// The command is someone else's text: a fault here or in the parser must
		// refuse it, and not end the program that asked.
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error while reading the command: %v", fault)
		}
	}()
	r := readers.Get().(*reader)
	r.world, r.parts, r.readings = w, withRoom(r.parts), withRoom(r.readings)
	r.start = state{dirs: append(r.startDir[:0], startingDir(dir))}
	for _, arg := range argv {
		r.stack = append(r.stack, word{text: strings.ReplaceAll(arg, unknownText, "\uFFFD")})
	}
	r.command(&call{words: r.stack, parent: -1, state: &r.start})
	if r.err != nil {
		return nil, r.err // and the reader, which has grown large, is dropped
	}
	script := &Script{Parts: slices.Clip(r.parts), Readings: slices.Clip(r.readings)}
	if slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(arg, unknownText) }) {
		script.Parts[0].Unreadable = "it has a NUL byte"
	}
	r.release()
	return script, nil
}

// withRoom returns what is left of a slab, or a new one if that is too little for
// the usual script. Results share slabs, so that most cost no allocation.
func withRoom[T any](slab []T) []T {
	const usual, slabSize = 5, 48
	if cap(slab) < usual {
		return make([]T, 0, slabSize)
	}
	return slab
}

func startingDir(dir string) word {
	if !path.IsAbs(dir) {
		return anywhere
	}
	return word{text: clean(dir)}
}

// A reader holds one call of Read. Readers are pooled for their buffers.
type reader struct {
	buffers
	progress
}

// progress is what a reader forgets from one call to the next.
type progress struct {
	world abi.World
	err   error

	start    state
	startDir [1]word

	frame              // the script that is being read
	depth, work int    // against the limits
	sawSecret   bool   // one of secretVariables has been expanded
	guesses     int    // counts the expansions whose value the script does not settle
	copies      int    // how many times over the loops around here are unrolled
	last        call   // the latest simple command, for what it prints
	trail       *state // in a loop or a function, what holds all through it so far

	saved       []savedFile
	definitions []*definition
	traps       string // the text of those set so far
	reassigned  inherited
	blind       bool // variables may have changed in ways that were not followed
	salvaging   bool
}

// buffers is what a reader keeps from one call to the next.
type buffers struct {
	parser   *syntax.Parser
	source   source
	parts    []Part
	readings []abi.Reading
	stack    []word // the words of the commands that are being read
	scan     scan
	slab     []abi.Word // handed out piece by piece, and never taken back
}

var readers = sync.Pool{New: func() any {
	return &reader{buffers: buffers{parser: syntax.NewParser(syntax.KeepComments(true))}}
}}

func (r *reader) release() {
	const small = 1 << 16 // a reader that did more is not worth its memory
	if r.work < small {
		r.parts, r.readings, r.stack = r.parts[len(r.parts):], r.readings[len(r.readings):], r.stack[:0]
		r.progress = progress{}
		readers.Put(r)
	}
}

func (r *reader) exceed(format string, limit int) {
	if r.err == nil {
		r.err = fmt.Errorf("the command is %w: "+format, ErrLimit, limit)
	}
}

// spend counts work, and reports whether reading may go on.
func (r *reader) spend(n int) bool {
	if r.work += n; r.work > maxWork {
		r.exceed("what it runs takes more than %d MiB to describe", maxWork>>20)
	}
	return r.err == nil
}

func (r *reader) tooDeep() { r.exceed("it nests more than %d deep", abi.MaxShellDepth) }

// enter goes one level deeper, and reports whether reading may go on. Either
// way, leave must follow.
func (r *reader) enter() bool {
	if r.depth++; r.depth > abi.MaxShellDepth {
		r.tooDeep()
	}
	return r.err == nil
}

func (r *reader) leave() { r.depth-- }

// room returns n words for a reading to keep.
func (r *reader) room(n int) []abi.Word {
	const slabSize = 128
	if n > len(r.slab) {
		r.slab = make([]abi.Word, max(n, slabSize))
	}
	words := r.slab[:n:n]
	r.slab = r.slab[n:]
	return words
}

// keep returns a lasting copy of a buffer.
func (r *reader) keep(words []abi.Word) []abi.Word {
	if len(words) == 0 {
		return nil
	}
	kept := r.room(len(words))
	copy(kept, words)
	return kept
}

// addPart starts the part for a command, and returns its index.
func (r *reader) addPart(c *call) int {
	n := len(r.readings)
	r.parts = append(r.parts, Part{
		Parent: c.parent, Text: c.text, Readings: [2]int{n, n},
		ArgvAt: c.at.argv, WordsAt: c.at.words, Unproven: c.unproven, Unknown: c.unknown,
	})
	return len(r.parts) - 1
}

// addReading adds a reading to the latest part.
func (r *reader) addReading(reading *abi.Reading) {
	size := stepCost + len(reading.Stdin) + len(reading.Dir.Text) +
		sizeOf(reading.Argv) + sizeOf(reading.Words) + sizeOf(reading.Flags) + sizeOf(reading.Synonyms) +
		sizeOf(reading.Reads) + sizeOf(reading.Lists) + sizeOf(reading.Writes) + sizeOf(reading.Deletes)
	r.spend(size)
	r.readings = append(r.readings, *reading)
	r.parts[len(r.parts)-1].Readings[1]++
}

func sizeOf(words []abi.Word) (n int) {
	for i := range words {
		n += wordCost + len(words[i].Text)
	}
	return n
}

// note keeps the first reason that is given.
func note(reason *string, why string) {
	if *reason == "" {
		*reason = why
	}
}
