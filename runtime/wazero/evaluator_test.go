package wazero_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/codegen"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// A watchedEngine keeps the code that it made last.
type watchedEngine struct {
	runtime.Engine
	last runtime.Code
}

func (e *watchedEngine) Compile(p *runtime.Program) (_ runtime.Code, err error) {
	e.last, err = e.Engine.Compile(p)
	return e.last, err
}

func TestModulesShareCodeAndKeepTheirOwnRules(t *testing.T) {
	e := &watchedEngine{Engine: wazero.New()}
	var modules []*runtime.Module
	for i := range 12 {
		rule := abi.Rule{Kind: abi.PrefixRule, Decision: abi.Allow, Pattern: [][]string{{"p" + strconv.Itoa(i)}}}
		binary, _, err := codegen.Emit([]ruleset.Rule{{Rule: rule}})
		if err != nil {
			t.Fatal(err)
		}
		m, err := runtime.Load(e, binary)
		if err != nil {
			t.Fatal(err)
		}
		if _, interpreted := e.last.(runtime.Provisional); interpreted != (i < 8) {
			t.Errorf("module %d is interpreted: %v", i, interpreted)
		}
		modules = append(modules, m)
	}
	for i, m := range modules { // each is asked after the one before it is closed
		for j := range modules {
			answer, err := m.Call(nil, []byte(`{"argv":["p`+strconv.Itoa(j)+`"]}`))
			if err != nil || strings.Contains(string(answer), `"allow"`) != (i == j) {
				t.Errorf("module %d says of p%d: %s, %v", i, j, answer, err)
			}
		}
		if err := m.Close(); err != nil {
			t.Error(err)
		}
	}
}
