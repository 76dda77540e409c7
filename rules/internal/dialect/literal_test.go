package dialect

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"go.starlark.net/syntax"

	"github.com/wasmapprove/wasmapprove/abi"
)

var escapes = regexp.MustCompile(`(?s)\\(x[[:xdigit:]]{2}|[0-7]{1,3}|.)`)

// portable spells each escape of a string's body so that the library, in a
// string that is not raw, reads it as Codex does.
func portable(body string, raw bool) string {
	return escapes.ReplaceAllStringFunc(body, func(escape string) string {
		switch c := escape[1]; {
		case c == '"' || c == '\'':
			return escape
		case raw && c == '\\':
			return `\\\\`
		case raw && c == '\n':
			return `\\\n`
		case raw || !strings.ContainsRune("abfnrtv\\\n01234567xuU", rune(c)):
			return `\` + escape
		}
		if n, err := strconv.ParseUint(escape[1:], 8, 16); err == nil {
			return fmt.Sprintf(`\u%04x`, n)
		}
		if len(escape) == len(`\xff`) {
			return `\u00` + escape[2:]
		}
		return escape
	})
}

// libraryString returns the value of src, if the library takes it as one string.
func libraryString(src string) (string, bool) {
	e, _ := new(syntax.FileOptions).ParseExpr("", src, 0)
	if l, ok := e.(*syntax.Literal); ok && l.Raw == src {
		return l.Value.(string), true
	}
	return "", false
}

// FuzzUnquote checks that text survives the quoting that amendments are written
// in, and that as the body of a string it means what it means to the library.
func FuzzUnquote(f *testing.F) {
	for i, body := range []string{
		`a\a\b\f\n\r\t\v\\\'\"`, `\xe9\351\777\0\8\u00e9\U0001F680`, `C:\dir\q\/é`, "a\\\nb", "a\n\"b\"'c'\n",
		`\x4`, `\u+123`, `\ud83d`, `\U00110000`, `a\`, `\\"`, "\x00\x7f\u2028",
	} {
		f.Add(body, uint8(i))
		f.Add(body, uint8(i+4))
	}
	f.Fuzz(func(t *testing.T, body string, form uint8) {
		if !utf8.ValidString(body) {
			return
		}
		if got, err := run("x = " + string(abi.AppendString(nil, body))); got != body || err != nil {
			t.Fatalf("quoted, %q reads as %q, %v", body, got, err)
		}
		if strings.ContainsAny(body, "\x00\r") {
			return
		}
		quote, prefix := []string{`"`, `'`, `"""`, `'''`}[form%4], []string{"", "r"}[form/4%2]
		src := prefix + quote + body + quote
		if len(quote) == 1 && strings.HasPrefix(body, quote) {
			return // that is the start of a triple quote
		}
		want, valid := libraryString(quote + portable(body, prefix == "r") + quote)
		m := masker{masked: masked{templates: map[place]*template{}}, cursor: cursor{src: src, at: place{1, 1}}, off: len(prefix)}
		if m.literal(0); valid != (m.err == nil && m.off == len(src)) {
			t.Fatalf("%s: read to %d, %v; the library finds it valid: %v", src, m.off, m.err, valid)
		}
		if !valid {
			return
		}
		if got, err := run("x = " + src); got != want || err != nil {
			t.Fatalf("%s: got %q, %v; want %q", src, got, err, want)
		}
	})
}
