package dialect

import (
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"
)

// calls runs src, and lists its calls of tabular functions and where they were.
// One that is given "fail" does so.
func calls(src string, findsTables bool) (list string, tables int, err error) {
	builtins := starlark.StringDict{}
	for _, name := range tabular {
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
			return starlark.None, nil
		})
	}
	p, err := compile("f", []byte(src), builtins, findsTables)
	if err != nil {
		return "", 0, err
	}
	_, err = p.run(&starlark.Thread{Steps: MaxSteps - 1000 - uint64(100*len(src))})
	return list, len(p.tables), err
}

// In these, P stands for prefix_rule.
var tableCases = []struct {
	src    string
	tables int
	only   bool
}{
	{"\ufeff# a\r\nP(['a', [\"b'\", 'é#']], b = '')\r\n\r\nP()", 1, true},
	{"P(\n\ta = [ # a\n[],\n],\n) # b\n  # c\nP('a',)\nnetwork_rule('b')\nP('c')\n", 3, true},
	{"P('a')\n\nP(\n'fail')\nP('b')", 1, true},
	{"P('a')\nP('\\n')\nP('''b''')\nP(r'c')\nP([[['d']]])\nP('e' + 'f')\nP('g'); P('h')\nP('i')", 2, false},
	{"for x in [1, 2]:\n  P('a')\nP('b')\nx = [\nP('c')\n]", 1, false},
	{"if False: \\\nP('a')\nP('b')", 1, false},
	{"x = '''\nP('a')\n'''\nP('b') \\\n  or P('c')", 0, false},
	{"P('a')\ndef P(a): network_rule(a)\nP('b')", 0, false},
	{"P('a')\n  P('b')", 0, true},
	{"def f():\nP('a')", 0, false},
	{"P(a = 'a', 'b')", 0, false},
	{"P('a' 'b')", 0, false},
	{"P(,)", 0, false},
	{"P('a\n')", 0, false},
}

func TestTablesAreFound(t *testing.T) {
	for _, c := range tableCases {
		src := strings.ReplaceAll(c.src, "P", "prefix_rule")
		if _, tables, _ := calls(src, true); tables != c.tables || OnlyTables([]byte(src)) != c.only {
			t.Errorf("%q: got %d tables, and OnlyTables is %v", c.src, tables, OnlyTables([]byte(src)))
		}
	}
}

// FuzzTable checks that a file does the same if the library reads all of it.
func FuzzTable(f *testing.F) {
	for _, c := range tableCases {
		f.Add(c.src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		if src = strings.ReplaceAll(src, "P", "prefix_rule"); strings.ContainsAny(src, "*<") || strings.Contains(src, "range") {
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
