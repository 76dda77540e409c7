package automaton_test

import (
	"regexp"
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/automaton"
)

// What automata match is tested where they are run, in package codegen.

func TestPatternsShareTheirBeginnings(t *testing.T) {
	for _, c := range []struct {
		first, second string
		added         int // nodes
	}{
		{`abc`, `abd`, 1},
		{`(?i)\bdrop\s+a`, `(?i)\bDROP\s+b`, 1},
		{`(ab|cd)*(e|fg)x`, `(e|fg)y`, 1},
		{`^(ab|cd)*x`, `^(ab|cd)*y`, 1},
		{`a.{0,900}x`, `a.{0,900}y`, 1},
		{`abc`, `.*\w{0,50}a+bc+`, 0},
	} {
		a := automaton.New()
		if err := a.Add(c.first, 0); err != nil {
			t.Fatal(err)
		}
		before := len(a.Nodes)
		if err := a.Add(c.second, 1); err != nil || len(a.Nodes)-before != c.added {
			t.Errorf("%s after %s: %d nodes, want %d; %v", c.second, c.first, len(a.Nodes)-before, c.added, err)
		}
	}
}

func TestGlob(t *testing.T) {
	for _, c := range []struct{ glob, fits, not string }{
		{`*.go`, "a\n.go", "a.gox"},
		{`a?*`, "aé", "a"},
		{`[!a-c]`, "\n", "b"},
		{`[]a-]x`, "-x", "bx"},
		{`[z-a]*`, "", "m"},
		{`[a\*`, "[a*", "a"},
		{`a\`, `a\`, "a"},
	} {
		re := regexp.MustCompile(automaton.Glob(c.glob))
		if re.MatchString(c.fits) != (c.fits != "") || re.MatchString(c.not) {
			t.Errorf("%s is %s, which must match %q and not %q", c.glob, re, c.fits, c.not)
		}
	}
}
