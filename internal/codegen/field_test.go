package codegen_test

import (
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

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
		m := load(t, wazero.Interpreter(), rule(abi.Forbidden, &c.when), exemption(&c.when))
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
