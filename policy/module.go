package policy

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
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

var errAnswer = errors.New("its module gave a malformed answer")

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
	if abi.CheckJSON(answer) != nil {
		return nil, 0, m.failed(errAnswer)
	}
	rule = new(abi.Rule)
	for key, value := range gjson.ParseBytes(answer).ForEach {
		if key.Str == "next" {
			next = abi.Handle(value.Uint())
		} else if err := setField(rule, key.Str, value); err != nil {
			return nil, 0, m.failed(err)
		}
	}
	switch rule.Kind {
	case abi.PrefixRule, abi.NetworkRule, abi.HostExecutable, abi.ConditionRule, abi.Exemption, abi.Hook:
		return rule, next, nil
	}
	return nil, 0, m.failed(fmt.Errorf("it has a rule of the unknown kind %q", rule.Kind))
}

func setField(r *abi.Rule, key string, value gjson.Result) error {
	switch key {
	case "kind":
		r.Kind = abi.RuleKind(value.Str)
	case "id":
		r.ID = value.Str
	case "decision":
		return r.Decision.UnmarshalText([]byte(value.Str))
	case "justification":
		r.Justification = value.Str
	case "bypass_sandbox":
		r.BypassSandbox = value.Bool()
	case "event":
		r.Event = abi.Event(value.Str)
	case "when":
		r.When = value.Str
	case "length":
		r.Length = int(value.Int())
	case "file":
		r.File = value.Str
	case "line":
		r.Line = int(value.Int())
	case "pattern":
		for _, position := range value.ForEach {
			alternatives := []string{}
			for _, word := range position.ForEach {
				alternatives = append(alternatives, word.Str)
			}
			r.Pattern = append(r.Pattern, alternatives)
		}
	}
	return nil
}

// hits reads the answer {"hits":[[reading,rule,truth],...]}, which has no white
// space. A malformed answer ends in an error.
func hits(answer []byte, readings int) iter.Seq2[abi.Hit, error] {
	return func(yield func(abi.Hit, error) bool) {
		rest, ok := bytes.CutPrefix(answer, []byte(`{"hits":[`))
		number := func(before byte) (n int) {
			ok = ok && len(rest) > 0 && rest[0] == before
			for i := 1; ok && i < min(len(rest), 11); i++ {
				if digit := rest[i] - '0'; digit < 10 {
					n = n*10 + int(digit)
					continue
				}
				ok, rest = i > 1, rest[i:]
				return n
			}
			ok = false
			return 0
		}
		for ok && string(rest) != "]}" {
			reading, rule, truth := number('['), number(','), number(',')
			ok = ok && rest[0] == ']' && reading < readings && rule > 0 && truth <= int(abi.Yes)
			if ok && !yield(abi.Hit{Reading: reading, Rule: abi.Handle(rule), Truth: abi.Truth(truth)}, nil) {
				return
			}
			if ok {
				rest = bytes.TrimPrefix(rest[1:], []byte(","))
			}
		}
		if !ok {
			yield(abi.Hit{}, errAnswer)
		}
	}
}
