package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// This file follows a file from the command that saves it to one that runs it.

// maxSaved is how many of the latest saved files are remembered.
const maxSaved = 64

// A savedFile is one that the script writes with known text, or from the network.
type savedFile struct {
	path string
	text string
	from [2]int // the readings that download it
}

// noteSaved remembers what the command just scanned puts in the files that it writes.
func (r *reader) noteSaved(part int, c *call) {
	own := r.parts[part].Readings
	reading := &r.readings[own[0]]
	if len(reading.Writes) == 0 {
		return
	}
	var saved savedFile
	switch piped := r.readings[reading.Piped[0]:reading.Piped[1]]; {
	case len(reading.Hosts) > 0:
		saved.from = own
	case r.spend(len(piped)) && slices.ContainsFunc(piped, func(from abi.Reading) bool { return len(from.Hosts) > 0 }):
		saved.from = reading.Piped
	default:
		text := r.output(c)
		if saved.text = text.text; text.glob {
			return
		}
	}
	for _, file := range reading.Writes {
		r.remember(saved, file.Text)
		for i := 0; i < len(r.scan.uses) && saved.from == own && r.spend(len(file.Text)); i++ {
			if url := &r.scan.uses[i]; url.role == roleHost { // the file may be a directory, which gets the URL's name
				name, _, _ := strings.Cut(path.Base(url.text), "?")
				r.remember(saved, path.Join(file.Text, name))
			}
		}
	}
}

func (r *reader) remember(saved savedFile, file string) {
	saved.path = file
	r.saved = append(r.saved[max(0, len(r.saved)+1-maxSaved):], saved)
}

// runSaved looks for the file that the command just scanned runs among those
// saved. Known text is a script to read. A download gives the command one more
// reading, as "source FILE" with the download piped into it.
func (r *reader) runSaved(name *identity, c *call) (runs []run) {
	sc, file := &r.scan, name.written
	byShell := sc.tail.role == roleFile && (sc.spec.kind == interpreter || sc.spec.builtin)
	if sc.tail.role == roleFile {
		file = sc.tail.word
	} else if !name.hasPath {
		return nil
	}
	files, text := r.locate(nil, file, c.state.dirs, keepLink), ""
	for _, saved := range r.saved {
		if !slices.ContainsFunc(files, func(f abi.Word) bool { return f.Text == saved.path }) {
			continue
		}
		if saved.from != [2]int{} {
			argv := []abi.Word{{Text: "source"}, file.fact()}
			r.addReading(&abi.Reading{Argv: argv, Words: argv, Lead: len(argv), Dir: commonDir(c.state.dirs), Piped: saved.from})
		} else if r.spend(len(text) + len(saved.text)) {
			text += saved.text // whether it is appended or not, all of it may be there
		}
	}
	if text != "" && (byShell || sc.tail.role != roleFile && isShellScript(text)) {
		r.saved = slices.DeleteFunc(r.saved, func(s savedFile) bool { return s.text != "" && s.path == files[0].Text }) // it may run itself
		runs = append(runs, run{script: word{text: text}, at: nowhere, dirs: c.state.dirs})
	}
	return runs
}

// isShellScript reports whether a shell runs a file with this text, if it is started by its path.
func isShellScript(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	return !strings.HasPrefix(line, "#!") || slices.ContainsFunc(strings.Fields(line), func(w string) bool { return strings.HasSuffix(w, "sh") })
}
