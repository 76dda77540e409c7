package shell

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/abi"
)

// find returns the option with that name, or nil.
func (sc *scan) find(name string) *option {
	if sc.tail.role != roleText {
		return nil
	}
	return sc.spec.options[name]
}

func (sc *scan) option(w word) {
	name, _, valued := strings.Cut(w.text, "=")
	switch {
	case w.glob && knownPrefix(w.text) < len(name) && !sc.takesValue(w.text[:2]):
		sc.endLead()
		sc.flags = append(sc.flags, w.fact())
	case w.text[1] == '-', w.text[0] == '+' && sc.spec.kind != interpreter, len(w.text) > 2 && sc.find(name) != nil && len(name) > 2,
		sc.spec.style&singleDash != 0 && sc.tail.role == roleText, isNumber(w.text[1:]) && sc.find(w.text[:2]) == nil,
		valued && sc.spec == &unlisted && len(name) > 2:
		sc.long(w)
	default:
		sc.bundle(w, sc.spec.kind == interpreter && sc.tail.role == roleText)
	}
	if w.split {
		sc.spill(w)
	}
}

func (sc *scan) takesValue(name string) bool {
	o := sc.find(name)
	return o != nil && (o.takes || o.may)
}

// long takes an option that is a word by itself, with or without "=value".
func (sc *scan) long(w word) {
	name, value, valued := strings.Cut(w.text, "=")
	if sc.spec.style&singleDash != 0 && len(name) > 1 {
		// Such a program takes an option with one dash or two alike.
		other := "-" + name
		if name[1] == '-' {
			other = name[1:]
		}
		sc.addFlag(&sc.synonyms, other, w.with(value), valued)
		if sc.find(name) == nil && sc.find(other) != nil {
			sc.take(sc.find(other), name, w.with(value), valued)
			return
		}
	}
	o := sc.find(name)
	if o == nil && sc.tail.role == roleText {
		written := name
		if o, name = sc.spec.complete(name); o != nil {
			sc.addFlag(&sc.synonyms, written, w.with(value), valued)
		}
	}
	sc.take(o, name, w.with(value), valued)
}

// bundle takes options of one letter each. If apart is set, all their values are
// in the words that follow.
func (sc *scan) bundle(w word, apart bool) {
	if len(w.text) > 2 && !w.glob && !apart && !sc.takesValue(w.text[:2]) {
		sc.synonyms = append(sc.synonyms, abi.Word{Text: w.text}) // it may be one long option
	}
	for i := 1; i < len(w.text); {
		_, size := utf8.DecodeRuneInString(w.text[i:])
		name := w.text[:1+size]
		if i > 1 {
			name = w.text[:1] + w.text[i:i+size]
		}
		i += size
		o, rest := sc.find(name), w.text[i:]
		switch {
		case rest == "", apart:
			sc.take(o, name, word{}, false)
		case o != nil && (o.takes || o.may), o == nil && !isLetter(rest[0]) && !isDigit(rest[0]):
			if sc.spec.subs != nil || sc.spec.parent != nil || o != nil && o.role == roleRead {
				rest = strings.TrimPrefix(rest, "=") // as in kubectl -n=prod and rg -f=list
			}
			sc.take(o, name, w.with(rest), true)
			return
		default:
			sc.record(o, name, word{}, false)
		}
	}
}

// take records an option, with the next word as its value if it needs one.
func (sc *scan) take(o *option, name string, value word, valued bool) {
	if valued || sc.next == len(sc.args) {
		sc.record(o, name, value.settled(), valued)
		return
	}
	for i := 0; o != nil && i < o.extra && sc.next+1 < len(sc.args); i++ {
		if sc.next++; sc.args[sc.next-1].many {
			sc.spill(sc.args[sc.next-1])
		}
	}
	following := sc.args[sc.next]
	switch {
	case o == nil && sc.tail.role == roleText && !strings.HasPrefix(following.text, "-") && !isNumber(strings.TrimPrefix(name, "-")):
		if valued = sc.guessValue(); !valued {
			sc.addValue(&sc.synonyms, name, following)
		}
	case o == nil:
	case o.role == roleExec:
		sc.record(o, name, word{}, false)
		sc.exec(o)
		return
	default:
		valued = o.takes || o.role == roleSuffix && (following.is("") || sc.isBackupSuffix())
	}
	if valued {
		sc.next++
	}
	sc.record(o, name, following, valued)
	if valued && following.many {
		sc.spill(following)
	}
}

// isBackupSuffix reports whether the next word is like the .bak of BSD's
// sed -i .bak s/a/b/ file, and cannot be GNU's first operand.
func (sc *scan) isBackupSuffix() bool {
	rest := sc.args[sc.next:]
	return len(rest) > 2 && len(sc.operands) == 0 && !rest[0].glob && strings.HasPrefix(rest[0].text, ".") &&
		!slices.ContainsFunc(rest, func(w word) bool { return strings.HasPrefix(w.text, "-") }) &&
		!slices.ContainsFunc(sc.spec.implied, sc.hasOption)
}

// guessValue says whether, in this reading, an unknown option takes the next
// word. That matters only where a subcommand or a wrapped command may follow.
func (sc *scan) guessValue() bool {
	const deepestSubcommand = 3
	s := sc.spec
	open := (s == &unlisted && !sc.settled || s.subs != nil) && len(sc.words) < deepestSubcommand
	if roles := s.layout.roles; len(roles) > 0 && (roles[len(roles)-1] == roleCommand || roles[len(roles)-1] == roleLine) {
		open = true
	}
	if !open || sc.next+1 == len(sc.args) {
		return false
	}
	sc.ambiguous++
	return sc.guess>>min(sc.ambiguous-1, maxAmbiguous-1)&1 != 0
}

// spill records the further words that the value of an option may turn into.
func (sc *scan) spill(w word) {
	if w.split {
		w = unknownWords
	}
	if sc.words = append(sc.words, w.fact()); w.mayBeOption() {
		sc.flags = append(sc.flags, w.fact())
	}
	sc.endLead()
	if l := &sc.spec.layout; l.repeated >= 0 && sc.tail.role == roleText {
		sc.uses = append(sc.uses, use{word: w, role: l.roles[l.repeated]})
	}
}

func (sc *scan) record(o *option, name string, value word, valued bool) {
	sc.addFlag(&sc.flags, name, value, valued)
	if o == nil || !o.harmless {
		sc.endLead()
	}
	if o == nil {
		if valued && (sc.tail.role == roleText || sc.tail.role == roleFile) {
			sc.uses = append(sc.uses, use{word: value, role: roleGuess, option: &unlistedOption})
		}
		return
	}
	for _, other := range o.names {
		if other != name {
			sc.addFlag(&sc.synonyms, other, value, valued)
		}
	}
	if !valued {
		return
	}
	u := use{word: value, role: o.role, option: o, at: sc.here()}
	if !o.role.endsOptions() {
		sc.uses = append(sc.uses, u)
		return
	}
	if sc.tail = u; o.role == roleCommand {
		sc.words = append(sc.words, value.fact())
	}
}

// unlistedOption stands for every option that is not in the table.
var unlistedOption = option{names: []string{""}}

func (sc *scan) addFlag(list *[]abi.Word, name string, value word, valued bool) {
	if *list = append(*list, abi.Word{Text: name}); valued {
		sc.addValue(list, name, value)
	}
}

func (sc *scan) addValue(list *[]abi.Word, name string, value word) {
	if flag := value.fact(); sc.r.spend(len(flag.Text)) {
		flag.Text = sc.r.texts.Join(name, '=', flag.Text)
		*list = append(*list, flag)
	}
}
