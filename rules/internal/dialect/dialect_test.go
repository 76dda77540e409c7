package dialect

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"go.starlark.net/starlark"
)

// run returns str(x) after src has run, or the error as line:col: message.
func run(src string) (string, error) {
	globals, err := Run(new(starlark.Thread), "f", []byte(src), nil)
	if e, ok := errors.AsType[*Error](err); ok {
		return "", fmt.Errorf("%d:%d: %s | %s", e.Pos.Line, e.Pos.Col, e.Msg, e.Hint)
	}
	if s, ok := starlark.AsString(globals["x"]); ok || err != nil {
		return s, err
	}
	return fmt.Sprint(globals["x"]), nil
}

// A sample sets x, which Codex prints as want.
type sample struct{ src, want string }

func programs(t testing.TB) (all []sample) {
	data, err := os.ReadFile("testdata/programs.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if src, want, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "  =>  "); ok {
			lines := strings.NewReplacer("⏎", "\n")
			all = append(all, sample{lines.Replace(src), lines.Replace(want)})
		}
	}
	return all
}

func TestPrograms(t *testing.T) {
	for _, p := range programs(t) {
		if got, err := run(p.src); got != p.want || err != nil {
			t.Errorf("%s\n got %q, %v\nwant %q", p.src, got, err, p.want)
		}
	}
}

func TestFilesAsSaved(t *testing.T) {
	const src = "def f(a: str):\n    return f'''{a}\n\\d'''\n\nx = f('é') + \\\n  'b'\n"
	for name, text := range map[string]string{
		"clean": src, "BOM": "\ufeff" + src, "CRLF": strings.ReplaceAll(src, "\n", "\r\n"),
		"tabs": strings.ReplaceAll(src, "    ", "\t"), "no final newline": strings.TrimSpace(src),
	} {
		if got, err := run(text); got != "é\n\\db" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	const recurse = "def f(n):\n  return n and f(n - 1)\n"
	const shared = "x = ()\nfor i in range(60):\n  x = (x, x)\n"
	for _, tc := range []sample{
		{"a = 1\nb = 2\x00\nc = 3", "2:6: unexpected NUL"},
		{"a = 1\rb = 2", "1:6: unexpected carriage return"},
		{"\x00asm\x01\xff", "1:1: this is WebAssembly, not a rules file | give a bundle with --bundle"},
		{"a = 'é\xff'", "1:7: invalid UTF-8"},
		{"\xff\xfea\x00", "1:1: the file is UTF-16 | save the file as UTF-8"},
		{"x = [“a”]", "1:6: unexpected character U+201C"},
		{"x = 'a\ny = 1", "1:5: unterminated string"},
		{`x = "a\`, "1:5: unterminated string"},
		{"x = max([1,\n  2)\ny = (", "2:5: syntax error"},
		{"y = 1\nx = max([1,\n  2]\n", "2:8: syntax error: this bracket is never closed"},
		{`x = "\x4"`, `1:6: invalid escape sequence \x`},
		{`x = "\ud83d"`, `1:6: invalid escape sequence \u`},
		{`x = "\U00110000"`, `1:6: invalid escape sequence \U`},
		{`x = rf"a"`, "1:5: unknown string prefix"},
		{`x = F"a"`, "1:5: unknown string prefix"},
		{`x = f"{1:>5}"`, "1:9: f-string field: want }"},
		{`x = f"{1,2}"`, "1:9: f-string field: want }"},
		{`x = f"{1!a}"`, "1:9: f-string field: want }"},
		{`x = f"{x=}"`, "syntax error"},
		{`x = f"{ }"`, "1:7: empty field"},
		{`x = f"a}"`, "1:8: lone }"},
		{`x = f"{1`, "f-string field: want }"},
		{`x = len f"a"`, "1:9: unexpected string"},
		{`x = ["a" "\d"]`, "1:10: unexpected string"},
		{`f"{x}" = (1, 2)`, "1:1: can't assign"},
		{`x = f"é{1}é\d" + f"{nope}"`, "1:21: undefined: nope"},
		{"x = f'''\né{1 // 0}'''", "2:5: floored division by zero"},
		{"x = true", "1:5: undefined: true | did you mean True?"},
		{"x = sortd([])", "did you mean sorted?"},
		{`x = "a".uper()`, "did you mean .upper?"},
		{"print(1)", "1:1: undefined: print"},
		{"x = set()", "1:5: this Starlark dialect does not support sets"},
		{"while True: pass", "1:1: while is not supported"},
		{"def f():\n  load('a')", "2:3: load is not at the top level"},
		{"x: int = 'a'", "1:1: this string does not match the type annotation int"},
		{"x: int = True", "does not match"},
		{"x: list[str] = ['a', 1]", "does not match"},
		{"x: dict[str, int] = {'a': 'b'}", "does not match"},
		{"def f(a: str | None): pass\nf(1)", "1:7: this int does not match"},
		{"def f() -> str: return 1\nf()", "1:17: this int does not match"},
		{"def f() -> str: pass\nf()", "this NoneType does not match"},
		{"x: 'str' = 'a'", "1:4: unsupported type annotation"},
		{"x: str", "1:1: unsupported type annotation"},
		{"def f(*a: str): pass", "1:8: unsupported type annotation"},

		// The library's result would differ from Codex's.
		{`x = repr("é")`, "1:5: quoting"},
		{`x = f"{['é']}"`, "quoting"},
		{`x = "%r" % "é"`, "quoting"},
		{"x = '%s'\nx %= [['é']]", "quoting"},
		{`x = "{!r}".format("\a")`, "quoting"},
		{`x = str(123456789.0)`, "printing the float"},
		{`x = str(len)`, "printing the function"},
		{`x = str("a".elems())`, "printing an iterator"},
		{`x = "ß".upper()`, "U+00DF"},
		{`x = "²".isdigit()`, "U+00B2"},
		{`x = "a\rb".splitlines()`, "carriage return"},
		{`x = b"a"[0]`, "bytes"},

		// The library would hang or crash.
		{recurse + "f(49)", "call stack overflow"},
		{"f = lambda: f()\nf()", "call stack overflow"},
		{shared + "x = str(x)", "4:5: tuple is too large"},
		{"x = []\nx.append(x)\nx = f'{x}'", "too large"},
		{"x = list(range(1 << 60))", "evaluation failed"},
		{"x = " + strings.Repeat("9", 1<<20), "1:5: number has more than"},
		{"x = 1" + strings.Repeat("+1", 100_000), "nests more than"},
		{"x = y" + strings.Repeat(".y", 100_000), "nests more than"},
		{"x = y" + strings.Repeat("[0]", 100_000), "nests more than"},
		{"if 1: pass\n" + strings.Repeat("elif 1: pass\n", 10_000), "nests more than"},
		{"x = " + strings.Repeat("(", 100_000), "nesting"},
		{"x = " + strings.Repeat("-", 100_000), "nesting"},
		{"x = " + strings.Repeat(`f"{`, 100_000), "f-strings nest"},
	} {
		_, err := run(tc.src)
		if err == nil || !strings.Contains(err.Error(), tc.want) || strings.HasPrefix(err.Error(), "0:") && tc.want != "evaluation failed" {
			t.Errorf("%.60q\n got %v\nwant %s", tc.src, err, tc.want)
		}
	}
	for _, src := range []string{recurse + "x = f(48)", shared + "y, x = x, 0"} {
		if got, err := run(src); got != "0" || err != nil {
			t.Errorf("%q: got %q, %v", src, got, err)
		}
	}
}

func TestStepLimit(t *testing.T) {
	thread := &starlark.Thread{Steps: MaxSteps - 1000}
	_, err := Run(thread, "f", []byte("for i in range(1 << 40): pass"), nil)
	if err == nil || !strings.Contains(err.Error(), "more than 100000000 steps") {
		t.Errorf("got %v", err)
	}
}

// FuzzMask checks that masking moves no token, and that whatever the input,
// compiling it ends in a program or in an error with a position.
func FuzzMask(f *testing.F) {
	for _, p := range programs(f) {
		f.Add(p.src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		if m, err := mask("f", []byte(src)); err == nil {
			before := []rune(strings.ReplaceAll(strings.TrimPrefix(src, "\ufeff"), "\r\n", "\n"))
			after := []rune(string(m.text))
			if len(before) != len(after) {
				t.Fatalf("%q became %q", src, m.text)
			}
			for i, r := range after {
				if r != before[i] && (before[i] == '\n' || !strings.ContainsRune("(0,) L", r)) {
					t.Fatalf("%q became %q", src, m.text)
				}
			}
		}
		if _, err := compile("f", []byte(src), nil); err != nil {
			if e, ok := errors.AsType[*Error](err); !ok || !e.Pos.IsValid() || strings.Contains(e.Msg, "internal error") {
				t.Fatalf("%q: %v", src, err)
			}
		}
	})
}

// FuzzFString checks that any text survives being written as an f-string.
func FuzzFString(f *testing.F) {
	f.Add(`a{b}"\`, "é'\n#")
	f.Fuzz(func(t *testing.T, text, field string) {
		text, field = strings.ToValidUTF8(text, "?"), strings.ToValidUTF8(field, "?")
		quoted := strings.NewReplacer("{", "{{", "}", "}}").Replace(starlark.String(text).String())
		src := "x = f" + strings.TrimSuffix(quoted, `"`) + "{" + starlark.String(field).String() + "}" + quoted[1:]
		if got, err := run(src); got != text+field+text || err != nil {
			t.Fatalf("%s: got %q, %v", src, got, err)
		}
	})
}

func TestLongListIsNewEachTime(t *testing.T) {
	words := strings.Repeat(`"a", `, minFolded)
	for list, want := range map[string]string{
		words + `"z"`:    `["b", "a", "z"]`,
		words + `"\x7a"`: `["b", "a", "z"]`,
		words + `1`:      `["b", "a", 1]`,
	} {
		got, err := run("def f(): return [[" + list + "]][0]\na = f()\na[0] = 'b'\nx = [a[0], f()[0], f()[-1]]")
		if got != want || err != nil {
			t.Errorf("%s: got %s, %v", list, got, err)
		}
	}
}
