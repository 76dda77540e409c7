package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An expansion turns the parts of one word of a script into the words that a
// command gets, and reads the commands that it meets on the way.
type expansion struct {
	*reader
	state  *state
	in     *input
	whole  bool // the result is one word, with no splitting and no file names
	braced bool // it is one of several that braces made

	done    []word
	pattern []byte // of the word in the making
	next    word   // all else about that word
	started bool
	bracket int // 1 + where a [ stands in pattern that nothing has closed yet
}

// pushFields expands an argument onto the stack of words.
func (r *reader) pushFields(w *syntax.Word, s *state, in *input) {
	r.checkEnd(w)
	if text, ok := literal(w); ok {
		r.stack = append(r.stack, word{text: text})
		return
	}
	e := expansion{reader: r, state: s, in: in}
	alternatives, braced := e.braces(w.Parts)
	e.braced = braced
	for _, parts := range alternatives {
		e.parts(parts)
		e.endWord()
	}
	for _, w := range e.done {
		w.computed = w.computed || braced
		r.stack = append(r.stack, w)
	}
}

// value expands a word that stays one word, as the value of an assignment does.
func (r *reader) value(w *syntax.Word, s *state, in *input) word {
	if w == nil {
		return word{}
	}
	r.checkEnd(w)
	if text, ok := literal(w); ok {
		return word{text: text}
	}
	e := expansion{reader: r, state: s, in: in, whole: true}
	e.parts(w.Parts)
	return e.result()
}

// mayExpand has the bytes that keep a bare word from being its own value.
var mayExpand = [256]bool{'\\': true, '*': true, '?': true, '[': true, '{': true, '~': true}

// literal returns the text of a word in the forms that nearly all words have.
func literal(w *syntax.Word) (string, bool) {
	if len(w.Parts) != 1 {
		return "", false
	}
	switch p := w.Parts[0].(type) {
	case *syntax.Lit:
		for _, c := range []byte(p.Value) {
			if mayExpand[c] {
				return "", false
			}
		}
		return p.Value, !strings.HasPrefix(p.Value, "=")
	case *syntax.SglQuoted:
		return p.Value, !p.Dollar
	case *syntax.DblQuoted:
		if len(p.Parts) == 1 && !p.Dollar {
			if lit, ok := p.Parts[0].(*syntax.Lit); ok {
				return dropBackslashes(lit.Value, escapedInQuotes), true
			}
		}
	}
	return "", false
}

const (
	escapedInHeredoc = "$`\\"
	escapedInQuotes  = escapedInHeredoc + `"`
)

func (e *expansion) parts(parts []syntax.WordPart) {
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if i == 0 {
				text = e.wordStart(text, len(parts) == 1)
			}
			e.bare(text)
		case *syntax.SglQuoted:
			e.add(e.singleQuoted(p))
		case *syntax.DblQuoted:
			if p.Dollar {
				e.unproven(`the script has a $"..." string`)
			}
			e.started = e.started || len(p.Parts) == 0
			e.quoted(p.Parts, escapedInQuotes)
		default:
			e.substitute(part, false)
		}
	}
}

func (e *expansion) quoted(parts []syntax.WordPart, escaped string) {
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			e.add(word{text: dropBackslashes(lit.Value, escaped)})
		} else {
			e.substitute(part, true)
		}
	}
}

func (e *expansion) singleQuoted(p *syntax.SglQuoted) word {
	if !p.Dollar {
		return word{text: p.Value}
	}
	if e.dialect == posix {
		if e.unproven("not every sh knows $'...'"); strings.Contains(p.Value, `\'`) {
			e.misread("not every sh knows $'...'")
		}
	}
	text, exact := decodeEscapes(p.Value)
	if !exact {
		e.unproven("a $'...' string has an escape on which shells differ")
	}
	return word{text: text, computed: !exact}
}

// wordStart expands what is special only at the start of a word, or after the =
// of one that looks like an assignment. It returns the rest of the text.
func (e *expansion) wordStart(text string, wholeWord bool) string {
	if e.dialect == zsh && len(text) > 1 && text[0] == '=' && isLetter(text[1]) {
		e.add(anywhere.with(anywhere.text + "/")) // the path of a program
		return text[1:]
	}
	if name, _, ok := strings.Cut(text, "=~"); ok && !e.braced && !e.whole && syntax.ValidName(name) {
		e.add(word{text: text[:len(name)+1]})
		text = text[len(name)+1:]
	}
	prefix, _, slash := strings.Cut(text, "/")
	if !strings.HasPrefix(prefix, "~") || !slash && !wholeWord || strings.ContainsAny(prefix, globBytes) {
		return text
	}
	e.add(e.tilde(prefix[1:]))
	return text[len(prefix):]
}

func (e *expansion) tilde(user string) word {
	e.guesses++
	home := e.world.Home
	switch {
	case user == "":
		return e.variable(e.state, "HOME")
	case user == "+":
		return e.variable(e.state, "PWD")
	case !isLetter(user[0]) || home == "":
		return unknown
	case user == "root":
		home = "/root"
	case home == "/root":
		home = "/home/" + user
	default:
		home = path.Join(path.Dir(home), user)
	}
	return word{text: escape(home), glob: true} // a good guess, and no more
}

// bare adds text that is not quoted.
func (e *expansion) bare(text string) {
	for i := 0; i < len(text); i++ {
		e.started = true
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			e.pattern = appendEscaped(e.pattern, text[i:i+1])
		case e.whole:
			e.pattern = appendEscaped(e.pattern, text[i:i+1])
		case c == '*' || c == '?':
			if c == '?' || i == 0 || text[i-1] != '*' || i > 1 && text[i-2] == '\\' {
				e.pattern = append(e.pattern, c)
			}
			e.next.glob, e.next.many = true, true
		case c == '[' && e.bracket == 0:
			e.bracket = len(e.pattern) + 1
			e.pattern = append(e.pattern, `\[`...)
		case c == ']' && e.bracket > 0:
			e.closeBracket()
		default:
			if e.pattern = appendEscaped(e.pattern, text[i:i+1]); c == '/' {
				e.bracket = 0
			}
		}
	}
}

// closeBracket makes a class of what follows the open bracket, if it ends here.
func (e *expansion) closeBracket() {
	start := e.bracket - 1
	inside := string(e.pattern[start+len(`\[`):])
	named := strings.Contains(inside, `\[`) // as in [[:alpha:]]
	if inside == "" || inside == "!" || inside == "^" || strings.Count(inside, `\[:`) > strings.Count(inside, ":]") && len(inside) < 64 {
		e.pattern = append(e.pattern, ']')
		return
	}
	class := "[" + inside + "]"
	if strings.Contains(inside, unknownText) {
		class = unknownText
	} else if named {
		class = "?"
	}
	e.pattern = append(e.pattern[:start], class...)
	e.next.glob, e.next.many, e.bracket = true, true, 0
}

// add adds a value as it is.
func (e *expansion) add(v word) {
	if !e.spend(len(v.text)) {
		return
	}
	if v.glob {
		e.next.blankless = v.blankless && (e.next.blankless || !e.next.glob)
		e.pattern = append(e.pattern, v.text...)
	} else {
		e.pattern = appendEscaped(e.pattern, v.text)
	}
	e.next.glob, e.next.computed, e.started = e.next.glob || v.glob, e.next.computed || v.computed, true
}

// addSplit adds a value that is not quoted, which the shell cuts at blanks and
// takes as a pattern.
func (e *expansion) addSplit(v word) {
	switch {
	case e.whole, v.blankless:
		e.add(v)
	case v.glob, e.reassigned&inheritedIFS != 0:
		e.add(word{text: v.pattern(), glob: true, computed: v.computed})
		e.next.split, e.next.many = true, true
	case e.spend(len(v.text)):
		if e.dialect == zsh && strings.ContainsAny(v.text, blanks+globBytes) {
			e.unproven("zsh and bash split a variable differently")
		}
		for text := v.text; text != ""; {
			end := strings.IndexAny(text, blanks)
			if end < 0 {
				end = len(text)
			}
			e.next.computed = e.next.computed || v.computed
			if e.bare(strings.ReplaceAll(text[:end], `\`, `\\`)); end < len(text) {
				e.endWord()
			}
			text = strings.TrimLeft(text[end:], blanks)
		}
	}
}

const blanks = " \t\n"

func (e *expansion) endWord() {
	if e.started && e.spend(wordCost) {
		e.done = append(e.done, e.result())
	}
	e.pattern, e.next, e.started, e.bracket = e.pattern[:0], word{}, false, 0
}

// result returns the word in the making.
func (e *expansion) result() word {
	w := e.next.with(string(e.pattern))
	if !w.glob {
		return w.with(unescape(w.text))
	}
	e.guesses++
	w.blankless = w.blankless && !w.many && !strings.ContainsAny(w.text, blanks)
	return w
}
