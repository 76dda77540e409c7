package shell

import (
	"slices"
	"strings"
)

// This file has the programs that add arguments to the command that they run.

// exec takes the command after find's -exec or fd's -x.
func (sc *scan) exec(o *option) {
	start := sc.next
	for ; sc.next < len(sc.args); sc.next++ {
		if w := sc.args[sc.next]; w.is(";") || w.is("+") && sc.args[sc.next-1].is("{}") {
			break
		}
	}
	words := sc.args[start:sc.next]
	sc.next = min(sc.next+1, len(sc.args))
	if len(words) == 0 {
		return
	}
	n := run{words: words, at: offset{start, nowhere.words}}
	if strings.HasSuffix(o.names[0], "dir") {
		n.dirs = []word{anywhere}
	}
	for _, w := range words {
		if w.split || w.text == unknownText { // it may end the command, and more options follow
			sc.flags = append(sc.flags, unknown.fact())
			break
		}
	}
	sc.runs = append(sc.runs, n)
}

// fillFound puts what find finds in the place of {}.
func (sc *scan) fillFound(n *run) {
	if n.dirs == nil {
		n.dirs = sc.dirs
	}
	if !sc.r.spend(wordCost * len(sc.args)) {
		return
	}
	words, replaced := sc.replace(n.words, "{}", sc.found())
	if !replaced && sc.spec.style&expression == 0 {
		words = append(words, unknown)
	}
	n.words = words
}

// replace returns words with values in the place of a marker, and whether it was there.
func (sc *scan) replace(words []word, marker string, values []word) (out []word, replaced bool) {
	for _, w := range words {
		switch {
		case w.is(marker) && sc.r.spend(wordCost*len(values)):
			out, replaced = append(out, values...), true
		case marker != "" && strings.Contains(w.text, marker):
			w.text, w.glob = strings.ReplaceAll(w.pattern(), escape(marker), unknownText), true
			out, replaced = append(out, w), true
		default:
			out = append(out, w)
		}
	}
	return out, replaced
}

// fed returns the command that xargs runs. It always has an unknown word, but
// what is known of the input is there too, for restrictions to see.
func (sc *scan) fed(words []word, in *input) []word {
	var known []word
	switch {
	case in == nil || !in.fed || in.text.text == unknownText:
	case in.text.glob && !strings.ContainsAny(in.text.text, blanks):
		known = []word{{text: in.text.text, glob: true}}
	case !in.text.glob:
		for field := range strings.FieldsSeq(in.text.text) {
			if len(known) < maxLoopWords {
				known = append(known, word{text: strings.Trim(field, `"'`), computed: true})
			}
		}
	}
	marker := ""
	if sc.hasOwn("-i") || sc.hasOwn("--replace") {
		marker = "{}"
	}
	for _, u := range sc.uses {
		if u.option != nil && listed("-I -i -J", u.option.names[0]) {
			if marker = u.text; u.glob {
				sc.unreadable = "the text that xargs replaces is computed"
			}
		}
	}
	if marker == "" {
		return slices.Concat(words, known, []word{unknownWords})
	}
	out, replaced := sc.replace(words, marker, append(known, unknown))
	if !replaced && sc.hasOwn("-J") || sc.hasOwn("-n") || sc.hasOwn("-L") || sc.hasOwn("-l") { // which may turn replacing off
		out = append(out, unknownWords)
	}
	return out
}

// hasOwn reports whether an option comes before the command that is run.
func (sc *scan) hasOwn(name string) bool {
	return sc.has(name) && slices.ContainsFunc(sc.args[1:sc.tail.at.argv], func(w word) bool {
		return strings.HasPrefix(w.text, name) || len(name) == 2 && strings.HasPrefix(w.text, "-") && strings.HasSuffix(w.text, name[1:])
	})
}

// parallel finds the script that GNU parallel runs for each of its inputs.
func (sc *scan) parallel() {
	words := sc.tailWords()
	args := []word{unknown}
	if end := slices.IndexFunc(words, func(w word) bool { return strings.HasPrefix(w.text, ":::") }); end >= 0 {
		words, args = words[:end], append(args, words[end+1:]...)
	}
	if len(words) == 0 { // each input is a script
		for _, input := range args[1:] {
			sc.addRun(run{script: input, at: sc.tail.at})
		}
		return
	}
	if len(words) > 1 && strings.ContainsAny(words[len(words)-1].text, blanks) { // with -q, the words stay as they are
		sc.addRun(run{words: words, at: nowhere})
	}
	script := joinWords(" ", words...)
	if script.text = strings.ReplaceAll(script.text, "{}", `"$@"`); !strings.Contains(script.text, `"$@"`) {
		script.text += ` "$@"`
	}
	sc.addRun(run{script: script, args: append(args, unknownWords), at: sc.tail.at})
}
