package rules

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/rules/internal/dialect"
)

// Limits on one glob.
const (
	maxGlobBytes  = 4096
	maxExpansions = 1024
)

// expandGlob checks a glob, and returns the globs that its braces stand for. As
// in a shell, braces with no comma between them are text.
func expandGlob(glob string) (globs []string, _ error) {
	if len(glob) > maxGlobBytes {
		return nil, fmt.Errorf("it is longer than %d bytes", maxGlobBytes)
	}
	for stack := []string{glob}; len(stack) > 0; {
		glob, stack = stack[len(stack)-1], stack[:len(stack)-1]
		cuts, err := braces(glob)
		if err != nil {
			return nil, err
		}
		if cuts == nil {
			globs = append(globs, glob)
		}
		for i := len(cuts) - 1; i > 0; i-- {
			stack = append(stack, glob[:cuts[0]]+glob[cuts[i-1]+1:cuts[i]]+glob[cuts[len(cuts)-1]+1:])
		}
		if len(globs)+len(stack) > maxExpansions {
			return nil, fmt.Errorf("its braces stand for more than %d globs", maxExpansions)
		}
	}
	return globs, nil
}

// braces returns the offsets of the braces and commas of the leftmost group, or
// nil. It checks the rest of the glob's syntax on the way.
func braces(glob string) (first []int, _ error) {
	var open [][]int
	for i := 0; i < len(glob); i++ {
		switch c, top := glob[i], len(open)-1; {
		case c == '\\':
			if i++; i == len(glob) {
				return nil, errors.New("it ends in a backslash")
			}
		case c == '[':
			n, err := classLength(glob[i:])
			if err != nil {
				return nil, err
			}
			i += n - 1
		case c == '{':
			open = append(open, []int{i})
		case c == ',' && top >= 0:
			open[top] = append(open[top], i)
		case c == '}' && top >= 0:
			if group := open[top]; len(group) > 1 && (first == nil || group[0] < first[0]) {
				first = append(group, i)
			}
			open = open[:top]
		}
	}
	if slices.ContainsFunc(open, func(group []int) bool { return len(group) > 1 }) {
		return nil, dialect.Hintf(`write \{ for a brace`, "a { is never closed")
	}
	return first, nil
}

// classLength returns the length of the [class] that s starts with.
func classLength(s string) (int, error) {
	i := 1
	next := func() rune {
		if s[i] == '\\' && i+1 < len(s) {
			i++
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		i += size
		return r
	}
	if strings.HasPrefix(s, "[!") || strings.HasPrefix(s, "[^") {
		i++
	}
	for first := i; i < len(s); {
		switch {
		case s[i] == ']' && i > first:
			return i + 1, nil
		case strings.HasPrefix(s[i:], "[:"):
			return 0, dialect.Hintf("write ranges, such as [a-z0-9]", "named classes are not supported")
		}
		if low := next(); i+1 < len(s) && s[i] == '-' && s[i+1] != ']' {
			if i++; next() < low {
				return 0, errors.New("a range runs backwards")
			}
		}
	}
	return 0, dialect.Hintf(`write \[ for a bracket`, "a [ is never closed")
}

// pathGlobs returns globs for paths in the form that [ruleset.Condition] has.
func pathGlobs(globs []string) (clean []string, _ error) {
	for _, glob := range globs {
		p, err := pathGlob(glob)
		if err != nil {
			return nil, fmt.Errorf("path %.80q: %w", glob, err)
		}
		clean = append(clean, p)
	}
	return clean, nil
}

func pathGlob(glob string) (string, error) {
	first, rest, nested := strings.Cut(glob, "/")
	switch {
	case glob == "":
		return "", errors.New("it is empty")
	case slices.Contains(strings.Split(glob, "/"), ".."):
		return "", dialect.Hintf("start from / or ~/, or say outside = True", ".. is not supported")
	case nested && (first == "$HOME" || first == "${HOME}" || first == "$PWD" || len(first) > 1 && first[0] == '~'):
		return "", dialect.Hintf("write ~/ for the home directory and ./ for the workspace", "%s is not expanded", first)
	}
	anchor := "." // "a/b"
	switch {
	case first == "" || first == "." || first == "~":
		anchor = first
	case first == "**":
		anchor, rest = "", glob
	case nested:
		rest = glob
	default:
		anchor, rest = "", "**/"+glob
	}
	if rest = strings.TrimSuffix(path.Clean("/"+rest), "/"); glob != "/" && strings.HasSuffix(glob, "/") {
		rest += "/**"
	}
	if anchor+rest == "" {
		return "/", nil
	}
	return anchor + rest, nil
}
