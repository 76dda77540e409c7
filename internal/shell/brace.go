package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Past these bounds, a word with braces is unknown.
const (
	maxBraceWords = 256
	maxBraceBytes = 2048
)

// braces returns the words that brace expansion makes of one, and whether it had
// any effect.
func (e *expansion) braces(parts []syntax.WordPart) ([][]syntax.WordPart, bool) {
	same := [][]syntax.WordPart{parts}
	if !slices.ContainsFunc(parts, func(p syntax.WordPart) bool {
		lit, ok := p.(*syntax.Lit)
		return ok && strings.Contains(lit.Value, "{")
	}) {
		return same, false
	}
	template := templateOf(parts)
	if !strings.Contains(template, ",") && !strings.Contains(template, "..") {
		return same, false
	}
	texts, ok := e.expandBraces(nil, template)
	if ok && len(texts) == 1 && texts[0] == template {
		return same, false
	}
	e.guesses++
	if e.dialect == posix || strings.Contains(template, unknownText+"{") || strings.Contains(template, unknownText+"}") {
		e.unproven("shells may differ on the braces in a word")
	}
	if !ok {
		e.parts(parts) // for the commands within
		e.done, e.started = []word{unknownWords}, false
		return nil, true
	}
	words := make([][]syntax.WordPart, len(texts))
	for i, text := range texts {
		words[i] = fillTemplate(text, parts)
	}
	return words, true
}

// templateOf returns the bare text of a word, with each of its other parts as an
// index between two NULs.
func templateOf(parts []syntax.WordPart) string {
	var b strings.Builder
	for i, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			b.WriteString(lit.Value)
		} else {
			b.WriteString(unknownText + strconv.Itoa(i) + unknownText)
		}
	}
	return b.String()
}

func fillTemplate(template string, parts []syntax.WordPart) (filled []syntax.WordPart) {
	for i, piece := range strings.Split(template, unknownText) {
		if i%2 == 1 {
			index, _ := strconv.Atoi(piece)
			filled = append(filled, parts[index])
		} else if piece != "" {
			filled = append(filled, &syntax.Lit{Value: piece})
		}
	}
	return filled
}

// expandBraces appends the expansions of text, or reports that they are too many.
func (r *reader) expandBraces(texts []string, text string) ([]string, bool) {
	if len(text) > maxBraceBytes || len(texts) >= maxBraceWords {
		return nil, false
	}
	for open := 0; open < len(text); open++ {
		switch text[open] {
		case '\\':
			open++
		case '{':
			items, end := braceItems(text, open)
			if !r.spend(len(text)) || len(items) > maxBraceWords {
				return nil, false
			}
			ok := true
			for i := 0; ok && i < len(items); i++ {
				texts, ok = r.expandBraces(texts, text[:open]+items[i]+text[end:])
			}
			if items != nil {
				return texts, ok
			}
		}
	}
	return append(texts, text), true
}

// braceItems returns the alternatives of the group that opens at text[open], and
// where it ends. It returns none if the braces there stand for themselves.
func braceItems(text string, open int) (items []string, end int) {
	depth, start := 0, open+1
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == ',' && depth == 0:
			items, start = append(items, text[start:i]), i+1
		case c == '}' && items != nil:
			return append(items, text[start:i]), i + 1
		case c == '}':
			// Without a comma or a sequence so far, bash looks on for another }.
			if items := sequence(text[start:i]); items != nil || i == open+1 && open == 0 {
				return items, i + 1
			}
		}
	}
	return nil, 0
}

// sequence returns the items of "1..9", "a..z" or "0..10..2", up to one more
// than the bound.
func sequence(text string) (items []string) {
	from, rest, _ := strings.Cut(text, "..")
	to, by, stepped := strings.Cut(rest, "..")
	step, err := strconv.ParseInt(by, 10, 32)
	if stepped && err != nil {
		return nil
	}
	step = max(step, -step, 1)
	first, err1 := strconv.ParseInt(from, 10, 62)
	last, err2 := strconv.ParseInt(to, 10, 62)
	format := "%d"
	switch {
	case len(from) == 1 && len(to) == 1 && isLetter(from[0]) && isLetter(to[0]):
		first, last, format = int64(from[0]), int64(to[0]), `\%c`
	case err1 != nil || err2 != nil:
		return nil
	case isPadded(from) || isPadded(to):
		format = "%0" + strconv.Itoa(max(len(from), len(to))) + "d"
	}
	count := max(last-first, first-last)/step + 1
	if last < first {
		step = -step
	}
	for i := range min(count, maxBraceWords+1) {
		items = append(items, fmt.Sprintf(format, first+i*step))
	}
	return items
}

func isPadded(n string) bool {
	n = strings.TrimPrefix(n, "-")
	return len(n) > 1 && n[0] == '0'
}
