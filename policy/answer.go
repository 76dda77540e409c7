package policy

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

var errAnswer = errors.New("its module gave a malformed answer")

// parseRule reads the description of a rule, and the handle of the next.
func parseRule(answer []byte) (rule *abi.Rule, next abi.Handle, err error) {
	if abi.CheckJSON(answer) != nil {
		return nil, 0, errAnswer
	}
	rule = new(abi.Rule)
	for key, value := range gjson.ParseBytes(answer).ForEach {
		if key.Str == "next" {
			next = abi.Handle(value.Uint())
		} else if err := setField(rule, key.Str, value); err != nil {
			return nil, 0, err
		}
	}
	switch rule.Kind {
	case abi.PrefixRule, abi.NetworkRule, abi.HostExecutable, abi.ConditionRule, abi.Exemption, abi.Hook:
		return rule, next, nil
	}
	return nil, 0, fmt.Errorf("it has a rule of the unknown kind %q", rule.Kind)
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
