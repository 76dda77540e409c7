package codegen_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/codegen"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

const (
	home      = "/h/u"
	workspace = "/h/u/w"
)

// standIn is the index of the rule that stands for those that are not listed.
const standIn = -1

// A module is emitted rules, loaded. The Line of each rule is its index.
type module struct {
	*runtime.Module
	tb    testing.TB
	lines map[abi.Handle]int
}

func load(tb testing.TB, engine runtime.Engine, rules ...ruleset.Rule) *module {
	tb.Helper()
	for i := range rules {
		rules[i].Line = i
	}
	binary, _, err := codegen.Emit(rules)
	if err != nil {
		tb.Fatal(err)
	}
	loaded, err := runtime.Load(engine, binary)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { loaded.Close() })
	return &module{loaded, tb, map[abi.Handle]int{}}
}

func (m *module) call(query string) string {
	m.tb.Helper()
	answer, err := m.Call(nil, []byte(query))
	if err != nil {
		m.tb.Fatalf("%.300s: %v", query, err)
	}
	return string(answer)
}

func (m *module) ask(query string, answer any) {
	m.tb.Helper()
	if text := m.call(query); json.Unmarshal([]byte(text), answer) != nil || strings.HasPrefix(text, `{"error"`) {
		m.tb.Fatalf("%s gave %s", query, text)
	}
}

// truths returns how far each rule holds for the last reading, by index.
func (m *module) truths(facts abi.Facts) map[int]abi.Truth {
	m.tb.Helper()
	facts.Home, facts.Workspace = home, workspace
	var answer struct{ Hits [][3]int }
	m.ask(string(facts.AppendJSON(nil)), &answer)
	truths := map[int]abi.Truth{}
	for _, hit := range answer.Hits {
		handle := abi.Handle(hit[1])
		if _, ok := m.lines[handle]; !ok {
			var rule abi.Rule
			m.ask(fmt.Sprintf(`{"rule":%d}`, handle), &rule)
			if m.lines[handle] = rule.Line; rule.ID == "rules.in-doubt" {
				m.lines[handle] = standIn
			}
		}
		if line := m.lines[handle]; hit[0] == len(facts.Readings)-1 {
			truths[line] = max(truths[line], abi.Truth(hit[2]))
		}
	}
	return truths
}

func prefix(decision abi.Decision, pattern ...[]string) ruleset.Rule {
	return ruleset.Rule{Rule: abi.Rule{Kind: abi.PrefixRule, Decision: decision, Pattern: pattern}}
}

func rule(decision abi.Decision, when *ruleset.Condition) ruleset.Rule {
	return ruleset.Rule{Rule: abi.Rule{Kind: abi.ConditionRule, Decision: decision}, Condition: when}
}

func exemption(when *ruleset.Condition) ruleset.Rule {
	return ruleset.Rule{Rule: abi.Rule{Kind: abi.Exemption}, Condition: when}
}

// positions reads "git push|pull" as a pattern.
func positions(text string) (pattern [][]string) {
	for word := range strings.FieldsSeq(text) {
		pattern = append(pattern, strings.Split(word, "|"))
	}
	return pattern
}

// words reads a list of words, of which those with * or ? are globs.
func words(text string) (list []abi.Word) {
	for word := range strings.FieldsSeq(text) {
		list = append(list, abi.Word{Text: word, Glob: strings.ContainsAny(word, "*?[")})
	}
	return list
}

// command reads a command in which no option takes a value but by "=".
func command(argv ...abi.Word) abi.Reading {
	r := abi.Reading{Argv: argv}
	for i, word := range argv {
		name, _, valued := strings.Cut(word.Text, "=")
		switch {
		case i == 0 || !strings.HasPrefix(name, "-"):
			r.Words = append(r.Words, word)
			if len(r.Flags) == 0 {
				r.Lead++
			}
			if word.Glob && word.Text[0] == '*' {
				r.Flags = append(r.Flags, word)
			}
		case valued:
			r.Flags = append(r.Flags, abi.Word{Text: name}, word)
		default:
			r.Flags = append(r.Flags, word)
		}
	}
	return r
}

func TestDescribe(t *testing.T) {
	rules := []ruleset.Rule{
		{Rule: abi.Rule{Kind: abi.PrefixRule, Decision: abi.Allow, Pattern: positions(`git a|b "\`), Justification: "é\n", File: "a.rules"}},
		{Rule: abi.Rule{Kind: abi.NetworkRule, Decision: abi.Forbidden, Pattern: positions("example.com"), Justification: "é\n"}},
		{Rule: abi.Rule{Kind: abi.HostExecutable, ID: "git", Pattern: positions("/bin/git")}},
		{Rule: abi.Rule{Kind: abi.Hook, ID: "h", Event: abi.PreToolUse}, Condition: &ruleset.Condition{Op: ruleset.Command, Words: positions("a b")}},
	}
	m := load(t, wazero.Interpreter(), rules...)
	rules[0].Length, rules[0].BypassSandbox = 3, true
	rules[3].Length, rules[3].When = 2, `command("a", "b")`
	next := 0
	for _, want := range rules {
		var got struct {
			abi.Rule
			Next int
		}
		m.ask(fmt.Sprintf(`{"rule":%d}`, next), &got)
		if next = got.Next; !reflect.DeepEqual(got.Rule, want.Rule) {
			t.Errorf("got  %+v\nwant %+v", got.Rule, want.Rule)
		}
	}
	if got := m.call(fmt.Sprintf(`{"rule":%d}`, next)); got != "{}" {
		t.Errorf("past the last rule: %s", got)
	}
}

func TestBadInput(t *testing.T) {
	m := load(t, wazero.Interpreter(), prefix(abi.Allow, positions("ls")...))
	for _, query := range []string{
		``, `[]`, `{}`, `{"argv":["ls"]`, `{"argv":["ls"]} x`, `{"argv":["ls",]}`, `{"argv":["l` + "\t" + `s"]}`,
		`{"argv":["\q"]}`, `{"argv":["\u12"]}`, `{"argv":"ls"}`, `{"argv":["ls",1]}`, `{"argv":[["ls"]]}`,
		`{"argv":[{"glob":"*"}]}`, `{"argv":["ls"],"program":1}`, `{"readings":{}}`, `{"readings":[1]}`,
		`{"argv":` + strings.Repeat("[", 100_000),
	} {
		if got := m.call(query); !strings.HasPrefix(got, `{"error":`) {
			t.Errorf("%.40s gave %s", query, got)
		}
	}
	extended := load(t, wazero.Interpreter(), rule(abi.Forbidden, &ruleset.Condition{Op: ruleset.Command}))
	if got := extended.call(`{"argv":["ls"]}`); !strings.Contains(got, "more than Codex's") {
		t.Errorf("strict matching with a condition gave %s", got)
	}
}

func TestAlternativesAreNotMultiplied(t *testing.T) {
	many := make([]string, 300)
	for i := range many {
		many[i] = fmt.Sprint("word", i)
	}
	binary, _, err := codegen.Emit([]ruleset.Rule{prefix(abi.Prompt, many, many, many, many)})
	if err != nil || len(binary) > 32<<10 {
		t.Errorf("%d bytes, %v", len(binary), err)
	}
}

func TestARepeatedFirstWord(t *testing.T) {
	r := prefix(abi.Prompt, slices.Repeat([]string{"a"}, 30_000))
	if got := strings.Count(load(t, wazero.Compiler(), r).call(`{"argv":["a"]}`), "matchedPrefix"); got != 30_000 {
		t.Errorf("%d matches, want one for each repeat", got)
	}
	r.Justification = strings.Repeat("x", 100_000)
	if _, _, err := codegen.Emit([]ruleset.Rule{r}); err == nil || !strings.Contains(err.Error(), "limit of 32 MiB") {
		t.Errorf("with a long justification: %v", err)
	}
}

func BenchmarkArgv(b *testing.B) {
	for _, n := range []int{10, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var rules []ruleset.Rule
			for i := range n {
				r := prefix(abi.Prompt, positions(fmt.Sprintf("tool%d verb%d noun%d", i%100, i%7, i))...)
				r.Justification = fmt.Sprintf("Rule %d needs a second look.", i)
				rules = append(rules, r)
			}
			m, query := load(b, wazero.Compiler(), rules...), []byte(`{"argv":["tool5","verb5","noun5","--flag"]}`)
			var answer []byte
			b.ReportAllocs()
			for b.Loop() {
				answer, _ = m.Call(answer[:0], query)
			}
		})
	}
}
