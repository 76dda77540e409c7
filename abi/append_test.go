package abi

import (
	"strings"
	"testing"
)

func TestAppendStringEscapesAtEveryPlace(t *testing.T) {
	for text, escaped := range map[string]string{
		"": "", " ": " ", "\x7f": "\x7f", "é": "é", "\u2028": "\u2028", "\xff": "\uFFFD",
		`"`: `\"`, `\`: `\\`, "\n": `\n`, "\x00": `\u0000`, "\x1f": `\u001f`,
	} {
		for before := range 20 {
			for after := range 20 {
				a, b := strings.Repeat("a", before), strings.Repeat("b", after)
				if got, want := string(AppendString([]byte("x"), a+text+b)), `x"`+a+escaped+b+`"`; got != want {
					t.Fatalf("got %s, want %s", got, want)
				}
			}
		}
	}
}
