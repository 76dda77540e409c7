package codegen_test

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// naive evaluates conditions on facts that have no unknown word.
type naive struct {
	facts   abi.Facts
	r       abi.Reading
	loosens bool
	skip    int
}

func (n naive) holds(c *ruleset.Condition) bool {
	fails := func(part *ruleset.Condition) bool { return !n.holds(part) }
	fits := func(w abi.Word) bool {
		return c.Regex != "" && regexp.MustCompile(c.Regex).MatchString(w.Text) ||
			slices.ContainsFunc(c.Globs, func(g string) bool { return globMatches(g, w.Text) })
	}
	leads := func(list []abi.Word) bool {
		return len(list) >= len(c.Words) && slices.EqualFunc(c.Words, list[:len(c.Words)],
			func(alternatives []string, w abi.Word) bool { return slices.Contains(alternatives, w.Text) })
	}
	switch c.Op {
	case ruleset.AllOf:
		return !slices.ContainsFunc(c.Of, fails)
	case ruleset.AnyOf:
		return slices.ContainsFunc(c.Of, n.holds)
	case ruleset.Not:
		n.loosens = !n.loosens
		return !n.holds(c.Of[0])
	case ruleset.PipedFrom:
		return safely(n, n.facts.Readings[n.r.Piped[0]:n.r.Piped[1]], func(r abi.Reading) bool {
			return naive{n.facts, r, n.loosens, 0}.holds(c.Of[0])
		})
	case ruleset.Command:
		n.skip = max(1, len(c.Words))
		return len(n.r.Words) > 0 && leads(n.r.Words) && (!n.loosens || n.r.Lead >= len(c.Words)) && !slices.ContainsFunc(c.Of, fails)
	case ruleset.Argv:
		return leads(n.r.Argv) && (c.More || len(n.r.Argv) == len(c.Words))
	case ruleset.Flag:
		return slices.ContainsFunc(n.r.Flags, fits)
	case ruleset.OnlyFlag:
		return !slices.ContainsFunc(n.r.Flags, func(w abi.Word) bool { return !strings.Contains(w.Text, "=") && !fits(w) })
	case ruleset.Text:
		return slices.ContainsFunc(n.r.Argv[1:], fits)
	case ruleset.Operands:
		return safely(n, n.r.Words[n.skip:], fits)
	case ruleset.AtMost:
		return len(n.r.Words)-n.skip <= c.Count
	case ruleset.Option:
		var values []abi.Word
		for _, flag := range n.r.Flags {
			if name, value, ok := strings.Cut(flag.Text, "="); ok && slices.Contains(c.Words[0], name) {
				values = append(values, abi.Word{Text: value})
			}
		}
		return safely(n, values, fits)
	case ruleset.Host:
		return safely(n, n.r.Hosts, fits)
	case ruleset.Tool:
		return fits(abi.Word{Text: n.facts.Tool})
	}
	files := map[ruleset.Op][]abi.Word{
		ruleset.Reads: n.r.Reads, ruleset.Deletes: n.r.Deletes, ruleset.Writes: slices.Concat(n.r.Writes, n.r.Deletes),
		ruleset.Touches: slices.Concat(n.r.Reads, n.r.Writes, n.r.Deletes),
	}
	return safely(n, files[c.Op], func(file abi.Word) bool {
		names := func(glob string) bool {
			anchor, rest, _ := strings.Cut(glob, "/")
			glob = path.Join("/", map[string]string{"~": home, ".": workspace}[anchor], rest)
			return segmentsMatch(strings.Split(glob, "/")[1:], strings.Split(file.Text, "/")[1:])
		}
		return (len(c.Globs) == 0 || slices.ContainsFunc(c.Globs, names)) && !slices.ContainsFunc(c.Except, names)
	})
}

func safely[T any](n naive, items []T, holds func(T) bool) bool {
	if n.loosens {
		return len(items) > 0 && !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
	}
	return slices.ContainsFunc(items, holds)
}

func globMatches(glob, text string) bool {
	ok, _ := path.Match(glob, text)
	return ok
}

func segmentsMatch(globs, segments []string) bool {
	switch {
	case len(globs) == 0:
		return len(segments) == 0
	case globs[0] == "**":
		return segmentsMatch(globs[1:], segments) || len(segments) > 0 && segmentsMatch(globs, segments[1:])
	}
	return len(segments) > 0 && globMatches(globs[0], segments[0]) && segmentsMatch(globs[1:], segments[1:])
}

func (r random) name() string { return pick(r, "a", "b", "ab") }
func (r random) flag() string { return pick(r, "-f", "-r", "--all") }
func (r random) glob() string { return pick(r, "a", "b", "a*", "*b", "?", "[a-b]b", "*") }

func (r random) pathGlob() string {
	segments := some(r, 1, 3, func() string { return pick(r, "**", "**", "u", r.glob()) })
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
			&ruleset.Condition{Op: pick(r, ruleset.Operands, ruleset.Text), Regex: pick(r, "^a$", "b", `-\w$`)},
			&ruleset.Condition{Op: ruleset.AtMost, Count: r.IntN(2)})
	}
	files := &ruleset.Condition{
		Op:    pick(r, ruleset.Reads, ruleset.Writes, ruleset.Deletes, ruleset.Touches),
		Globs: some(r, 0, 2, r.pathGlob), Except: some(r, 0, 1, r.pathGlob),
	}
	cmd := &ruleset.Condition{Op: ruleset.Command, Words: pattern(0), Of: some(r, 0, 2, argument)}
	return pick(r, files, files, cmd, cmd,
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
	star := func(string) string { return "*" }
	files := func() (known, unknown []abi.Word) {
		return both(0, 2, func() string { return path.Join(pick(r, "/h", home, workspace), path.Join(some(r, 0, 2, r.name)...)) },
			func(file string) string {
				return pick(r, "/**", path.Join(path.Dir(file), "*"), file[:len(file)-1]+"?", "/**/"+path.Base(file))
			})
	}
	full.Tool = r.name()
	blurred.Tool = full.Tool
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

// TestConditionsAgreeWithNaive also checks what unknown words do: they never hide
// a restriction, and never make an exemption hold that would not.
func TestConditionsAgreeWithNaive(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine runtime.Engine, rnd random) {
		for range 8 {
			rules := some(rnd, 60, 60, func() ruleset.Rule {
				return pick(rnd, rule(abi.Prompt, rnd.condition(3)), ruleset.Rule{Rule: abi.Rule{Kind: abi.Exemption}, Condition: rnd.condition(3)})
			})
			m := load(t, engine, rules...)
			for range 100 {
				full, blurred := rnd.facts()
				got, guessed := m.truths(full), m.truths(blurred)
				for i, r := range rules {
					loosens := r.Kind == abi.Exemption
					want := naive{full, full.Readings[len(full.Readings)-1], loosens, 0}.holds(r.Condition)
					if got[i] != map[bool]abi.Truth{true: abi.Yes}[want] {
						t.Fatalf("%s %s is %d, want %v for\n%s", r.Kind, r.Condition, got[i], want, full.AppendJSON(nil))
					}
					if loosens && !want && guessed[i] == abi.Yes || !loosens && want && guessed[i] == abi.No {
						t.Fatalf("%s %s is %v for\n%s\nbut %d for\n%s", r.Kind, r.Condition, want, full.AppendJSON(nil), guessed[i], blurred.AppendJSON(nil))
					}
				}
			}
		}
	})
}

func TestGlobsThatMayNameAFile(t *testing.T) {
	for _, c := range []struct {
		glob, file     string
		ban, exemption abi.Truth
	}{
		{"/**/.env", "/h/u/w/.e*", abi.Yes, abi.No},
		{"/**/.env", "/h/u/w/.[e]nv", abi.Yes, abi.No},
		{"/**/.env", "/h/u/w/*", abi.No, abi.No},
		{"/**/.env", "/**/.env", abi.Yes, abi.No},
		{"/**/.env", "/**", abi.Maybe, abi.No},
		{"/**/*.pem", "/h/*.pem", abi.Yes, abi.Yes},
		{"/**/*.pem", "/h/key*.pem", abi.Yes, abi.Yes},
		{"/**/*.pem", "/h/*.pe?", abi.Maybe, abi.No},
		{"/**/*.pem", "/h/test_*", abi.Maybe, abi.No},
		{"/**/*.pem", "/h/*", abi.Maybe, abi.No},
		{"/**/*.pem", "/h/*.go", abi.No, abi.No},
		{"~/.aws/credentials", "/h/u/.aws/*", abi.Yes, abi.No},
		{"~/.ssh/**", "/h/*/.ssh/id", abi.Yes, abi.No},
		{"~/.ssh/**", "/h/u/.ssh", abi.Yes, abi.Yes},
		{"./**", "/h/u/w/src/*.go", abi.Yes, abi.Yes},
		{"./**", "/h/u/w2/x", abi.No, abi.No},
		{".", "/h/u/w", abi.Yes, abi.Yes},
		{"/", "/", abi.Yes, abi.Yes},
	} {
		when := &ruleset.Condition{Op: ruleset.Reads, Globs: []string{c.glob}}
		m := load(t, wazero.Interpreter(), rule(abi.Forbidden, when), ruleset.Rule{Rule: abi.Rule{Kind: abi.Exemption}, Condition: when})
		if got := m.truths(abi.Facts{Readings: []abi.Reading{{Reads: words(c.file)}}}); got[0] != c.ban || got[1] != c.exemption {
			t.Errorf("%s on %s: got %d and %d, want %d and %d", c.glob, c.file, got[0], got[1], c.ban, c.exemption)
		}
	}
}

func TestAnAllowForFilesCoversNoCommand(t *testing.T) {
	docs := &ruleset.Condition{Op: ruleset.Reads, Globs: []string{"./docs/**"}}
	cat := &ruleset.Condition{Op: ruleset.Command, Words: positions("cat")}
	either := &ruleset.Condition{Op: ruleset.AnyOf, Of: []*ruleset.Condition{cat, docs}}
	m := load(t, wazero.Interpreter(), rule(abi.Allow, docs), rule(abi.Allow, either),
		rule(abi.Allow, &ruleset.Condition{Op: ruleset.AllOf, Of: []*ruleset.Condition{docs, either}}))
	for argv, want := range map[string]int{"": 3, "cat x": 2, "python x": 0} {
		r := command(words(argv)...)
		r.Reads = words(workspace + "/docs/x")
		if got := m.truths(abi.Facts{Readings: []abi.Reading{r}}); len(got) != want {
			t.Errorf("%q is allowed by %v, want %d rules", argv, got, want)
		}
	}
}

func TestFields(t *testing.T) {
	const action = `{"a":{"sql":"DROP t","n":22.0,"ok":true,"none":null,"glob":{"glob":"x"},"list":[{"k":"x"},{"k":"y"}],"a.b":"z"}}`
	for _, c := range []struct {
		path           string
		when           ruleset.Condition
		ban, exemption bool
	}{
		{"a.sql", ruleset.Condition{Regex: `(?i)\bdrop\b`}, true, true},
		{"a.sql", ruleset.Condition{Globs: []string{"SELECT *"}}, false, false},
		{"a", ruleset.Condition{Regex: "DROP"}, true, false},
		{"a.n", ruleset.Condition{Equals: []string{"22"}}, true, true},
		{"a.n", ruleset.Condition{Equals: []string{`"22"`}}, false, false},
		{"a.ok", ruleset.Condition{Equals: []string{"true"}}, true, true},
		{"a.glob", ruleset.Condition{Equals: []string{`"x"`}}, false, false},
		{"a.glob.glob", ruleset.Condition{Equals: []string{`"x"`}}, true, true},
		{"a.list.k", ruleset.Condition{Equals: []string{`"x"`}}, true, false},
		{"a.list.*.k", ruleset.Condition{Globs: []string{"?"}}, true, true},
		{"a.list.1.k", ruleset.Condition{Equals: []string{`"y"`}}, true, true},
		{"a.a.b", ruleset.Condition{}, false, false},
		{"a.list", ruleset.Condition{}, true, true},
		{"a.none", ruleset.Condition{}, false, false},
	} {
		c.when.Op, c.when.Path = ruleset.Field, strings.Split(c.path, ".")
		m := load(t, wazero.Interpreter(), rule(abi.Forbidden, &c.when), ruleset.Rule{Rule: abi.Rule{Kind: abi.Exemption}, Condition: &c.when})
		got := m.truths(abi.Facts{Readings: make([]abi.Reading, 2), Action: []byte(action)})
		if (got[0] == abi.Yes) != c.ban || (got[1] == abi.Yes) != c.exemption {
			t.Errorf("%s: got %v, want %v and %v", &c.when, got, c.ban, c.exemption)
		}
	}
}

func TestANumberWithAnExponentAsks(t *testing.T) {
	m := load(t, wazero.Interpreter(), rule(abi.Forbidden, &ruleset.Condition{Op: ruleset.Field, Path: []string{"n"}, Equals: []string{"100"}}))
	for value, want := range map[string]abi.Truth{"100": abi.Yes, "1e2": abi.Likely, "-1E2": abi.Likely, "true": abi.No, "10": abi.No} {
		if got := m.truths(abi.Facts{Readings: make([]abi.Reading, 1), Action: []byte(`{"n":` + value + `}`)}); got[0] != want {
			t.Errorf("%s: got %d, want %d", value, got[0], want)
		}
	}
}
