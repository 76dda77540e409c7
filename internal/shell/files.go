package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/patch"
)

// findDirs works out where the program does its work, if it starts in dirs.
func (sc *scan) findDirs(dirs []word) {
	for i := range sc.uses {
		if u := &sc.uses[i]; (u.role == roleDir || u.role == roleAlsoDir) && sc.r.spend(len(dirs)*len(dirs[0].text)) {
			if moved := sc.r.moveTo(dirs, u.word); u.role == roleDir {
				dirs = moved
			} else {
				dirs = union(dirs, moved)
			}
		}
	}
	sc.dirs = dirs
}

// describe fills in what a command reads, changes and connects to.
func (sc *scan) describe(reading *abi.Reading, c *call) {
	sc.reads, sc.lists, sc.deletes = sc.reads[:0], sc.lists[:0], sc.deletes[:0]
	sc.writes, sc.hosts = append(sc.writes[:0], c.writes...), append(sc.hosts[:0], c.hosts...)
	if in := c.in; in != nil {
		sc.reads, reading.Piped = append(sc.reads, in.files...), in.piped
		if in.fed && in.text != unknown {
			reading.Stdin = in.text.spelled("*")
		}
	}
	for i := range sc.uses {
		if u := &sc.uses[i]; u.role != roleText {
			sc.touch(u, reading.Stdin)
		}
	}
	if sc.r.sawSecret && (c.in != nil && c.in.text.glob || slices.ContainsFunc(c.words, func(w word) bool { return w.glob })) {
		sc.lists = append(sc.lists, abi.Word{Text: environment})
	}
	sc.touchTail()
	if sc.spec != nil && sc.spec.style&expression != 0 && sc.has("-delete") {
		for _, w := range sc.found() {
			sc.add(&sc.deletes, w)
		}
	}
	r := sc.r
	reading.Reads, reading.Lists, reading.Hosts = r.words.Clone(sc.reads), r.words.Clone(sc.lists), r.words.Clone(sc.hosts)
	reading.Writes, reading.Deletes = r.words.Clone(sc.writes), r.words.Clone(sc.deletes)
}

// touchTail adds the files among the arguments that are no longer the program's own.
func (sc *scan) touchTail() {
	switch {
	case sc.tail.role == roleFile:
		sc.add(&sc.reads, sc.tail.word)
	case sc.tail.role == roleRest:
		for _, w := range sc.tailWords() {
			if w.many && !w.split { // echo /etc/* is a listing
				sc.add(&sc.lists, w)
			}
		}
	case sc.tail.role == roleCommand && sc.spec.kind == runner:
		// An allow for a runner covers its command, so it must see where that reaches.
		for _, w := range sc.tailWords()[1:] {
			if _, value, ok := strings.Cut(w.text, "="); ok && w.text[0] == '-' {
				w.text = value
			}
			if looksLikePath(w) {
				sc.add(&sc.lists, w)
			}
		}
	}
}

// add puts a file on a list.
func (sc *scan) add(list *[]abi.Word, w word) {
	if w.text == "" || w.is("-") || list != &sc.deletes && isStream(w) {
		return
	}
	*list = sc.r.locate(*list, w, sc.dirs, list != &sc.deletes)
}

func (sc *scan) touch(u *use, stdin string) {
	w := u.word
	switch u.role {
	case roleRead:
		sc.add(&sc.reads, w)
	case roleNames:
		sc.add(&sc.reads, w)
		sc.add(&sc.reads, unknown)
	case roleFilter:
		if !strings.HasPrefix(w.text, "!") {
			sc.add(&sc.reads, w.with(path.Base(w.text)))
		}
	case roleList:
		sc.add(&sc.lists, w)
	case roleWrite:
		sc.add(&sc.writes, w)
	case roleDelete:
		sc.add(&sc.deletes, w)
	case roleEdit:
		sc.add(&sc.reads, w)
		sc.add(&sc.writes, w)
	case roleMove:
		sc.add(&sc.reads, w)
		sc.add(&sc.deletes, w)
	case roleInto:
		sc.into(w)
	case roleGuess:
		sc.guessUse(w)
	case roleSource, roleTarget, roleRemote:
		sc.place(w, u.role)
	case roleHost:
		if scheme, file, _ := cutScheme(w); scheme == "file" {
			sc.add(&sc.reads, file.with(strings.TrimPrefix(file.text, "localhost")))
		} else {
			sc.hosts = append(sc.hosts, hostOf(w))
		}
	case roleRevision:
		if colon := strings.LastIndexByte(w.text, ':'); colon >= 0 && !w.split {
			if listed("/* ../*", w.text) { // git diff also compares files outside a repository
				sc.add(&sc.reads, w)
			}
			w.text = w.text[colon+1:]
		}
		sc.add(&sc.reads, w)
	case roleData:
		sc.data(w)
	case roleMount:
		if file, _, _ := strings.Cut(w.text, ":"); looksLikePath(w.with(file)) {
			sc.add(&sc.reads, w.with(file))
		}
	case rolePatch:
		sc.patch(w, stdin)
	}
}

// into adds what is written when the other operands are put at a place.
func (sc *scan) into(place word) {
	if !sc.r.spend(len(sc.uses)) {
		return
	}
	sources := 0
	for _, u := range sc.uses {
		if u.option == nil && u.word != place && (u.role == roleRead || u.role == roleMove || u.role == roleSource || u.role == roleList) {
			name := u.with(path.Base(u.text[strings.LastIndexByte(u.text, ':')+1:]))
			if name.text == ".." || isStream(place) {
				continue
			}
			sources++
			sc.add(&sc.writes, joinWords("/", place, name))
		}
	}
	isDir := sources > 1 || strings.HasSuffix(place.text, "/") || listed(". ..", path.Base(place.text)) || place.is(sc.r.world.Home)
	if !isDir || sources == 0 {
		sc.add(&sc.writes, place)
	}
}

// place adds an operand that may be on another host.
func (sc *scan) place(w word, role role) {
	host, isRemote := remoteHost(w)
	if isRemote {
		sc.hosts = append(sc.hosts, host)
		return
	}
	if w.open() && isAbsolute(w) && w.text[0] != '/' {
		sc.hosts = append(sc.hosts, anyHost)
	}
	switch _, w, _ = cutScheme(w); role {
	case roleSource:
		sc.add(&sc.reads, w)
	case roleTarget:
		sc.into(w)
	}
}

func (sc *scan) guessUse(w word) {
	if scheme, file, ok := cutScheme(w); scheme == "file" || scheme == "fileb" {
		sc.add(&sc.reads, file)
	} else if ok {
		sc.hosts = append(sc.hosts, hostOf(w))
	} else if looksLikePath(w) {
		sc.add(&sc.reads, w.with(strings.TrimPrefix(w.text, "@")))
	}
}

// looksLikePath reports whether an argument of an unknown kind may well be a file.
func looksLikePath(w word) bool {
	const longest = 1024
	switch {
	case w.glob:
		return w.text != number.text && w.text != signedNumber.text
	case w.text == "" || len(w.text) > longest:
		return false
	case strings.ContainsAny(w.text, blanks):
		return listed("/* ./* ../*", w.text) && !strings.Contains(w.text, "\n")
	}
	return strings.ContainsAny(w.text, "/.") && !isNumber(strings.ReplaceAll(w.text, ".", ""))
}

// data adds the file in @file, name@file, name=@file or name=<file.
func (sc *scan) data(w word) {
	at := strings.IndexAny(w.text, "@<")
	switch {
	case at >= 0 && !strings.ContainsAny(strings.TrimSuffix(w.text[:at], "="), `={"`+blanks):
		file, _, _ := strings.Cut(w.text[at+1:], ";")
		sc.add(&sc.reads, w.with(file))
	case w.mayBeOption():
		sc.add(&sc.reads, unknown)
	}
}

// patch adds the files of a patch, which is on standard input if the word is a dash.
func (sc *scan) patch(w word, stdin string) {
	text := w.spelled("*")
	if w.is("-") {
		text = stdin
	}
	if !sc.r.spend(len(text)) {
		return
	}
	before := len(sc.writes) + len(sc.deletes)
	for change := range patch.Changes(text) {
		list, file := &sc.writes, word{text: change.Path}
		if change.Delete {
			list = &sc.deletes
		}
		if strings.Contains(file.text, "*") {
			file = word{text: strings.ReplaceAll(escape(file.text), `\*`, unknownText), glob: true}
		}
		sc.add(list, file)
	}
	if len(sc.writes)+len(sc.deletes) == before || w.glob {
		sc.add(&sc.writes, unknown)
	}
}

// found returns the paths that find may come upon, one for each of its roots.
func (sc *scan) found() (paths []word) {
	if sc.spec.style&expression == 0 {
		return []word{unknown}
	}
	below, narrows := unknown, !sc.hasAny("-o", "!", "-not", ",") && sc.comesFirst("-name")
	for _, u := range sc.uses {
		if narrows && u.option == sc.spec.options["-name"] {
			if !u.glob && !strings.ContainsAny(u.text, "/[") {
				below.text = unknownText + "/" + u.text
			}
			break
		}
	}
	for _, root := range sc.operands {
		paths = append(paths, joinWords("/", root.word, below))
	}
	if paths == nil {
		paths = []word{below.with("./" + below.text)}
	}
	return paths
}

// comesFirst reports whether a test of find's comes before all its actions.
func (sc *scan) comesFirst(test string) bool {
	for _, flag := range sc.flags {
		if flag.Text == test || listed("-delete -exec* -ok* -print*", flag.Text) {
			return flag.Text == test
		}
	}
	return false
}
