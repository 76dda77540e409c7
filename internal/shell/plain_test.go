package shell

import (
	"fmt"
	"testing"
)

func TestPlain(t *testing.T) {
	for script, want := range map[string]string{
		"a b && c || d | e; f\ng;": `[["a" "b"] ["c"] ["d"] ["e"] ["f"] ["g"]]`,
		"\na &&\n b\n\n":           `[["a"] ["b"]]`,
		`a 'x; y'"z"w '' "p\nq"`:   `[["a" "x; yzw" "" "p\\nq"]]`,
		"time cd --k=v é !":        `[["time" "cd" "--k=v" "é" "!"]]`,
	} {
		if got, ok := Plain([]string{"/bin/bash", "-lc", script}); !ok || fmt.Sprintf("%q", got) != want {
			t.Errorf("%q: got %q, %v; want %s", script, got, ok, want)
		}
	}
	for _, script := range []string{
		"", "a 2>&1", "a &", "a |& b", "! a", "(a)", "{ a; }", "if a; then b; fi", "[ a ]", "X=1 a", "export X", "a $X", "a `b`", "a *",
		"a ~/x", "a HEAD^", `a x\ y`, "a # b", "'a' b", "1 a", `a "$x"`, `a "\""`, `a ''""`, "a =b", "a &&", "a;; b", "; a", "a 'b", "a\r\nb",
	} {
		if got, ok := Plain([]string{"sh", "-c", script}); ok {
			t.Errorf("%q is not plain, but gave %q", script, got)
		}
	}
	for _, argv := range [][]string{{"dash", "-c", "a"}, {"bash", "-ec", "a"}, {"bash", "-c", "a", "b"}} {
		if _, ok := Plain(argv); ok {
			t.Errorf("%q is no shell wrapper", argv)
		}
	}
}

func TestJoin(t *testing.T) {
	for arg, want := range map[string]string{
		"": "''", "a+-./:@]_": "a+-./:@]_", "a=b": "'a=b'", "é": "'é'", "it's": `"it's"`, `a\b`: `"a\\b"`,
		"a^b": "a'^b'", "m '$x'": `"m '"'$x'"'"`, "a \x00": "a \x00",
	} {
		if got := Join([]string{"x", arg}); got != "x "+want {
			t.Errorf("%q: got %s, want x %s", arg, got, want)
		}
	}
}
