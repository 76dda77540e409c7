//go:build js

package main

import (
	"strings"
	"unicode/utf16"
	"unsafe"
)

// A span is the start and the end of a stretch of a script.
type span [2]int

// locate gives a span, in UTF-16 code units, to each part that is in script.
//
// The text of a command is a slice of the script that has it, so its address
// tells it from the same words in a comment or a string. A command that another
// one runs may have been unquoted, and is looked for within that other.
func locate(parts []part, script string) {
	for i := range parts {
		p := &parts[i]
		if at, ok := offsetIn(script, p.Text); ok {
			p.Span = &span{at, at + len(p.Text)}
		} else if p.Parent >= 0 && parts[p.Parent].Span != nil {
			p.Span = findOnce(script, *parts[p.Parent].Span, p.Text)
		}
	}
	units := unitsBefore(script)
	for _, p := range parts {
		if p.Span != nil {
			*p.Span = span{units[p.Span[0]], units[p.Span[1]]}
		}
	}
}

// offsetIn returns where s starts in whole, if it is a slice of it.
func offsetIn(whole, s string) (int, bool) {
	at := int(uintptr(unsafe.Pointer(unsafe.StringData(s))) - uintptr(unsafe.Pointer(unsafe.StringData(whole))))
	return at, s != "" && at >= 0 && at+len(s) <= len(whole)
}

// findOnce returns the span of text within another, unless that would be a guess.
func findOnce(script string, within span, text string) *span {
	s := script[within[0]:within[1]]
	at := strings.Index(s, text)
	if at < 0 || at != strings.LastIndex(s, text) {
		return nil
	}
	return &span{within[0] + at, within[0] + at + len(text)}
}

// unitsBefore returns, for the offset of each rune of s and for its end, how
// many UTF-16 code units come before.
func unitsBefore(s string) []int {
	units, n := make([]int, len(s)+1), 0
	for i, r := range s {
		units[i], n = n, n+utf16.RuneLen(r)
	}
	units[len(s)] = n
	return units
}
