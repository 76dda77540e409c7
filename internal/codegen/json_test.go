package codegen_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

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
