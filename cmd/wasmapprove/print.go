package main

// The wording that several commands share.

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

// count returns "1 rule" or "2 rules".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func starlarkList(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = strconv.Quote(word)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// decisionStyle returns the colour of d, wherever it is printed.
func decisionStyle(d abi.Decision) term.Style {
	return [...]term.Style{abi.Unmatched: term.Dim, abi.Allow: term.Green, abi.Prompt: term.Yellow, abi.Forbidden: term.Red}[d]
}

// maxShown is how much of a command is worth reading.
const maxShown = 200

func shorten(s string) string { return term.Shorten(s, maxShown) }
