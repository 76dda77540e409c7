package term

import (
	"errors"
	"strings"
	"testing"
)

func TestEscape(t *testing.T) {
	for in, want := range map[string]string{
		`plain "é" 日本 \n 😀 ` + "\ufffd": `plain "é" 日本 \n 😀 ` + "\ufffd",
		"a\x1b[2Jb":                     `a\x1b[2Jb`,
		"\r\n\t\x00\x7f":                `\r\n\t\x00\x7f`,
		"\u009b31m":                     `\u009b31m`,
		"\x9b\xff.":                     `\x9b\xff.`,
		"\u202e\u2066\u200f\u061c":      `\u202e\u2066\u200f\u061c`,
		"r\u200bm\u00a0\u2028\u3164":    `r\u200bm\u00a0\u2028\u3164`,
		"\U000e0041":                    `\U000e0041`,
	} {
		if got := Escape(in); got != want {
			t.Errorf("Escape(%+q) = %+q, want %+q", in, got, want)
		}
	}
	if got, want := EscapeLines("a\r\nb\x1b\n"), "a\\r\nb\\x1b\n"; got != want {
		t.Errorf("EscapeLines gave %q, want %q", got, want)
	}
}

func TestPrinter(t *testing.T) {
	const plain = `ok  |a\nb|\x1b|[\a]|07` + "\n"
	for _, c := range []struct{ name, force, noColour, term, want string }{
		{"pipe", "", "", "xterm", plain},
		{"forced", "1", "", "xterm", "\x1b[1;32mok  \x1b[0m" + plain[4:]},
		{"forced off", "0", "", "xterm", plain},
		{"NO_COLOR", "1", "1", "xterm", plain},
		{"dumb", "1", "", "dumb", plain},
	} {
		t.Setenv("CLICOLOR_FORCE", c.force)
		t.Setenv("NO_COLOR", c.noColour)
		t.Setenv("TERM", c.term)
		var out strings.Builder
		p := NewPrinter(&out)
		p.Printf("%-*s|%s|%v|%s|%02d\n", 4, Green.Of("ok"), "a\nb", errors.New("\x1b"), []string{"\a"}, uint8(7))
		if err := p.Flush(); err != nil || out.String() != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, &out, err, c.want)
		}
	}
}
