package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// Locate returns the files that a literal path stands for in dir: the path, clean
// and absolute, and then the target of its links if it has any.
func (rd *Reader) Locate(file, dir string, w abi.World) []abi.Word {
	file = strings.ReplaceAll(file, unknownText, "\uFFFD")
	return appendFiles(nil, rd.reader.under(startingDir(dir), word{text: file}), w.Resolve, followLink)
}

// A linkMode says what a command does if the last name of a path is a link.
type linkMode bool

const (
	followLink linkMode = true
	keepLink   linkMode = false
)

// locate appends the files that a word may name in any of the directories.
func (r *reader) locate(files []abi.Word, w word, dirs []word, mode linkMode) []abi.Word {
	if isAbsolute(w) {
		dirs = dirs[:1]
	}
	for _, dir := range dirs {
		if r.spend(wordCost + len(dir.text) + len(w.text)/wordCost) {
			files = appendFiles(files, r.under(dir, w), r.world.Resolve, mode)
		}
	}
	if w.split && !w.open() || w.glob && mayClimb(w.text) {
		files = append(files, pathFact(anywhere))
	}
	return files
}

// mayClimb reports whether a wildcard may stand for "..", as .* does in many shells.
func mayClimb(pattern string) bool {
	for segment := range strings.SplitSeq(pattern, "/") {
		if strings.HasPrefix(segment, ".") && segment != ".." {
			if fits, _ := path.Match(strings.ReplaceAll(segment, "[!", "[^"), ".."); fits {
				return true
			}
		}
	}
	return false
}

// appendFiles appends the files that an absolute path may name.
func appendFiles(files []abi.Word, full word, resolve func(string) string, mode linkMode) []abi.Word {
	file := pathFact(full)
	files = append(files, file)
	if full.open() {
		// Unknown text that ends a name is most likely just the rest of that name.
		if name := full.text[strings.LastIndexByte(full.text, '/')+1:]; strings.Index(name, unknownText) > 0 {
			files = append(files, pathFact(full.with(strings.TrimSuffix(full.text, name)+strings.ReplaceAll(name, unknownText, "*"))))
		}
	}
	if resolve != nil {
		if target := pathFact(resolved(full, resolve, mode)); target != file {
			files = append(files, target)
		}
	}
	return files
}

func isAbsolute(w word) bool {
	return w.text != "" && (w.text[0] == '/' || w.text[0] == unknownText[0])
}

// under returns the absolute path of w in dir, not yet clean.
func (r *reader) under(dir, w word) word {
	if onDrive(dir.text) {
		w = asOnWindows(w)
	}
	switch {
	case isAbsolute(w) && w.text[0] != '/':
		return word{text: "/" + w.text, glob: true}
	case isAbsolute(w):
		return word{text: w.text, glob: w.glob}
	case w.glob || dir.glob:
		return word{text: r.texts.Join(dir.pattern(), '/', w.pattern()), glob: true}
	}
	return word{text: r.texts.Join(dir.text, '/', w.text)}
}

// clean is path.Clean for an absolute path, which seldom needs it.
func clean(p string) string {
	last := byte(0)
	for _, c := range []byte(p) {
		if (last^'/')|((c|1)^'/') == 0 { // "//" or "/.", in one test that seldom holds
			return path.Clean(p)
		}
		last = c
	}
	if last == '/' {
		return path.Clean(p)
	}
	return p
}

// cleanWord cleans an absolute path. Nothing is known of the parent of an unknown stretch.
func cleanWord(w word) word {
	if w.open() {
		if up := strings.LastIndex(w.text+"/", "/../"); up > strings.Index(w.text, unknownText) {
			w.text = anywhere.text + w.text[up+len("/.."):]
		}
	}
	return w.with(clean(w.text))
}

// pathFact returns an absolute path as rules see it.
func pathFact(w word) abi.Word {
	if w = cleanWord(w); !w.glob || !w.open() && !strings.Contains(w.text, "**") {
		return abi.Word{Text: w.text, Glob: w.glob}
	}
	var segments []string
	for segment := range strings.SplitSeq(w.text, "/") {
		for strings.HasPrefix(segment, "**") {
			segment = segment[1:]
		}
		end := strings.LastIndex(segment, unknownText)
		if end < 0 {
			segments = append(segments, segment)
			continue
		}
		if segments[len(segments)-1] != "**" {
			segments = append(segments, "**")
		}
		if suffix := strings.TrimLeft(segment[end+1:], "*"); suffix != "" {
			segments = append(segments, "*"+suffix)
		}
	}
	return abi.Word{Text: strings.Join(segments, "/"), Glob: true}
}

// resolved returns an absolute path with the links in its known part followed.
func resolved(w word, resolve func(string) string, mode linkMode) word {
	known, rest := w.text, ""
	if w.glob || mode == keepLink {
		end := len(known)
		if w.glob {
			end = knownPrefix(known)
		}
		slash := strings.LastIndexByte(known[:end], '/')
		known, rest = w.with(known[:slash]).spelled(""), known[slash:]
	}
	// The parent of a link is that of its target.
	const mostParents = 16
	for range mostParents {
		before, after, ok := strings.Cut(known+"/", "/../")
		if !ok {
			break
		}
		known = path.Dir(resolve(path.Clean("/"+before))) + "/" + after
	}
	if known = resolve(clean("/" + strings.TrimPrefix(known, "/"))); w.glob {
		known = escape(known)
	}
	return w.with(known + rest)
}

// moveTo returns where a change of directory leads from each of dirs.
func (r *reader) moveTo(dirs []word, target word) (moved []word) {
	if target.split {
		target = anywhere
	}
	for _, dir := range dirs {
		if dir = cleanWord(r.under(dir, target)); strings.HasPrefix(dir.text, anywhere.text) {
			dir = anywhere
		}
		if !slices.Contains(moved, dir) {
			moved = append(moved, dir)
		}
	}
	return moved
}

// commonDir returns the one of dirs that holds all others, or else an unknown one.
func commonDir(dirs []word) abi.Word {
	if len(dirs) == 1 && !dirs[0].glob {
		return abi.Word{Text: dirs[0].text}
	}
	for _, top := range dirs {
		if !slices.ContainsFunc(dirs, func(d word) bool { return d != top && (d.open() || !strings.HasPrefix(d.text, top.text+"/")) }) {
			return pathFact(top)
		}
	}
	return pathFact(anywhere)
}
