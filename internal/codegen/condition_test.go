package codegen_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// agreeWithNaive also checks what unknown words do: they never hide a restriction,
// and never make an exemption hold that would not.
func agreeWithNaive(t *testing.T, m *module, rules []ruleset.Rule, full, blurred abi.Facts) {
	t.Helper()
	n := naive{facts: full, r: full.Readings[len(full.Readings)-1]}
	if err := json.Unmarshal(full.Action, &n.action); err != nil {
		t.Fatal(err)
	}
	got, guessed := m.truths(full), m.truths(blurred)
	for i, r := range rules {
		if r.Condition == nil {
			continue
		}
		n.loosens = r.Kind == abi.Exemption
		want := n.holds(r.Condition)
		if got[i] != map[bool]abi.Truth{true: abi.Yes}[want] {
			t.Fatalf("%s %s is %d, want %v for\n%s", r.Kind, r.Condition, got[i], want, full.AppendJSON(nil))
		}
		if n.loosens && !want && guessed[i] == abi.Yes || !n.loosens && want && guessed[i] == abi.No {
			t.Fatalf("%s %s is %v for\n%s\nbut %d for\n%s", r.Kind, r.Condition, want, full.AppendJSON(nil), guessed[i], blurred.AppendJSON(nil))
		}
	}
}

func TestConditionsAgreeWithNaive(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine runtime.Engine, rnd random) {
		for range 6 {
			rules := some(rnd, 60, 60, func() ruleset.Rule { return rnd.rule(rnd.condition(3)) })
			m := load(t, engine, rules...)
			for range 80 {
				full, blurred := rnd.facts()
				agreeWithNaive(t, m, rules, full, blurred)
			}
		}
	})
}

// Among so many rules on so few words, most are behind screens and in banks. That
// must change no truth, not even one of an unknown word.
func TestACrowdOfRulesAgreesWithItsParts(t *testing.T) {
	const crowd, few = 600, 15
	rnd := seeded(3)
	rules := some(rnd, crowd, crowd, func() ruleset.Rule {
		all := &ruleset.Condition{Op: ruleset.AllOf, Of: some(rnd, 1, 3, func() *ruleset.Condition { return rnd.condition(rnd.IntN(4) / 3) })}
		pattern := some(rnd, 1, 5, func() []string {
			return some(rnd, 1, 3, func() string { return pick(rnd, rnd.name(), rnd.name(), rnd.name(), rnd.flag(), "-rf", "--") })
		})
		return pick(rnd, rnd.rule(all), rnd.rule(all), rnd.rule(&ruleset.Condition{Op: ruleset.PipedFrom, Of: all.Of[:1]}), prefix(pick(rnd, abi.Allow, abi.Prompt), pattern...))
	})
	whole := load(t, wazero.Compiler(), rules...)
	var parts []*module
	for part := range slices.Chunk(rules, few) {
		parts = append(parts, load(t, wazero.Interpreter(), part...))
	}
	for range 50 {
		full, blurred := rnd.facts()
		agreeWithNaive(t, whole, rules, full, blurred)
		for _, facts := range []abi.Facts{full, blurred} {
			want := map[int]abi.Truth{}
			for i, part := range parts {
				for line, truth := range part.truths(facts) {
					want[i*few+line] = truth
				}
			}
			for i, got := 0, whole.truths(facts); !maps.Equal(got, want); i++ {
				if got[i] != want[i] {
					t.Fatalf("%+v %v is %d in a crowd and %d apart, for\n%s", rules[i].Rule, rules[i].Condition, got[i], want[i], facts.AppendJSON(nil))
				}
			}
		}
	}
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
		m := load(t, wazero.Interpreter(), rule(abi.Forbidden, when), exemption(when))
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

func TestHomeWithIdleSlashes(t *testing.T) {
	m := load(t, wazero.Interpreter(), rule(abi.Forbidden, &ruleset.Condition{Op: ruleset.Reads, Globs: []string{"~/**"}}))
	for home, files := range map[string]map[string]bool{
		"/":      {"/": true, "/x": true},
		"/h/u/":  {"/h/u": true, "/h/u/x": true, "/h/u2": false, "/h": false},
		"//h//u": {"/h/u/x": true, "/h/*/x": true, "/h/v/x": false},
	} {
		for file, want := range files {
			facts := abi.Facts{Home: home, Readings: []abi.Reading{{Reads: words(file)}}}
			if got := m.call(string(facts.AppendJSON(nil))); strings.HasSuffix(got, ",3]]}") != want {
				t.Errorf("%s in %s: got %s, want %v", file, home, got, want)
			}
		}
	}
}
