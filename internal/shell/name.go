package shell

import (
	"path"
	"strings"
)

// An identity says which program the first word of a command names.
type identity struct {
	spec     *spec
	written  word
	base     string
	others   []string // more names of it, as "python" is of python3, or "git push" of git-push
	hasPath  bool     // it is written with a directory
	computed bool
}

func identify(w word) identity {
	id := identity{written: w, base: w.text, computed: w.computed || w.many}
	if slash := strings.LastIndexByte(w.text, '/'); slash >= 0 {
		id.base, id.hasPath = w.text[slash+1:], true
	}
	if w.glob {
		base := word{text: id.base, glob: true}.settled()
		if id.base = base.text; base.glob {
			return identity{spec: &unlisted, written: w, computed: true}
		}
	}
	for name := id.base; name != ""; {
		if id.spec = lookup(name); id.spec != nil && id.spec.is == "" {
			return id
		}
		if id.spec != nil {
			name = id.spec.is
		} else if name = familyOf(name); name == "" {
			break
		}
		id.others = append(id.others, name)
	}
	id.spec = &unlisted
	return id
}

// versioned lists the programs that are installed with a version in their name.
const versioned = "python pypy pip node ruby perl php lua bash zsh ksh gcc g++ clang clang++ gpg psql go"

// familyOf returns a more general name for a program that is not in the table, or "".
func familyOf(name string) string {
	const longest = 64
	if len(name) > longest || strings.Contains(name, " ") {
		return ""
	}
	if lower := strings.ToLower(name); lower != name { // as a file system that ignores case finds it
		return lower
	}
	if stem, ok := strings.CutSuffix(name, ".exe"); ok {
		return stem
	}
	if at := strings.LastIndexByte(name, '@'); at > 0 { // a package with its version
		return name[:at]
	}
	if sub, ok := strings.CutPrefix(name, "git-"); ok && sub != "" {
		return "git " + sub
	}
	if stem, rest, ok := strings.Cut(name, "."); ok && (stem == "mkfs" || stem == "fsck" || stem != "" && isDigit(stem[len(stem)-1]) && isNumber(strings.ReplaceAll(rest, ".", ""))) {
		return stem
	}
	if stem := strings.TrimRight(name, "-0123456789"); stem != name && listed(versioned, stem) {
		return stem
	}
	return ""
}

// isExact reports whether the program is written as the table has it.
func (id *identity) isExact() bool { return !id.hasPath && len(id.others) == 0 }

// program returns the absolute path that the program is run by, if that is known.
func (id *identity) program(dirs []word) string {
	switch {
	case !id.hasPath, id.written.glob:
		return ""
	case path.IsAbs(id.written.text):
		return clean(id.written.text)
	case len(dirs) == 1 && !dirs[0].glob:
		return path.Join(dirs[0].text, id.written.text)
	}
	return ""
}

// inSystemDir reports whether a program is where the system installs its own.
func inSystemDir(program string) bool {
	switch program[:strings.LastIndexByte(program, '/')] {
	case "/bin", "/usr/bin", "/sbin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin", "/run/current-system/sw/bin":
		return true
	}
	return false
}
