package codegen_test

import (
	"encoding/json"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// eachEngine runs a seeded test on wazero's interpreter and on its compiler.
func eachEngine(t *testing.T, test func(t *testing.T, engine runtime.Engine, rnd random)) {
	t.Run("interpreter", func(t *testing.T) { test(t, wazero.Interpreter(), seeded(1)) })
	t.Run("compiler", func(t *testing.T) { test(t, wazero.Compiler(), seeded(2)) })
}

type random struct{ *rand.Rand }

func seeded(seed uint64) random { return random{rand.New(rand.NewPCG(seed, seed))} }

func pick[T any](r random, from ...T) T { return from[r.IntN(len(from))] }

// some returns from least to most values.
func some[T any](r random, least, most int, value func() T) []T {
	values := make([]T, least+r.IntN(most-least+1))
	for i := range values {
		values[i] = value()
	}
	return values
}

func (r random) text(least, most int, pieces ...string) string {
	return strings.Join(some(r, least, most, func() string { return pick(r, pieces...) }), "")
}

func (r random) regex(depth int) string {
	if depth == 0 {
		return pick(r, "a", "b", "k", "é", "日", ".", `\b`, `\B`, "^", "$", "(?m:^)", "(?m:$)", `\s`, "[^a]", `\pL`, "(?i:K)", "(?i:é)", "(?s:.)", "")
	}
	a, b := r.regex(depth-1), r.regex(depth-1)
	return pick(r, a+b, a+b, "(?:"+a+"|"+b+")", "("+a+")"+pick(r, "*", "+", "?", "{2}", "{0,3}", "{1,2}", "{2,}", "*?")+b, b+"("+a+")"+pick(r, "*", "?", "{1,3}")+a)
}

func (r random) name() string { return pick(r, "a", "b", "ab") }
func (r random) flag() string { return pick(r, "-f", "-r", "--all") }
func (r random) glob() string {
	return pick(r, "a", "b", "a*", "*b", "?", "[a-b]b", "*", r.text(1, 3, "*", "?", "a", "b", "[ab]"))
}

func (r random) pathGlob() string {
	segments := some(r, 1, 3, func() string { return pick(r, "**", "**", "u", r.glob(), r.glob()) })
	return pick(r, "/", "/h/", "~/", "./") + strings.Join(segments, "/")
}

func (r random) condition(depth int) *ruleset.Condition {
	parts := func(least, most int) []*ruleset.Condition {
		return some(r, least, most, func() *ruleset.Condition { return r.condition(depth - 1) })
	}
	pattern := func(least int) [][]string { return some(r, least, 2, func() []string { return some(r, 1, 2, r.name) }) }
	if depth > 0 && r.IntN(3) > 0 {
		if r.IntN(3) == 0 {
			return &ruleset.Condition{Op: pick(r, ruleset.Not, ruleset.Not, ruleset.PipedFrom), Of: parts(1, 1)}
		}
		return &ruleset.Condition{Op: pick(r, ruleset.AllOf, ruleset.AnyOf), Of: parts(0, 3)}
	}
	argument := func() *ruleset.Condition {
		return pick(r,
			&ruleset.Condition{Op: pick(r, ruleset.Flag, ruleset.OnlyFlag), Globs: []string{r.flag(), pick(r, r.flag(), "--a*")}},
			&ruleset.Condition{Op: ruleset.Operands, Globs: some(r, 1, 2, r.glob)},
			&ruleset.Condition{Op: pick(r, ruleset.Operands, ruleset.Text), Regex: pick(r, "^a$", "b", `-\w$`), Globs: some(r, 0, 1, r.glob)},
			&ruleset.Condition{Op: ruleset.AtMost, Count: r.IntN(2)})
	}
	files := &ruleset.Condition{
		Op:    pick(r, ruleset.Reads, ruleset.Writes, ruleset.Deletes, ruleset.Touches),
		Globs: some(r, 0, 2, r.pathGlob), Except: some(r, 0, 1, r.pathGlob),
	}
	cmd := &ruleset.Condition{Op: ruleset.Command, Words: pattern(0), Of: some(r, 0, 2, argument)}
	return pick(r, files, files, cmd, cmd, cmd, r.field(),
		&ruleset.Condition{Op: ruleset.Argv, Words: pattern(1), More: r.IntN(2) == 0},
		&ruleset.Condition{Op: ruleset.Option, Words: [][]string{{r.flag()}}, Globs: []string{r.glob()}},
		&ruleset.Condition{Op: pick(r, ruleset.Host, ruleset.Tool), Globs: some(r, 1, 2, r.glob)})
}

// facts returns the same facts twice: in full, and with some words unknown.
func (r random) facts() (full, blurred abi.Facts) {
	both := func(least, most int, text func() string, blur func(string) string) (known, unknown []abi.Word) {
		for _, t := range some(r, least, most, text) {
			known, unknown = append(known, abi.Word{Text: t}), append(unknown, abi.Word{Text: t})
			if r.IntN(4) == 0 {
				unknown[len(unknown)-1] = abi.Word{Text: blur(t), Glob: true}
			}
		}
		return known, unknown
	}
	star := func(text string) string { return pick(r, "*", "*", text+"*") }
	files := func() (known, unknown []abi.Word) {
		return both(0, 2, func() string { return path.Join(pick(r, "/h", home, workspace), path.Join(some(r, 0, 2, r.name)...)) },
			func(file string) string {
				return pick(r, "/**", path.Join(path.Dir(file), "*"), file[:len(file)-1]+"?", "/**/"+path.Base(file))
			})
	}
	full.Tool = r.name()
	full.Action, _ = json.Marshal(r.value(3))
	blurred.Tool, blurred.Action = full.Tool, full.Action
	for i := range 1 + r.IntN(4) {
		program := abi.Word{Text: r.name()}
		known, unknown := both(0, 3, func() string { return pick(r, r.name(), r.name(), r.flag(), r.flag()+"="+r.name()) }, star)
		a, b := command(slices.Insert(known, 0, program)...), command(slices.Insert(unknown, 0, program)...)
		a.Reads, b.Reads = files()
		a.Writes, b.Writes = files()
		a.Deletes, b.Deletes = files()
		a.Hosts, b.Hosts = both(0, 2, r.name, star)
		a.Piped = [2]int{r.IntN(1 + i/2), i}
		b.Piped = a.Piped
		full.Readings, blurred.Readings = append(full.Readings, a), append(blurred.Readings, b)
	}
	return full, blurred
}

// value returns a value of JSON.
func (r random) value(depth int) any {
	switch {
	case depth == 0 || r.IntN(5) == 0:
		return pick[any](r, r.name(), r.name(), "1", 1, true, nil)
	case r.IntN(3) == 0:
		return some(r, 0, 2, func() any { return r.value(depth - 1) })
	}
	return map[string]any{r.name(): r.value(depth - 1), r.name(): r.value(depth - 1)}
}

func (r random) field() *ruleset.Condition {
	c := pick(r, ruleset.Condition{}, ruleset.Condition{Regex: pick(r, "^a", "b$", `\d`)}, ruleset.Condition{Globs: some(r, 1, 2, r.glob)},
		ruleset.Condition{Equals: some(r, 1, 2, func() string { return pick(r, `"a"`, `"b"`, `"1"`, "1", "null") })})
	c.Op, c.Path = ruleset.Field, some(r, 1, 2, func() string { return pick(r, "a", "a", r.name(), "*", "1") })
	return &c
}

// rule returns a restriction or an exemption.
func (r random) rule(when *ruleset.Condition) ruleset.Rule {
	return pick(r, rule(abi.Prompt, when), exemption(when))
}
