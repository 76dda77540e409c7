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

func (s savedFile) isDownload() bool { return s.from != [2]int{} }

// noteSaved remembers what the command just scanned puts in the files that it writes.
func (r *reader) noteSaved(part int, c *call) {
	own := r.parts[part].Readings
	reading := &r.readings[own[0]]
	if len(reading.Writes) == 0 {
		return
	}
	r.noteCopies(reading)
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

// noteCopies passes on what is known of the files that a command reads to those that
// it writes. What is made of a download counts as one; text must be copied as it is.
func (r *reader) noteCopies(reading *abi.Reading) {
	for _, saved := range r.savedIn(reading.Reads) {
		if saved.text != "" && !listed("cp mv ln install cat", r.scan.spec.name) {
			continue
		}
		for _, file := range reading.Writes {
			if saved.path = file.Text; r.spend(len(r.saved)) && !slices.Contains(r.saved, saved) {
				r.remember(saved, file.Text)
			}
		}
	}
}

// savedIn returns what the script has saved in some files.
func (r *reader) savedIn(files []abi.Word) (found []savedFile) {
	for _, saved := range r.saved {
		if r.spend(len(files)) && slices.ContainsFunc(files, func(f abi.Word) bool { return f.Text == saved.path }) {
			found = append(found, saved)
		}
	}
	return found
}

// withDownloads widens a range of readings to those that download some files.
func (r *reader) withDownloads(piped [2]int, files []abi.Word) [2]int {
	for _, saved := range r.savedIn(files) {
		switch {
		case piped[0] == piped[1]:
			piped = saved.from
		case saved.isDownload():
			piped = [2]int{min(piped[0], saved.from[0]), max(piped[1], saved.from[1])}
		}
	}
	return piped
}

func (r *reader) remember(saved savedFile, file string) {
	if _, ok := r.awaited[file]; ok {
		r.awaited[file] = true
	}
	if len(r.saved) == maxSaved { // text goes before a download does
		oldest := max(0, slices.IndexFunc(r.saved, func(s savedFile) bool { return !s.isDownload() }))
		r.saved = slices.Delete(r.saved, oldest, oldest+1)
	}
	saved.path = file
	r.saved = append(r.saved, saved)
}

// fileRun returns the file that the command just scanned runs, if any, and whether
// that is taken for a shell's script whatever its first line.
func (sc *scan) fileRun(name *identity, in *input) (file word, byShell bool) {
	switch {
	case sc.tail.role == roleFile:
		return sc.tail.word, sc.spec.kind == interpreter || sc.spec.builtin
	case sc.spec.kind == interpreter && len(sc.runs) == 0 && in != nil && len(in.files) > 0:
		return word{text: in.files[0].Text}, true
	case name.hasPath:
		return name.written, false
	}
	return word{}, false
}

// runSaved looks for the file that the command just scanned runs among those
// saved. Known text is a script to read. A download gives the command one more
// reading, as "source FILE" with the download piped into it.
func (r *reader) runSaved(name *identity, c *call) (runs []run) {
	file, byShell := r.scan.fileRun(name, c.in)
	if file.text == "" {
		return nil
	}
	r.await(file, c.state.dirs)
	if len(r.saved) == 0 {
		return nil
	}
	found, text := r.savedIn(r.locate(nil, file, c.state.dirs, keepLink)), ""
	for _, saved := range found {
		if saved.isDownload() {
			argv := []abi.Word{{Text: "source"}, file.fact()}
			r.addReading(&abi.Reading{Argv: argv, Words: argv, Lead: len(argv), Dir: commonDir(c.state.dirs), Piped: saved.from})
		} else if r.spend(len(text) + len(saved.text)) {
			text += saved.text // whether it is appended or not, all of it may be there
		}
	}
	if text != "" && (byShell || r.scan.tail.role != roleFile && isShellScript(text)) {
		r.saved = slices.DeleteFunc(r.saved, func(s savedFile) bool { return s.text != "" && slices.Contains(found, s) }) // it may run itself
		runs = append(runs, run{script: word{text: text}, at: nowhere, dirs: c.state.dirs})
	}
	return runs
}

// isShellScript reports whether a shell runs a file with this text, if it is started by its path.
func isShellScript(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	return !strings.HasPrefix(line, "#!") || slices.ContainsFunc(strings.Fields(line), func(w string) bool { return strings.HasSuffix(w, "sh") })
}
