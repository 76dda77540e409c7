package codegen_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

type when = ruleset.Condition

func named(format string, i int) []string { return []string{fmt.Sprintf(format, i)} }

func allOf(parts ...*when) *when { return &when{Op: ruleset.AllOf, Of: parts} }

func git(parts ...*when) *when {
	return &when{Op: ruleset.Command, Words: positions("git push"), Of: parts}
}

func sqlRegex(format string) func(int) *when {
	return func(i int) *when { return &when{Op: ruleset.Field, Path: []string{"sql"}, Regex: named(format, i)[0]} }
}

// kinds has ways to write any number of conditions that differ in little. Of each,
// number 7 holds for crowdFacts, and no other does.
var kinds = map[string]func(i int) *when{
	"field regex":  sqlRegex(`key%d\b`),
	"folded":       sqlRegex(`(?i)\bKEY\s*%d\b`),
	"dot star":     sqlRegex(`a.*y%d$`),
	"counted":      sqlRegex(`a.{0,50}[a-z]{3}%d\b`),
	"alternatives": sqlRegex(`\b(lock%[1]d|key%[1]d)\b`),
	"no literal": func(i int) *when {
		return sqlRegex(fmt.Sprintf(`[b-z]{3}[%d-%[1]d]\d{%d}[b-z]{%%d}$`, i%10, i/10%100))(i / 1000)
	},
	"field glob":   func(i int) *when { return &when{Op: ruleset.Field, Path: []string{"sql"}, Globs: named("*key%d", i)} },
	"field equals": func(i int) *when { return &when{Op: ruleset.Field, Path: []string{"key7"}, Equals: named("%d", i)} },
	"field path":   func(i int) *when { return &when{Op: ruleset.Field, Path: named("key%d", i)} },
	"text": func(i int) *when {
		return &when{Op: ruleset.Command, Of: []*when{{Op: ruleset.Text, Regex: named(`key%d\b`, i)[0]}}}
	},
	"operand regex": func(i int) *when { return git(&when{Op: ruleset.Operands, Regex: named(`key%d$`, i)[0]}) },
	"operand glob":  func(i int) *when { return git(&when{Op: ruleset.Operands, Globs: named("*key%d", i)}) },
	"operand":       func(i int) *when { return git(&when{Op: ruleset.Operands, Globs: named("key%d", i)}) },
	"flag":          func(i int) *when { return git(&when{Op: ruleset.Flag, Globs: named("--key%d", i)}) },
	"option value": func(i int) *when {
		return &when{Op: ruleset.Option, Words: positions("--key7"), Regex: named(`key%d$`, i)[0]}
	},
	"option name": func(i int) *when {
		return allOf(git(), &when{Op: ruleset.Option, Words: [][]string{named("--key%d", i)}, Regex: "key"})
	},
	"host regex":     func(i int) *when { return &when{Op: ruleset.Host, Regex: named(`key%d$`, i)[0]} },
	"host glob":      func(i int) *when { return &when{Op: ruleset.Host, Globs: named("*key%d", i)} },
	"tool regex":     func(i int) *when { return &when{Op: ruleset.Tool, Regex: named(`key%d$`, i)[0]} },
	"file glob":      func(i int) *when { return &when{Op: ruleset.Reads, Globs: named("/**/*key%d", i)} },
	"command's file": func(i int) *when { return allOf(git(), &when{Op: ruleset.Reads, Globs: named("/**/key%d", i)}) },
	"fifth word": func(i int) *when {
		return &when{Op: ruleset.Argv, Words: positions(named("git push a b key%d", i)[0]), More: true}
	},
	"piped": func(i int) *when {
		return &when{Op: ruleset.PipedFrom, Of: []*when{{Op: ruleset.Command, Words: [][]string{named("key%d", i)}}}}
	},
	"prefix's option": nil,
}

func crowdOf(kind string, n int) []ruleset.Rule {
	rules := make([]ruleset.Rule, n)
	for i := range rules {
		if rules[i] = prefix(abi.Prompt, positions(named("git push --key%d", i)[0])...); kinds[kind] != nil {
			rules[i] = rule(abi.Prompt, kinds[kind](i))
		}
	}
	return rules
}

// crowdFacts has a text of some padding in every place that a condition looks at.
func crowdFacts(padding string) abi.Facts {
	text := abi.Word{Text: padding + " key7"}
	r := command(append(words("git push a b key7"), text, abi.Word{Text: "--key7=" + text.Text})...)
	r.Hosts, r.Reads = []abi.Word{text}, []abi.Word{{Text: "/key7"}, {Text: "/" + text.Text}}
	r.Piped = [2]int{0, 1}
	action, _ := json.Marshal(map[string]any{"sql": text.Text, "key7": 7})
	return abi.Facts{Tool: text.Text, Readings: []abi.Reading{command(words("key7")...), r}, Action: action}
}

func (m *module) fuel(facts abi.Facts) int64 {
	m.tb.Helper()
	_, fuel, err := m.Measure(nil, facts.AppendJSON(nil))
	if err != nil {
		m.tb.Fatal(err)
	}
	return fuel
}

func TestCostIsFlatInRulesAndLinearInInput(t *testing.T) {
	short, long, longer := crowdFacts("a"), crowdFacts(strings.Repeat("a", 2000)), crowdFacts(strings.Repeat("a", 20_000))
	for kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			few, many := load(t, wazero.Interpreter(), crowdOf(kind, 10)...), load(t, wazero.Interpreter(), crowdOf(kind, 1000)...)
			if got := many.truths(long); len(got) != 1 || got[7] != abi.Yes {
				t.Errorf("got %v, want rule 7", got)
			}
			if few, many := few.fuel(short), many.fuel(short); many > 2*few {
				t.Errorf("10 rules take %d fuel, and 1,000 take %d", few, many)
			}
			if long, longer := many.fuel(long), many.fuel(longer); longer > 12*long || longer > 20_000*20 {
				t.Errorf("a text takes %d fuel, and ten times the text %d", long, longer)
			}
		})
	}
}

func TestDoubtsAreRationed(t *testing.T) {
	const n, commands = 10_000, 100
	for _, c := range []struct {
		kind, command string
		want          abi.Truth
	}{{"prefix's option", "git *", abi.Likely}, {"prefix's option", "git push *", abi.Maybe}, {"operand regex", "git push *", abi.Maybe}} {
		hook := ruleset.Rule{Rule: abi.Rule{Kind: abi.Hook}, Condition: kinds["flag"](0)}
		facts := abi.Facts{Readings: slices.Repeat([]abi.Reading{command(words(c.command)...)}, commands)}
		m := load(t, wazero.Compiler(), append(crowdOf(c.kind, n), hook)...)
		if got := m.truths(facts); len(got) > 6 || got[standIn] != c.want || got[n] != c.want {
			t.Errorf("%s: got %v, want the stand-in and the hook to be %d", c.command, got, c.want)
		}
		if fuel := m.fuel(facts); fuel > n*commands {
			t.Errorf("%s: %d fuel", c.command, fuel)
		}
	}
}
