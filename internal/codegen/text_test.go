package codegen_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/automaton"
	"github.com/wasmapprove/wasmapprove/internal/codegen"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// agree checks conditions on the tool's name against the naive matcher.
func agree(t *testing.T, engine runtime.Engine, rnd random, when func() *ruleset.Condition) {
	rules := some(rnd, 200, 200, func() ruleset.Rule { return rule(abi.Prompt, when()) })
	m := load(t, engine, rules...)
	for range 150 {
		text := rnd.text(0, 9, "x", "xyzw", "a", "a", "b", "K", "\u212a", "é", "É", "日", " ", "\n", "]", "-", "*", "🚀")
		got := m.truths(abi.Facts{Tool: text, Readings: make([]abi.Reading, 1)})
		for i, r := range rules {
			if want := fits(r.Condition, text); want != (got[i] == abi.Yes) {
				t.Fatalf("%s on %q: want %v", r.Condition, text, want)
			}
		}
	}
}

func TestRegexesAgreeWithRegexp(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine runtime.Engine, rnd random) {
		agree(t, engine, rnd, func() *ruleset.Condition {
			return &ruleset.Condition{Op: ruleset.Tool, Regex: "(?:" + rnd.regex(1+rnd.IntN(3)) + ")"}
		})
	})
}

func TestGlobsAgreeWithPathMatch(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine runtime.Engine, rnd random) {
		agree(t, engine, rnd, func() *ruleset.Condition {
			glob := rnd.text(1, 4, "a", "b", "é", "*", "*", "[^b]", "[a-é]", `[\]\-]`, `\*`)
			if !strings.Contains(glob, "*") { // after a star, path.Match tries to match in the middle of a rune
				glob += rnd.text(0, 2, "?")
			} else {
				glob = strings.ReplaceAll(glob, "[^b]", "[aé]")
			}
			return &ruleset.Condition{Op: ruleset.Tool, Globs: []string{glob}}
		})
	})
}

// These regexes have far more states than the cache has room for.
func TestRegexesOutgrowTheCache(t *testing.T) {
	rnd := seeded(4)
	var rules []ruleset.Rule
	for _, regex := range []string{`a.{30}c`, `b.{30}c`, `a.{0,200}c`, `a[ab]{300}c`, `b[ab]{300}c`, `^[ab]*c$`, `a.*d`} {
		rules = append(rules, rule(abi.Prompt, &ruleset.Condition{Op: ruleset.Tool, Regex: regex}))
	}
	m := load(t, wazero.Compiler(), rules...)
	for range 8 {
		text := rnd.text(5000, 10_000, "a", "b") + "c"
		got := m.truths(abi.Facts{Tool: text, Readings: make([]abi.Reading, 1)})
		for i, r := range rules {
			if want := fits(r.Condition, text); want != (got[i] == abi.Yes) {
				t.Errorf("%s: want %v", r.Condition, want)
			}
		}
	}
}

func TestRegexSize(t *testing.T) {
	for regex, want := range map[string]error{
		`curl.{0,200}\|\s*sh`:                                      nil,
		`a.*b|c.*d|e.*f|g.*h|i.*j|k.*l|m.*n|o.*p`:                  nil,
		`[ab]*a[ab]{30}c`:                                          nil,
		strings.Repeat(`\w{1000}`, automaton.MaxStates/1000):       nil,
		strings.Repeat(`\w{1000}`, automaton.MaxStates/1000) + "x": automaton.ErrTooComplex,
	} {
		r := rule(abi.Prompt, &ruleset.Condition{Op: ruleset.Tool, Regex: regex})
		r.File, r.Line = "a.rules", 7
		_, _, err := codegen.Emit([]ruleset.Rule{r})
		if !errors.Is(err, want) || err != nil && !strings.HasPrefix(err.Error(), "a.rules:7: ") {
			t.Errorf("%s: got %v, want %v", regex, err, want)
		}
	}
}

// FuzzPatterns checks the automaton of two regexes against package regexp. It
// checks that of a glob, which shares it with a regex, against the glob alone,
// which has none.
func FuzzPatterns(f *testing.F) {
	f.Add(`(?i)\bdrop\s+table\b`, `(?i)\bdrop(ped|s)?$`, `D*[a-z]`, "DROP  table")
	f.Add(`a.{0,3}b`, `a.{2,}(b|cd)*e`, `a?*[!é-日]`, "aaxé日bcde")
	f.Add(`(?m)^$`, `x(a*|\b)+y\z`, `[]x\]*[\`, "\nxy")
	f.Add(`[^\x00-\x{10FFFF}]`, `(^a|b)c{2}\B`, `[z-a]*`, "accc")
	engine := wazero.Interpreter()
	f.Fuzz(func(t *testing.T, first, second, glob, text string) {
		if !utf8.ValidString(glob) || !utf8.ValidString(text) || len(text) > 40 || len(first+second+glob) > 90 {
			return
		}
		var rules []ruleset.Rule
		var oracles []*regexp.Regexp
		for _, expr := range []string{first, second} {
			re, err := regexp.Compile(expr)
			if err != nil || expr == "" {
				return
			}
			rules, oracles = append(rules, rule(abi.Prompt, &ruleset.Condition{Op: ruleset.Tool, Regex: expr})), append(oracles, re)
		}
		m := load(t, engine, append(rules, rule(abi.Prompt, &ruleset.Condition{Op: ruleset.Tool, Globs: []string{glob}}),
			rule(abi.Prompt, &ruleset.Condition{Op: ruleset.Host, Globs: []string{glob}}))...)
		for i := range text + "." { // loading is most of the work, so try both halves at every cut
			for _, text := range []string{text[:i], text[i:]} {
				got := m.truths(abi.Facts{Tool: text, Readings: []abi.Reading{{Hosts: []abi.Word{{Text: text}}}}})
				if (got[0] == abi.Yes) != oracles[0].MatchString(text) || (got[1] == abi.Yes) != oracles[1].MatchString(text) || got[2] != got[3] {
					t.Fatalf("on %q: got %v", text, got)
				}
			}
		}
	})
}
