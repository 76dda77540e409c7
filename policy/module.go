package policy

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/runtime"
)

// A module is a layer, loaded. It may come from anyone, so its answers are
// checked like any other input.
type module struct {
	Layer
	rules     *runtime.Module
	described sync.Map // from abi.Handle to *abi.Rule
	hooks     hookModules
}

func load(engine runtime.Engine, layer Layer) (_ *module, err error) {
	m := &module{Layer: layer}
	defer func() {
		if fault := recover(); fault != nil { // on a goroutine of ours, no caller could
			err = m.failed(fmt.Errorf("internal error while loading it: %v", fault))
		}
	}()
	if layer.Bundle == nil {
		return nil, m.failed(errors.New("the layer has no bundle"))
	}
	if m.rules, err = runtime.Load(engine, layer.Bundle.Module); err != nil {
		return nil, m.failed(err)
	}
	return m, nil
}

func (m *module) close() error { return errors.Join(m.rules.Close(), m.hooks.close()) }

func (m *module) failed(err error) error {
	if m.Name == "" {
		return fmt.Errorf("bundle: %w", err)
	}
	return fmt.Errorf("bundle %s: %w", m.Name, err)
}

// call returns the module's answer to a query, in buf if it fits.
func (m *module) call(buf, query []byte) ([]byte, error) {
	return m.checked(m.rules.Call(buf[:0], query))
}

// callWithin is call for a query that takes its fuel out of a budget.
func (m *module) callWithin(buf, query []byte, budget *int64) ([]byte, error) {
	const small = 4 << 10 // such a query spends little, and would feel the cost of counting
	if len(query) < small {
		return m.call(buf, query)
	}
	answer, spent, err := m.rules.CallWithin(buf[:0], query, *budget)
	if *budget -= spent; err != nil && *budget == 0 {
		return nil, fmt.Errorf("the action is past a limit: matching it takes more than %d million units of fuel", abi.MaxRuleFuel/1_000_000)
	}
	return m.checked(answer, err)
}

// checked makes an error of an answer that is one, and names the layer in any.
func (m *module) checked(answer []byte, err error) ([]byte, error) {
	if err == nil && bytes.HasPrefix(answer, []byte(`{"error":`)) {
		err = errors.New(gjson.GetBytes(answer, "error").Str)
	}
	if err != nil {
		return nil, m.failed(err)
	}
	return answer, nil
}

// rule returns the rule that a hit names.
func (m *module) rule(handle abi.Handle) (*abi.Rule, error) {
	if rule, ok := m.described.Load(handle); ok {
		return rule.(*abi.Rule), nil
	}
	rule, _, err := m.describe(handle)
	if err != nil {
		return nil, err
	}
	if rule == nil {
		return nil, m.failed(errAnswer)
	}
	shared, _ := m.described.LoadOrStore(handle, rule)
	return shared.(*abi.Rule), nil
}

// describe asks for a rule and the handle of the next. The handle 0 stands for
// the first rule, and past the last the rule is nil.
func (m *module) describe(handle abi.Handle) (rule *abi.Rule, next abi.Handle, err error) {
	answer, err := m.call(nil, append(strconv.AppendUint([]byte(`{"rule":`), uint64(handle), 10), '}'))
	if err != nil || string(answer) == "{}" {
		return nil, 0, err
	}
	if rule, next, err = parseRule(answer); err != nil {
		return nil, 0, m.failed(err)
	}
	return rule, next, nil
}
