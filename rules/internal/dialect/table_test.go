package dialect

import (
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"
)

// calls runs src, and lists its calls of the builtins p and q and where they were.
// One that is given "fail" does so.
func calls(src string, findsTables bool) (list string, tables int, err error) {
	builtins := starlark.StringDict{}
	for _, name := range []string{"p", "q"} {
		builtins[name] = starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			var a, b starlark.Value
			if err := starlark.UnpackArgs(name, args, kwargs, "a?", &a, "b?", &b); err != nil {
				return nil, err
			}
			pos, ok := Row(thread)
			if !ok {
				pos = thread.CallFrame(1).Pos
			}
			if list += fmt.Sprintln(pos, name, a, b); a == starlark.String("fail") {
				return nil, Hintf("", "as asked")
			}
			return starlark.String(name), nil
		})
	}
	p, err := compile("f", []byte(src), builtins, map[bool]starlark.StringDict{true: builtins}[findsTables])
	if err != nil {
		return "", 0, err
	}
	_, err = p.run(&starlark.Thread{Steps: MaxSteps - 1000 - uint64(100*len(src))})
	return list, len(p.tables), err
}

var tableCases = []struct {
	src    string
	tables int
	only   bool
}{
	{"\ufeff# a\r\np(['a', [\"b'\", 'é#']], b = '')\r\n\r\np()", 1, true},
	{"p(\n\ta = [ # a\n[],\n],\n) # b\n  # c\np('a',)\nq('b')\np('c')\n", 1, true},
	{"p('é', q(b = [q(), q('a')]))\np('é',\n b = q('é', q('fail')))", 1, true},
	{"p(q())\nq = str\np(q('a'))", 0, false},
	{"p(len('a'))", 0, false},
	{"p(" + strings.Repeat("'a',", 256) + ")", 0, false},
	{"p('a')\n\np(\n'fail')\np('b')", 1, true},
	{"p('a')\np('\\n')\np('''b''')\np(r'c')\np(1)\np('e' + 'f')\np('g'); p('h')\np('i')", 2, false},
	{"for x in [1, 2]:\n  p('a')\np('b')\nx = [\np('c')\n]", 1, false},
	{"if False: \\\np('a')\np('b')", 1, false},
	{"x = '''\np('a')\n'''\np('b') \\\n  or p('c')", 0, false},
	{"p('a')\ndef p(a): q(a)\np('b')", 0, false},
	{"p('a')\n  p('b')", 0, true},
	{"def f():\np('a')", 0, false},
	{"p(a = 'a', 'b')", 0, false},
	{"p('a' 'b')", 0, false},
	{"p(,)", 0, false},
	{"p('a\n')", 0, false},
}

func TestTablesAreFound(t *testing.T) {
	for _, c := range tableCases {
		only := OnlyCalls([]byte(c.src), "p", "q")
		if _, tables, _ := calls(c.src, true); tables != c.tables || only != c.only {
			t.Errorf("%q: got %d tables, and OnlyCalls is %v", c.src, tables, only)
		}
	}
}

// FuzzTable checks that a file does the same if the library reads all of it.
func FuzzTable(f *testing.F) {
	for _, c := range tableCases {
		f.Add(c.src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		if strings.ContainsAny(src, "*<") || strings.Contains(src, "range") {
			return // one step could take all the memory
		}
		got, _, err := calls(src, true)
		want, _, wantErr := calls(src, false)
		// A keyword that is repeated or reserved is refused later in a table.
		e, failed := wantErr.(*Error) //nolint:errorlint // Run promises the type
		if failed && want == "" && err != nil {
			return
		}
		if got != want || (err != nil) != failed || failed && e.Pos.String() != err.(*Error).Pos.String() { //nolint:errorlint // likewise
			t.Fatalf("%q:\n got %s%v\nwant %s%v", src, got, err, want, wantErr)
		}
	})
}
