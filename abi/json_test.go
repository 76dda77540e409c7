package abi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// manyKeys returns the members "k0" to "k<n-1>", each followed by a comma.
func manyKeys(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `"k%d":0,`, i)
	}
	return b.String()
}

var jsonCases = []struct{ name, json, problem string }{
	{"scalars", ` [true,false,null,-0,1.5e+3,0E0,"",{}]` + "\r\n", ""},
	{"escapes", `"\"\\\/\b\f\n\r\t\u0000\ud83d\uDE00é\ufffd` + "\ufffd\"", ""},
	{"keys that differ in case", `{"c":1,"C":2}`, ""},
	{"one key in two objects", `{"c":{"c":1},"d":{"c":1}}`, ""},
	{"many keys", "{" + manyKeys(40) + `"last":0}`, ""},
	{"deepest", nested(MaxJSONDepth), ""},
	{"too deep", nested(MaxJSONDepth + 1), "limit of 200 levels"},
	{"empty", "", "unexpected end"},
	{"truncated", `{"c":"a`, "unexpected end"},
	{"BOM", "\ufeff{}", `byte 0: unexpected '\ufeff'`},
	{"two values", "{} {}", "byte 3: unexpected '{', want the end"},
	{"NUL after the value", "{}\x00", "want the end"},
	{"trailing comma", "[1,]", "want a value"},
	{"trailing comma in an object", `{"a":1,}`, "want a key"},
	{"no colon", `{"a" 1}`, "want ':'"},
	{"leading zero", "[01]", "want ',' or ']'"},
	{"no fraction", "1.", "want a digit"},
	{"no exponent", "1e+", "want a digit"},
	{"unknown escape", `"a\qb"`, "bad escape"},
	{"signed escape", `"\u+041"`, "bad escape"},
	{"raw tab", "\"\\n\t\"", `unexpected '\t'`},
	{"invalid UTF-8", "\"\xff\"", "invalid UTF-8"},
	{"high surrogate", `"\ud800x"`, "lone surrogate"},
	{"low surrogate", `"\udc00\ud800"`, "lone surrogate"},
	{"duplicate", `{"c":"a","c":null}`, `byte 9: duplicate key "c"`},
	{"escaped duplicate", `{"c":"a","\u0063":"b"}`, `duplicate key "c"`},
	{"astral duplicate", `{"😀":1,"\ud83d\ude00":2}`, "duplicate key"},
	{"nested duplicate", `[{"t":{"":1,"":2}}]`, `duplicate key ""`},
	{"early duplicate among many", "{" + manyKeys(40) + `"k0":0}`, `duplicate key "k0"`},
	{"late duplicate among many", "{" + manyKeys(40) + `"k39":0}`, `duplicate key "k39"`},
}

// wantProblem fails unless err mentions problem, or both are empty.
func wantProblem(t *testing.T, err error, problem string) {
	t.Helper()
	if (err == nil) != (problem == "") || err != nil && !strings.Contains(err.Error(), problem) {
		t.Errorf("got error %v, want %q", err, problem)
	}
}

func TestCheckJSON(t *testing.T) {
	for _, c := range jsonCases {
		t.Run(c.name, func(t *testing.T) { wantProblem(t, CheckJSON([]byte(c.json)), c.problem) })
	}
	largest := append(bytes.Repeat([]byte(" "), MaxActionBytes-1), '0')
	wantProblem(t, CheckJSON(largest), "")
	wantProblem(t, CheckJSON(append(largest, ' ')), "limit of 16 MiB")
}

func TestCheckJSONDoesNotAllocate(t *testing.T) {
	data := []byte(everyField[0])
	if n := testing.AllocsPerRun(10, func() { _ = CheckJSON(data) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzCheckJSON(f *testing.F) {
	for _, c := range jsonCases {
		f.Add([]byte(c.json))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		want := json.Valid(data) && utf8.Valid(data) && !hasLoneSurrogate(data) && plainStructure(data)
		if err := CheckJSON(data); (err == nil) != want {
			t.Errorf("CheckJSON(%q) = %v", data, err)
		}
	})
}

var escapes = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f])|\\.`)

func hasLoneSurrogate(data []byte) bool {
	for _, m := range escapes.FindAllSubmatch(data, -1) {
		if m[1] != nil {
			return true
		}
	}
	return false
}

// plainStructure reports whether valid JSON is shallow and has distinct keys.
func plainStructure(data []byte) bool {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	var value func(depth int) bool
	value = func(depth int) bool {
		open, _ := d.Token()
		if _, ok := open.(json.Delim); !ok {
			return true
		}
		for seen := map[json.Token]bool{}; d.More(); {
			if open == json.Delim('{') {
				key, _ := d.Token()
				if seen[key] {
					return false
				}
				seen[key] = true
			}
			if !value(depth + 1) {
				return false
			}
		}
		_, _ = d.Token()
		return depth < MaxJSONDepth
	}
	return value(0)
}
