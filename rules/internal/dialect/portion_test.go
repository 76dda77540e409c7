package dialect

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"
)

// outcome runs src, cut wherever bytes allows, and returns all that can be seen of it.
func outcome(src string, bytes int) string {
	defer func(bytes, statements int) { portionBytes, minDetached = bytes, statements }(portionBytes, minDetached)
	portionBytes, minDetached = bytes, 1
	var seen strings.Builder
	note := starlark.NewBuiltin("note", func(t *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		fmt.Fprintln(&seen, t.CallFrame(1).Pos, args)
		return starlark.None, nil
	})
	load := func(*starlark.Thread, string) (starlark.StringDict, error) {
		return starlark.StringDict{"v": starlark.True}, nil
	}
	globals, err := Run(&starlark.Thread{Load: load}, "f", []byte(src), starlark.StringDict{"note": note})
	if e, ok := errors.AsType[*Error](err); ok {
		fmt.Fprintln(&seen, e.Pos, e.Msg, e.Hint, e.From)
	}
	return fmt.Sprint(seen.String(), globals)
}

func TestPortionsChangeNothing(t *testing.T) {
	const recurse = "def f(n):\n  return n and f(n - 1)\n"
	sources := []string{
		"x = 1\nnote(x)\nx += 1\nnote(x)\nnote(f'é{x}\\d')\nnote(x, len('é'))",
		"def f(): note(y)\ny = 1\nf()\ny = 2\nf()\nf()",
		"load('m', 'v')\nnote(v)\nload('m')\nnote(v)",
		"note(len('a'))\nlen = note\nlen('a')",
		"l = []\nx = 1\nl.append(lambda: x)\nx = 2\nnote(l[0]())",
		"if False: y = 1\nnote(y if False else 0)\nnote(0 and y)\nnote(1 or y)\nnote([y for _ in []])",
		"if False: y = 1\nz = 1\nnote(z, y)",
		"if False:\n  note(1)\nelif False:\n  note(2)\n# or\nelse:\n  note(3)\nnote(4)",
		"def f(): note(1); \\\nnote(2)\nnote(3)",
		"note(f'''{1 +\nlen('a')}''')\nnote(2)",
		"x = '''\nnote(1)\n'''\nnote(\nx)\nnote([" + strings.Repeat("'a', ", minFolded) + "])",
		"note(1)\nnote(1 // 0)\nnote(2)",
		"def f(): fail('no')\nnote(1)\nf()",
		recurse + "note(f(48))\nnote(f(49))",
		"note(1)\nnote(later)\nlater = 1",
		"word = 1\nnote(wrd)\nnote(a = 1, a = 2)",
		"note(1)\nnote(a = 1, a = 2)",
		"note(1)\nprint(1)",
		"note(1)\nset()",
		"note(nope)\nnote(1 2)",
		"def f():\nnote(1)",
		"note(1)\nnote(2\nnote(3)",
		"note(1)\nnote('a' '\\d')",
	}
	for _, p := range programs(t) {
		sources = append(sources, p.src+"\nnote(x)\nnote(x)")
	}
	for _, src := range sources {
		whole := outcome(src, 1<<30)
		for _, bytes := range []int{1, 20} {
			if got := outcome(src, bytes); got != whole {
				t.Errorf("%s\nin portions of %d bytes: %s\nwhole: %s", src, bytes, got, whole)
			}
		}
	}
}

func TestTreeOfALargeFileIsSmall(t *testing.T) {
	const calls = 20_000
	m, err := mask("f", []byte("x = []\n"+strings.Repeat("x.append('a word')\n\n", calls)))
	if err != nil {
		t.Fatal(err)
	}
	r := rewriter{masked: m, predeclared: starlark.StringDict{}}
	if tree, err := r.tree(); err != nil || len(tree.Stmts) > calls/1000 {
		t.Errorf("%d statements are left, %v", len(tree.Stmts), err)
	}
}
