package codegen_test

import (
	"encoding/json"
	"errors"
	"path"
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

func (r random) text(least, most int, pieces ...string) string {
	return strings.Join(some(r, least, most, func() string { return pick(r, pieces...) }), "")
}

func (r random) regex(depth int) string {
	if depth == 0 {
		return pick(r, "a", "b", "k", "é", "日", ".", `\b`, `\B`, "^", "$", "(?m:^)", "(?m:$)", `\s`, "[^a]", `\pL`, "(?i:K)", "(?i:é)", "(?s:.)", "")
	}
	a, b := r.regex(depth-1), r.regex(depth-1)
	return pick(r, a+b, a+b, "(?:"+a+"|"+b+")", "("+a+")"+pick(r, "*", "+", "?", "{2}", "{0,3}", "*?")+b)
}

// agree checks conditions on the tool's name against an oracle.
func agree(t *testing.T, engine runtime.Engine, rnd random, when func() *ruleset.Condition, oracle func(*ruleset.Condition, string) bool) {
	rules := some(rnd, 200, 200, func() ruleset.Rule { return rule(abi.Prompt, when()) })
	m := load(t, engine, rules...)
	for range 150 {
		text := rnd.text(0, 9, "x", "xyzw", "a", "a", "b", "K", "\u212a", "é", "É", "日", " ", "\n", "]", "-", "*", "🚀")
		got := m.truths(abi.Facts{Tool: text, Readings: make([]abi.Reading, 1)})
		for i, r := range rules {
			if want := oracle(r.Condition, text); want != (got[i] == abi.Yes) {
				t.Fatalf("%s on %q: want %v", r.Condition, text, want)
			}
		}
	}
}

func TestRegexesAgreeWithRegexp(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine runtime.Engine, rnd random) {
		compiled := map[*ruleset.Condition]*regexp.Regexp{}
		agree(t, engine, rnd, func() *ruleset.Condition {
			c := &ruleset.Condition{Op: ruleset.Tool, Regex: "(?:" + rnd.regex(1+rnd.IntN(3)) + ")"}
			compiled[c] = regexp.MustCompile(c.Regex)
			return c
		}, func(c *ruleset.Condition, text string) bool { return compiled[c].MatchString(text) })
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
		}, func(c *ruleset.Condition, text string) bool {
			ok, _ := path.Match(c.Globs[0], text)
			return ok
		})
	})
}

func TestManyThreadsHaveFuel(t *testing.T) {
	m := load(t, wazero.Compiler(), rule(abi.Prompt, &ruleset.Condition{Op: ruleset.Tool, Regex: "a.{0,200}b"}))
	if got := m.truths(abi.Facts{Tool: strings.Repeat("a", 50_000) + "b", Readings: make([]abi.Reading, 1)}); got[0] != abi.Yes {
		t.Errorf("got %v", got)
	}
}

func TestRegexSize(t *testing.T) {
	for regex, want := range map[string]error{
		`curl.{0,200}\|\s*sh`:                     nil,
		`a.*b|c.*d|e.*f|g.*h|i.*j|k.*l|m.*n|o.*p`: nil,
		`[ab]*a[ab]{30}c`:                         automaton.ErrTooComplex,
	} {
		r := rule(abi.Prompt, &ruleset.Condition{Op: ruleset.Tool, Regex: regex})
		r.File, r.Line = "a.rules", 7
		_, _, err := codegen.Emit([]ruleset.Rule{r})
		if !errors.Is(err, want) || err != nil && !strings.HasPrefix(err.Error(), "a.rules:7: ") {
			t.Errorf("%s: got %v, want %v", regex, err, want)
		}
	}
}

// FuzzJSON checks the module's reader of JSON against encoding/json. It gives
// any text as a value to pass over, and has a string echoed.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`"plain"`, `"a\"b\\c\/\b\f\n\r\t"`, `"\u00e9\u65e5\ud83d\ude80"`, `"\ud83d"`, `"\ud83d\u0041\ude80"`, `"\u0000\u001F"`,
		`"1234567"`, `"12345678"`, `"é日🚀\u2028"`, ` { "a" : [ 1 , -2.50e+3 , true , null , { } , [ ] ] } `, `{"glob":1}`, `"`, `[`,
	} {
		f.Add(seed)
	}
	m := load(f, wazero.Compiler(), prefix(abi.Allow, positions("x")...))
	f.Fuzz(func(t *testing.T, value string) {
		m.tb = t
		m.call(value)
		m.call(`{"readings":[` + value + `]}`)
		if !json.Valid([]byte(value)) || !utf8.ValidString(value) || strings.Count(value, "[")+strings.Count(value, "{") > abi.MaxJSONDepth {
			return
		}
		if got := m.call(`{"other":` + value + `,"argv":["x"]}`); !strings.HasSuffix(got, `"decision":"allow"}`) {
			t.Errorf("after %s: %s", value, got)
		}
		var text string
		if value[0] != '"' || json.Unmarshal([]byte(value), &text) != nil {
			return
		}
		got := m.call(`{"argv":["y"],"program":` + strings.TrimSuffix(strings.TrimSpace(value), `"`) + `/x"}`)
		if want := `"resolvedProgram":` + string(abi.AppendString(nil, text+"/x")); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
