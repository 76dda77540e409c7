package shell

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/slab"
)

// Work stands for the size of a script's facts, and bounds the time that loops,
// functions and wrappers can multiply. It is in bytes, roughly those of the JSON.
const (
	freeWork    = 32 << 20
	workPerByte = 96 // of the command, up to the size of the largest script
	wordCost    = 8
	stepCost    = 48 // of a statement, a reading, or a start of the parser
)

// ErrLimit is wrapped by the error for a command that is too large to read.
var ErrLimit = errors.New("past a limit")

// A Reader reads one command after another, with the same buffers. The zero
// value is ready for use.
type Reader struct {
	reader reader
	script Script
}

// Read finds all that argv may run when it is started in dir, which is absolute
// or else taken as unknown. It fails with [ErrLimit]; what it cannot
// understand is reported in [Part.Unreadable].
//
// The script and its Parts are good until the next call. Its Readings last.
func (rd *Reader) Read(argv []string, dir string, w abi.World) (_ *Script, err error) {
	r := &rd.reader
	defer func() {
		// The command is someone else's text: a fault here or in the parser must
		// refuse it, and not end the program that asked.
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error while reading the command: %v", fault)
		}
		r.forget(err == nil)
	}()
	hasNUL := r.begin(argv, dir, w)
	if c := (call{words: r.stack, parent: -1, state: &r.start}); isCarrier(c.words) {
		r.carrier(&c)
	} else {
		r.command(&c)
	}
	if r.err != nil {
		return nil, r.err
	}
	r.checkAwaited()
	if hasNUL {
		r.parts[0].Unreadable = "it has a NUL byte"
	}
	rd.script = Script{Parts: r.parts, Readings: slices.Clip(r.readings)}
	return &rd.script, nil
}

// begin gets ready to read argv, and puts its words on the stack.
func (r *reader) begin(argv []string, dir string, w abi.World) (hasNUL bool) {
	if r.parser == nil {
		r.parser = syntax.NewParser(syntax.KeepComments(true))
	}
	// The readings of many scripts share a slab, so that most cost no allocation.
	const usual, slabSize = 5, 52
	if cap(r.readings) < usual {
		r.readings = make([]abi.Reading, 0, slabSize)
	}
	r.world, r.start.dirs = w, append(r.startDir[:0], startingDir(dir))
	if !r.fits(len(argv)) {
		return false
	}
	size := 0
	for _, arg := range argv {
		if strings.Contains(arg, unknownText) {
			arg, hasNUL = strings.ReplaceAll(arg, unknownText, "\uFFFD"), true
		}
		r.stack, size = append(r.stack, word{text: arg}), size+len(arg)
	}
	r.maxWork = freeWork + workPerByte*min(size, abi.MaxScriptBytes)
	return hasNUL
}

// forget leaves nothing of a command but the buffers, and those only if they are
// sound and small.
func (r *reader) forget(sound bool) {
	const small = 1 << 16
	if sound && r.work < small {
		r.parts, r.readings, r.stack = r.parts[:0], r.readings[len(r.readings):], r.stack[:0]
	} else {
		r.buffers = buffers{}
	}
	r.progress = progress{}
}

func startingDir(dir string) word {
	if !path.IsAbs(dir) {
		return anywhere
	}
	return word{text: clean(dir)}
}

// A reader is the machinery of a [Reader].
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

	frame           // the script that is being read
	depth, work int // against the limits
	maxWork     int
	sawSecret   bool   // one of secretVariables has been expanded
	guesses     int    // counts the expansions whose value the script does not settle
	copies      int    // how many times over the loops around here are unrolled
	last        call   // the latest simple command, for what it prints
	trail       *state // in a loop or a function, what holds all through it so far

	saved     []savedFile
	awaited   map[string]bool // the files that a loop or a trap runs, and whether they have been saved since
	unordered int             // how many loops and traps are around here

	definitions []*definition
	stdin       *input // what exec has made the script's own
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

	// What readings keep is taken from these.
	words slab.Of[abi.Word]
	texts slab.Text
}

func (r *reader) exceed(format string, limit int) {
	if r.err == nil {
		r.err = fmt.Errorf("the command is %w: "+format, ErrLimit, limit)
	}
}

// spend counts work, and reports whether reading may go on.
func (r *reader) spend(n int) bool {
	if r.work += n; r.work > r.maxWork {
		r.exceed("what it runs takes more than %d MiB to describe", r.maxWork>>20)
	}
	return r.err == nil
}

// fits reports whether a command may have so many words.
func (r *reader) fits(words int) bool {
	if words > abi.MaxWords {
		r.exceed("it has more than %d words", abi.MaxWords)
	}
	return r.err == nil
}

// expect makes room for more commands at once, which in a long script saves
// copying all that came before, again and again.
func (r *reader) expect(commands int) {
	if commands > cap(r.readings)-len(r.readings) {
		if commands > abi.MaxReadings/2 {
			commands = max(commands, abi.MaxReadings+1-len(r.readings)) // so many are too dear to copy even once
		}
		r.parts, r.readings = slices.Grow(r.parts, commands), slices.Grow(r.readings, commands)
	}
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
	if r.spend(size); len(r.readings) == abi.MaxReadings {
		r.exceed("what it runs has more than %d readings", abi.MaxReadings)
	}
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
