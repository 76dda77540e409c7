package mask

import (
	"strings"
	"unicode/utf8"
)

// wholeWord stands for the quotes around an argument, which never close.
const wholeWord = 1

// A scanner goes over a text word by word. It follows quotes and commands only
// roughly, since the text may be shell, code, JSON or prose.
type scanner struct {
	*Masker
	s    string
	out  []byte // s[:done], masked
	done int

	quote          byte    // that is open, or 0
	program        program // of the current command, if it is a known one
	prior, earlier string  // the two words before
	inURL          bool    // no blank has come since ://
	wanted         want    // of the next argument
}

// A want is what a flag says of its value.
type want uint8

const (
	wantNothing want = iota
	wantSecret
	wantPair
)

// scan masks s, which starts within quote.
func (sc *scanner) scan(s string, quote byte) string {
	if !utf8.ValidString(s) {
		s, sc.changed = strings.ToValidUTF8(s, "\uFFFD"), true
	}
	sc.s, sc.out, sc.done, sc.quote, sc.wanted, sc.inURL = s, nil, 0, quote, wantNothing, false
	for i := 0; i < len(s); {
		if sc.program.operand > 0 && sc.startsOperand(i) {
			if next := sc.programOperand(i); next > i {
				i = next
				continue
			}
		}
		if !isName(s[i]) {
			i = sc.mark(i)
			continue
		}
		end := span(s, i, isName)
		name := s[i:end]
		i = sc.word(i, end)
		sc.prior, sc.earlier = name, sc.prior
	}
	if sc.out != nil {
		s = string(append(sc.out, s[sc.done:]...))
	}
	return sc.again(s)
}

// argument masks the next word of a command.
func (sc *scanner) argument(word string) string {
	if sc.program.operand == 1 && !sc.program.spares(word) {
		sc.wanted = wantSecret
	}
	switch wanted := sc.wanted; {
	case wanted != wantNothing && !strings.HasPrefix(word, "-"):
		sc.s, sc.out, sc.done, sc.wanted = word, nil, 0, wantNothing
		sc.hideAs(wanted, 0, len(word))
		sc.prior, sc.earlier = "", ""
		if sc.out == nil {
			return sc.scan(word, wholeWord)
		}
		return string(append(sc.out, word[sc.done:]...))
	case strings.HasPrefix(word, "*** Begin Patch"):
		return sc.Patch(word)
	case isScriptFlag(sc.prior), strings.Contains(word, "\n"):
		return sc.Text(sc.withoutBodies(word))
	}
	return sc.scan(word, wholeWord)
}

// isScriptFlag reports whether word is like the -lc of "bash -lc".
func isScriptFlag(word string) bool {
	return len(word) <= 5 && at(word, 0) == '-' && strings.HasSuffix(word, "c") || word == "-Command"
}

// hide masks s[start:end], and returns where to go on.
func (sc *scanner) hide(start, end int) int {
	if start >= sc.done && start < end && !harmless(sc.s[start:end]) {
		sc.out = append(append(sc.out, sc.s[sc.done:start]...), sc.secret(sc.s[start:end])...)
		sc.done = end
	}
	return end
}

// hideAs masks s[start:end], or only the password if it is a pair.
func (sc *scanner) hideAs(w want, start, end int) int {
	if w == wantPair {
		switch n := strings.IndexAny(sc.s[start:end], ":%,"); {
		case n < 0:
			return start
		case start+n+1 == end: // a token as the user, with no password
			return sc.hide(start, end-1)
		default:
			start += n + 1
		}
	}
	return sc.hideText(start, end)
}

// hideText is hide for text in which a shell may expand something.
func (sc *scanner) hideText(start, end int) int {
	value := sc.s[start:end]
	if isReference(value) {
		return start
	}
	if before := at(sc.s, start-1); before != '\'' && sc.quote != '\'' && sc.quote != wholeWord {
		if n := substitution(value); n >= 0 {
			end = start + n // the command in it is to be kept
		}
	}
	return sc.hide(start, end)
}

// isReference reports whether value only names a variable.
func isReference(value string) bool {
	name, ok := strings.CutPrefix(strings.TrimPrefix(value, `\`), "$")
	if inner, braced := strings.CutPrefix(name, "{"); ok && braced {
		return strings.HasPrefix(inner, "{") || strings.TrimLeft(inner[span(inner, 0, isIdent):], ":-?") == "}"
	}
	lower := span(name, 0, func(c byte) bool { return c-'a' < 26 || c == '_' }) == len(name)
	return ok && (lower || isConstant(name))
}

func substitution(value string) int {
	for i := range len(value) {
		if value[i] == '`' && strings.Contains(value[i+1:], "`") || value[i] == '$' && at(value, i+1) == '(' {
			return i
		}
	}
	return -1
}

// mark takes the byte at i, which is no part of a name.
func (sc *scanner) mark(i int) int {
	s := sc.s
	switch c := s[i]; {
	case c == ' ':
		sc.inURL = false
	case c == '\\':
		return i + 2 // so "\nTOKEN" is a line break and a name
	case c == '%' && isDigit(at(s, i+1)) && isAlnum(at(s, i+2)):
		return sc.escaped(i)
	case c == ':' && strings.HasPrefix(s[i:], "://"):
		sc.inURL = true
		return max(i+3, sc.hideText(userinfo(s, i+3)))
	case c == '<' && strings.HasPrefix(s[i:], "<<<"):
		return sc.hereString(i)
	case c == sc.quote && c != wholeWord:
		sc.quote = 0
	case isQuote(c) && sc.quote == 0 && !isApostrophe(s, i):
		sc.quote = c
	case c == '\n' && sc.quote != wholeWord, sc.quote == 0 && in(c, ";|&"):
		sc.quote, sc.program, sc.prior, sc.earlier = 0, program{}, "", ""
	}
	return i + 1
}

// isApostrophe tells "don't" from the quote of -p'secret'.
func isApostrophe(s string, i int) bool {
	return s[i] == '\'' && isLetter(at(s, i-1)) && isLetter(at(s, i+1)) && at(s, i-2) != '-'
}

// word takes the name s[i:end], and any secret that it introduces.
func (sc *scanner) word(i, end int) int {
	if next := sc.shaped(i, end); next > 0 {
		return next
	}
	if next := sc.programWord(i, end); next > 0 {
		return next
	}
	if next := sc.cued(i, end); next > 0 {
		return next
	}
	if next := sc.inCode(i, end); next > 0 {
		return next
	}
	if next := sc.named(i, end); next > end {
		return next
	}
	return max(end, sc.random(i, end))
}

// shaped masks what is known by its shape at s[i:end]. It returns 0 if there is nothing.
func (sc *scanner) shaped(i, end int) int {
	if start, stop := keyBlock(sc.s, i); start < stop {
		return sc.hide(start, stop)
	}
	if at(sc.s, end) == '/' {
		if start, stop := webhook(sc.s, i, end); start < stop {
			return sc.hide(start, stop)
		}
	}
	if next := sc.tokens(i, end); next > 0 {
		return next
	}
	return sc.inPath(i, end)
}

// tokens masks the tokens that start in s[i:end]. It returns 0 if there are none.
func (sc *scanner) tokens(i, end int) (next int) {
	const maxTries = 16 // a word has few parts, and a try may read all the rest
	if end-i < shortestToken && !strings.Contains(sc.s[i:end], "_") {
		return 0 // only a token with _ in its prefix can have what ends a name early
	}
	for tries := 0; i < end && tries < maxTries; tries++ {
		if stop := tokenAt(sc.s, i); stop > i {
			return sc.hide(i, stop)
		}
		i = span(sc.s, i, isAlnum) + 1
	}
	return 0
}
