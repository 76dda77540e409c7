package shell

import (
	"math"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A scan sorts the arguments of one command into options and operands, by the
// program's line in the table. Its buffers serve one command after another.
type scan struct {
	r    *reader
	spec *spec // of the innermost subcommand so far
	args []word
	next int // in args

	words, flags, synonyms []abi.Word
	lead                   int // 0 while all options are harmless

	operands []use
	uses     []use // of the values of options, and in the end of all arguments
	tail     use   // the argument from which options are no longer the program's
	env      []binding

	guess, ambiguous int    // see reader.readCommand
	settled          bool   // no subcommand can follow
	noOptions        bool   // after --
	dashes           offset // of the word after --, or zero

	dirs       []word
	runs       []run
	unreadable string

	reads, lists, writes, deletes, hosts []abi.Word
}

// A use is an argument with what the program does with it.
type use struct {
	word
	role   role
	option *option // if it is the value of one
	at     offset
}

func (sc *scan) reset(r *reader, s *spec, args []word, guess int) {
	sc.r, sc.spec, sc.args, sc.next, sc.guess = r, s, args, 1, guess
	sc.words, sc.flags, sc.synonyms, sc.operands, sc.uses = sc.words[:0], sc.flags[:0], sc.synonyms[:0], sc.operands[:0], sc.uses[:0]
	sc.words, sc.operands, sc.uses = slices.Grow(sc.words, len(args)), slices.Grow(sc.operands, len(args)), slices.Grow(sc.uses, len(args))
	sc.lead, sc.ambiguous, sc.settled, sc.noOptions = 0, 0, false, false
	sc.dashes = offset{}
	sc.tail.role, sc.env, sc.runs, sc.unreadable = roleText, nil, sc.runs[:0], ""
}

func (sc *scan) arguments() {
	sc.spec.ready()
	sc.words = append(sc.words, sc.args[0].fact())
	for sc.next < len(sc.args) {
		w := sc.args[sc.next]
		sc.next++
		switch style := sc.spec.style; {
		case sc.noOptions:
			sc.operand(w)
		case w.is("--"):
			sc.noOptions, sc.dashes = style&expression == 0, offset{sc.next, len(sc.words)}
		case len(w.text) > 1 && (w.text[0] == '-' || w.text[0] == '+' && style&plusOptions != 0):
			sc.option(w)
		case style&bundleFirst != 0 && sc.next == 2 && !w.glob:
			sc.bundle(w.with("-"+w.text), true)
		case style&keyValue != 0 && strings.Contains(w.text, "="):
			sc.words = append(sc.words, w.fact())
			sc.long(w)
		case style&expression != 0 && !w.glob && len(w.text) == 1 && strings.Contains("()!,", w.text):
			sc.synonyms = append(sc.synonyms, w.fact())
		default:
			sc.operand(w)
		}
	}
	sc.assignRoles()
}

// here returns the offset of the argument just taken.
func (sc *scan) here() offset { return offset{sc.next - 1, len(sc.words)} }

func (sc *scan) operand(w word) {
	u := use{word: w, at: sc.here()}
	if w.mayBeOption() && !sc.noOptions {
		sc.flags = append(sc.flags, w.fact())
	}
	sc.words = append(sc.words, w.fact())
	if sc.tail.role != roleText {
		if sc.tail.role == roleFile {
			sc.uses = append(sc.uses, use{word: w, role: roleGuess})
		}
		return
	}
	if sc.spec.subs != nil && !sc.settled {
		sc.settled = true
		if sub := sc.spec.subs[w.text]; sub != nil && !w.glob {
			sc.spec, sc.settled = sub.ready(), false
			return
		}
		if sc.spec.style&ownOptions != 0 {
			sc.spec = unlisted.ready()
			return
		}
	}
	if sc.spec.style&assigns != 0 && len(sc.operands) == 0 && sc.assignment(w) {
		return
	}
	if u.role = sc.currentLayout().roleAt(len(sc.operands), math.MaxInt32); u.role.endsOptions() {
		sc.tail = u
		return
	}
	sc.operands, sc.noOptions = append(sc.operands, u), sc.noOptions || sc.spec.style&optionsFirst != 0
}

// assignment takes NAME=value before a wrapped command, or env's lone dash.
func (sc *scan) assignment(w word) bool {
	if w.is("-") {
		sc.endLead()
		return true
	}
	name, value, ok := strings.Cut(w.text, "=")
	if ok = ok && (!w.glob || knownPrefix(w.text) > len(name)); ok {
		sc.env = append(sc.env, binding{name, w.with(value)})
	}
	return ok
}

// endLead records something other than a harmless option.
func (sc *scan) endLead() {
	if sc.lead == 0 {
		sc.lead = len(sc.words)
	}
}

// has reports whether the command has an option, in any spelling.
func (sc *scan) has(name string) bool {
	return slices.Contains(sc.flags, abi.Word{Text: name}) || slices.Contains(sc.synonyms, abi.Word{Text: name})
}

func (sc *scan) hasOption(o *option) bool { return sc.has(o.names[0]) }

func (sc *scan) hasAny(names ...string) bool { return slices.ContainsFunc(names, sc.has) }

// currentLayout returns the roles that operands have, given the options so far.
func (sc *scan) currentLayout() *layout {
	for i := 0; i < len(sc.spec.modes) && len(sc.flags) > 0; i++ {
		if sc.r.spend(len(sc.flags)) && sc.hasAny(sc.spec.modes[i].when...) {
			return &sc.spec.modes[i].layout
		}
	}
	return &sc.spec.layout
}

// assignRoles moves the operands to the uses, now that their number is known.
func (sc *scan) assignRoles() {
	l, operands := sc.currentLayout(), sc.operands
	for i := 0; i < len(sc.uses) && l.options != nil; i++ {
		if role, ok := l.options[sc.uses[i].option]; ok {
			sc.uses[i].role = role
		}
	}
	if sc.spec.implied != nil && len(operands) > 0 && sc.implyOption(operands[0]) {
		operands = operands[1:]
	}
	for i, u := range operands {
		u.role = l.roleAt(i, len(operands))
		if sc.uses = append(sc.uses, u); u.many && l.repeated >= 0 && u.role != l.roles[l.repeated] {
			u.role = l.roles[l.repeated]
			sc.uses = append(sc.uses, u)
		} else if u.many && i == len(operands)-1 && l.repeated >= 0 && l.repeated < len(l.roles)-1 {
			u.role = l.roles[len(l.roles)-1]
			sc.uses = append(sc.uses, u)
		}
	}
	if l.fallback != "" && len(operands) <= l.repeated {
		sc.uses = append(sc.uses, use{word: word{text: l.fallback}, role: l.roles[l.repeated]})
	}
	sc.uses = append(sc.uses, l.always...)
}

// implyOption takes the first operand for the value of an option, such as the
// script of sed, if it may be that. It reports whether it is nothing else.
func (sc *scan) implyOption(first use) bool {
	implied := sc.spec.implied
	given := slices.ContainsFunc(implied, sc.hasOption)
	// BSD's programs take no options after an operand, so a late -e does not count.
	if given && !slices.ContainsFunc(sc.uses, func(u use) bool { return u.at.argv > first.at.argv && slices.Contains(implied, u.option) }) {
		return false
	}
	for _, name := range implied[0].names {
		sc.addFlag(&sc.synonyms, name, first.word, true)
	}
	return !given && !first.many
}
