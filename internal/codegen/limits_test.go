//go:build limits

package codegen_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/codegen"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

func TestLimitOfRules(t *testing.T) {
	for _, kind := range []string{"field regex", "operand glob", "file glob", "prefix's option"} {
		t.Run(kind, func(t *testing.T) {
			rules := crowdOf(kind, abi.MaxRules+1)
			if _, _, err := codegen.Emit(rules); err == nil || !strings.Contains(err.Error(), "limit of 200000") {
				t.Errorf("one rule too many: %v", err)
			}
			m := load(t, wazero.Compiler(), rules[:abi.MaxRules]...)
			if got, fuel := m.truths(crowdFacts("a")), m.fuel(crowdFacts("a")); len(got) != 1 || got[7] != abi.Yes || fuel > 2000 {
				t.Errorf("got %v for %d fuel, want rule 7", got, fuel)
			}
		})
	}
}

func TestLimitOfAction(t *testing.T) {
	const room = abi.MaxActionBytes - 100
	m := load(t, wazero.Compiler(), slices.Concat(crowdOf("folded", 1000), crowdOf("dot star", 1000))...)
	for name, value := range map[string]string{
		"text":    `"` + strings.Repeat("a", room) + ` key7"`,
		"numbers": `[` + strings.Repeat("1,", room/2) + `"a key7"]`,
	} {
		got := m.truths(abi.Facts{Readings: make([]abi.Reading, 1), Action: []byte(`{"sql":` + value + `}`)})
		if len(got) != 2 || got[7] != abi.Yes || got[1007] != abi.Yes {
			t.Errorf("%s: got %v, want rules 7 and 1007", name, got)
		}
	}
}

func TestLimitOfAllRegexes(t *testing.T) {
	rules := crowdOf("field regex", 10_000)
	for _, r := range rules {
		r.Condition.Regex += `\w{1000}`
	}
	if _, _, err := codegen.Emit(rules); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("got %v", err)
	}
}
