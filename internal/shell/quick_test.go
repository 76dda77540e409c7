package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// outline lists all of a tree that a reader looks at.
func outline(file *syntax.File) (lines []string) {
	for n := range nodes(file, nil) {
		detail := any(nil)
		switch n := n.(type) {
		case *syntax.Stmt:
			detail = n.Negated || n.Background
		case *syntax.BinaryCmd:
			detail = n.Op
		case *syntax.Redirect:
			detail = fmt.Sprint(n.Op, n.OpPos.Offset())
		case *syntax.Word, *syntax.CallExpr:
			detail = fmt.Sprint(n.Pos().Offset(), n.End().Offset())
		case *syntax.Lit:
			detail = n.Value
		case *syntax.SglQuoted:
			detail = n.Value
		}
		lines = append(lines, fmt.Sprintf("%T %v", n, detail))
	}
	return lines
}

// agreesWithParser checks the quick parser's tree, and reports whether it made one.
func agreesWithParser(t *testing.T, script string) bool {
	quick := new(quickParser).parse(script)
	if quick == nil {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%q: accepted, but the parser says %v", script, err)
	}
	if got, want := outline(quick), outline(file); !slices.Equal(got, want) {
		t.Fatalf("%q:\n got %q\nwant %q", script, got, want)
	}
	return true
}

// TestQuickParser tries every script of up to four tokens.
func TestQuickParser(t *testing.T) {
	tokens := []string{"a", " b", " ", "2", "=", "'c\n'", `"d\"é"`, `""`, ">", " >", "&", "|", "&&", ";", "\n", "*", "in", "time", " 2>&1"}
	accepted := 0
	var extend func(script string, more int)
	extend = func(script string, more int) {
		if agreesWithParser(t, script) && agreesWithParser(t, "x | y "+script+" && z") {
			accepted++
		}
		for i := 0; i < len(tokens) && more > 0; i++ {
			extend(script+tokens[i], more-1)
		}
	}
	if extend("", 4); accepted < 1000 {
		t.Errorf("only %d scripts were accepted", accepted)
	}
}
