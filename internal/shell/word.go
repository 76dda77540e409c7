package shell

import (
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// unknownText stands in a pattern for text of which nothing is known. Unlike a
// star it may have slashes and a leading dot. No argument can hold this byte.
const unknownText = "\x00"

// A word is what is known of an argument or a value.
type word struct {
	text string
	glob bool // text is a pattern, with its literal parts escaped

	many      bool // it may be any number of words, each of which fits the pattern
	split     bool // it may be any number of words, which together fit the pattern
	computed  bool // it comes from a command's output, or from braces
	blankless bool // though it is a pattern, it is known not to split
}

var (
	unknown      = word{text: unknownText, glob: true}
	unknownWords = word{text: unknownText, glob: true, many: true, split: true}
	anywhere     = word{text: "/" + unknownText, glob: true}
	number       = word{text: "[0-9]*", glob: true, blankless: true}
	signedNumber = word{text: "[-0-9]*", glob: true, blankless: true}
	pipeFile     = word{text: "/dev/fd/[0-9]*", glob: true, blankless: true}
)

// fact returns the word as rules see it.
func (w word) fact() abi.Word {
	switch {
	case !w.glob:
		return abi.Word{Text: w.text}
	case w.split:
		return abi.Word{Text: "*", Glob: true}
	}
	text := strings.ReplaceAll(w.text, "/"+unknownText+"/", "/*") // there may be no directory between
	return abi.Word{Text: strings.ReplaceAll(text, unknownText, "*"), Glob: true}
}

func (w word) is(text string) bool { return !w.glob && w.text == text }

// open reports whether the word has a stretch of which nothing is known.
func (w word) open() bool { return w.glob && strings.Contains(w.text, unknownText) }

// mayBeOption reports whether an unknown word could start with a dash.
func (w word) mayBeOption() bool {
	return w.split || w.glob && w.text != number.text && strings.IndexAny(w.text, "-*?["+unknownText) == 0
}

// pattern returns a pattern for all that the word may be.
func (w word) pattern() string {
	if w.glob {
		return w.text
	}
	return escape(w.text)
}

// with returns a word for a piece of w's text.
func (w word) with(text string) word {
	w.text = text
	return w
}

// settled returns the word as a literal, if its pattern fits only one text.
func (w word) settled() word {
	if w.glob && !w.split && knownPrefix(w.text) == len(w.text) {
		return word{text: unescape(w.text), computed: w.computed}
	}
	return w
}

// spelled returns the text of the word, with filler where that is unknown.
func (w word) spelled(filler string) string {
	if !w.glob {
		return w.text
	}
	return strings.ReplaceAll(unescape(w.text), unknownText, filler)
}

// joinWords makes one word of several, with sep between them.
func joinWords(sep string, words ...word) word {
	var all word
	for _, w := range words {
		all.glob, all.computed = all.glob || w.glob, all.computed || w.computed
	}
	texts := make([]string, len(words))
	for i, w := range words {
		if texts[i] = w.text; all.glob {
			texts[i] = w.pattern()
		}
	}
	return all.with(strings.Join(texts, sep))
}

const globBytes = `*?[\`

func escape(text string) string {
	if !strings.ContainsAny(text, globBytes) {
		return text
	}
	return string(appendEscaped(nil, text))
}

func appendEscaped(dst []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c == '*' || c == '?' || c == '[' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, text[i])
	}
	return dst
}

func unescape(pattern string) string { return dropBackslashes(pattern, "") }

// dropBackslashes removes each backslash that escapes one of the given bytes, or
// any byte if none is given.
func dropBackslashes(text, before string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (before == "" || strings.IndexByte(before, text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// knownPrefix returns how much of a pattern comes before its first wildcard.
func knownPrefix(pattern string) int {
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case '*', '?', '[', unknownText[0]:
			return i
		}
	}
	return len(pattern)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

func isNumber(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}
