package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzWordsAndGlobs holds the readers of examples and of globs to naive ones.
func FuzzWordsAndGlobs(f *testing.F) {
	for _, s := range []string{
		`git commit -m "a \"b\" \c" 'd\' e\ f # g`, "a\\\nb\n#c\nd \\\n e", `a#b ""`, `"a`, `a\`,
		"a{b,c{d,}}{e}{f,g}", `{a\,b,[,}]}`, "{{a,b}}", "{a,{b}", "[!]a-c]", `[a\]`, "[b-a]", "[[:alpha:]]",
	} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if !utf8.ValidString(s) || len(s) > 200 {
			return
		}
		got, ok := splitWords(s)
		if want, valid := naiveWords(s); ok != valid || !slices.Equal(got, want) {
			t.Errorf("words of %q: got %q, %v; want %q, %v", s, got, ok, want, valid)
		}
		globs, err := expandGlob(s)
		if err != nil {
			// Past their common ground, path.Match is the stricter of the two.
			if _, bad := path.Match(s, ""); bad == nil && !strings.ContainsAny(s, "{!:-") {
				t.Errorf("glob %q: %v", s, err)
			}
		} else if want := naiveGlobs(globPiece.FindAllString(s, -1)); !slices.Equal(globs, want) {
			t.Errorf("glob %q: got %q, want %q", s, globs, want)
		}
	})
}

const wordPiece = `(?s:\\.|'[^']*'|"(?:[^"\\]|\\.)*"|[^ \t\n'"\\])`

var (
	nextToken  = regexp.MustCompile(`^(?:[ \t\n]|#.*|(` + wordPiece + `+))`)
	wordPieces = regexp.MustCompile(wordPiece)
	inQuotes   = strings.NewReplacer("\\\n", "", `\$`, "$", "\\`", "`", `\"`, `"`, `\\`, `\`)
	globPiece  = regexp.MustCompile(`(?s)\\.|\[(?:[!^](?:\\.|[^\\])|\\.|[^\\!^])(?:\\.|[^\\\]])*\]|.`)
)

func naiveWords(s string) (words []string, ok bool) {
	for s != "" {
		token := nextToken.FindStringSubmatch(s)
		if token == nil {
			return nil, false
		}
		if s = s[len(token[0]):]; token[1] == "" {
			continue
		}
		words = append(words, wordPieces.ReplaceAllStringFunc(token[1], func(piece string) string {
			switch piece[0] {
			case '\\':
				return strings.TrimPrefix(piece[1:], "\n")
			case '\'':
				return piece[1 : len(piece)-1]
			case '"':
				return inQuotes.Replace(piece[1 : len(piece)-1])
			}
			return piece
		}))
	}
	return words, true
}

// naiveGlobs expands the first brace that has a comma and a match.
func naiveGlobs(pieces []string) (globs []string) {
	for open := range pieces {
		cuts, depth := []int{open}, 0
		for i := open; pieces[open] == "{" && i < len(pieces); i++ {
			depth += map[string]int{"{": 1, "}": -1}[pieces[i]]
			if depth == 1 && pieces[i] == "," || depth == 0 {
				cuts = append(cuts, i)
			}
			if depth > 0 {
				continue
			}
			for j := 1; len(cuts) > 2 && j < len(cuts); j++ {
				globs = append(globs, naiveGlobs(slices.Concat(pieces[:open], pieces[cuts[j-1]+1:cuts[j]], pieces[i+1:]))...)
			}
			break
		}
		if globs != nil {
			return globs
		}
	}
	return []string{strings.Join(pieces, "")}
}
