package journal

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
)

// ErrTorn is the cause of a [LineError] for a line that starts like an entry and
// is not JSON, as when its writer was killed.
var ErrTorn = errors.New("the line is cut short or damaged")

// A decoder reads entries. The members that nearly all of them have are read by
// hand, and the rest by package json. Unknown members are ignored.
type decoder struct {
	// Neighbours mostly have the same policy and context, so they share them.
	policyText, contextText string
	policy                  []Layer
	context                 approval.Context
}

// decode sets e from line. A line that is nil was too long.
func (d *decoder) decode(e *Entry, line []byte) error {
	if line == nil {
		return fmt.Errorf("the line is over the limit of %d MiB", maxLineBytes>>20)
	}
	if abi.CheckJSON(line) != nil {
		if line[0] == '{' || line[0] == 0 { // a power cut can leave zeros
			return ErrTorn
		}
		return errors.New("not a journal entry: the line is not JSON")
	}
	object := gjson.ParseBytes(line)
	switch format := object.Get("format"); {
	case format.Type != gjson.Number:
		return errors.New(`not a journal entry: it has no "format"`)
	case format.Num != Format:
		return fmt.Errorf("the entry has format %s, and this version of wasmapprove reads format %d", format.Raw, Format)
	}
	if err := members(object, func(key string, v gjson.Result) error { return d.member(e, key, v) }); err != nil {
		return err
	}
	return e.check()
}

func (e *Entry) check() error {
	switch e.Kind {
	case approval.DecisionRecord, Refusal, StreamEnded:
	case approval.AttemptRecord:
		if e.Attempted == nil {
			return errors.New(`an attempt needs "attempted"`)
		}
	case approval.ElicitationRecord:
		if e.Elicited == nil {
			return errors.New(`an elicitation needs "elicited"`)
		}
	default:
		return fmt.Errorf("unknown kind of entry %.40q", e.Kind)
	}
	return nil
}

func (d *decoder) member(e *Entry, key string, v gjson.Result) error {
	switch key {
	case "format":
		e.Format = int(v.Int())
	case "analyser":
		e.Analyser = int(v.Int())
	case "source":
		e.Source = v.Str
	case "stream":
		e.Stream = v.Str
	case "memory":
		e.Memory = int(v.Int())
	case "kind":
		e.Kind = approval.RecordKind(v.Str)
	case "seq":
		e.Seq = v.Uint()
	case "seen":
		e.Seen = v.Uint()
	case "time":
		return e.Time.UnmarshalText([]byte(v.Str))
	case "session_id":
		e.SessionID = v.Str
	case "turn_id":
		e.TurnID = v.Str
	case "call_id":
		e.CallID = v.Str
	case "label":
		e.Label = v.Str
	case "masked":
		e.Masked = v.Bool()
	case "decision":
		return e.Decision.UnmarshalText([]byte(v.Str))
	case "policy":
		return shared(&e.Policy, &d.policy, &d.policyText, v.Raw, decodeLayers)
	case "context":
		return shared(&e.Context, &d.context, &d.contextText, v.Raw, decodeContext)
	case "action":
		return decodeAction(&e.Action, []byte(v.Raw))
	case "outcome":
		return decodeOutcome(&e.Outcome, v)
	case "matches":
		return decodeMatches(&e.Matches, v)
	default:
		return decodeRare(e, key, v)
	}
	return nil
}

// shared sets dst from text, which it decodes only if it is not the last one.
func shared[T any](dst, last *T, lastText *string, text string, decode func(string) (T, error)) error {
	if text != *lastText {
		value, err := decode(text)
		if err != nil {
			return err
		}
		*last, *lastText = value, text
	}
	*dst = *last
	return nil
}

func decodeLayers(text string) (layers []Layer, _ error) {
	for _, v := range gjson.Parse(text).ForEach {
		layers = append(layers, Layer{v.Get("name").Str, v.Get("level").Str, v.Get("digest").Str})
	}
	return layers, nil
}

func decodeContext(text string) (c approval.Context, err error) {
	err = c.UnmarshalJSON([]byte(text))
	return c, err
}

// decodeAction also reads an action that is not valid, since one is recorded with
// the failure that it caused.
func decodeAction(a *abi.Action, data []byte) (err error) {
	if *a, err = abi.ParseAction(data); err != nil {
		return json.Unmarshal(data, a)
	}
	return nil
}

func decodeOutcome(o *approval.Outcome, object gjson.Result) error {
	return members(object, func(key string, v gjson.Result) error {
		switch key {
		case "status":
			return o.Status.UnmarshalText([]byte(v.Str))
		case "by":
			return o.By.UnmarshalText([]byte(v.Str))
		case "message":
			o.Message = v.Str
		case "decision":
			return o.Decision.UnmarshalJSON([]byte(v.Raw))
		case "requirement":
			return decodeRequirement(&o.Requirement, v)
		case "attempt":
			return decodeAttempt(&o.Attempt, v)
		default:
			return decodeRare(o, key, v)
		}
		return nil
	})
}

func decodeRequirement(r *approval.Requirement, object gjson.Result) error {
	return members(object, func(key string, v gjson.Result) error {
		switch key {
		case "type":
			return r.Type.UnmarshalText([]byte(v.Str))
		case "reason":
			r.Reason = v.Str
		case "bypass_sandbox":
			r.BypassSandbox = v.Bool()
		case "escalates":
			r.Escalates = v.Bool()
		case "proposed_execpolicy_amendment":
			r.Prefix = decodeStrings(v)
		}
		return nil
	})
}

func decodeAttempt(a *approval.Attempt, object gjson.Result) error {
	return members(object, func(key string, v gjson.Result) error {
		switch key {
		case "number":
			a.Number = int(v.Int())
		case "unsandboxed":
			a.Unsandboxed = v.Bool()
		default:
			return decodeRare(a, key, v)
		}
		return nil
	})
}

func decodeMatches(matches *[]Match, list gjson.Result) error {
	for _, object := range list.ForEach {
		var m Match
		err := members(object, func(key string, v gjson.Result) error {
			switch key {
			case "rule":
				m.Rule = v.Str
			case "decision":
				return m.Decision.UnmarshalText([]byte(v.Str))
			case "command":
				m.Command = decodeStrings(v)
			case "source":
				m.Source = v.Str
			}
			return nil
		})
		if err != nil {
			return err
		}
		*matches = append(*matches, m)
	}
	return nil
}

func decodeStrings(list gjson.Result) (words []string) {
	for _, v := range list.ForEach {
		words = append(words, v.Str)
	}
	return words
}

// decodeRare sets the field of the struct at dst that has the key.
func decodeRare(dst any, key string, v gjson.Result) error {
	object := abi.AppendString(append(make([]byte, 0, len(key)+len(v.Raw)+8), '{'), key)
	return json.Unmarshal(append(append(append(object, ':'), v.Raw...), '}'), dst)
}

// members visits each member of an object that is not null, until one fails.
func members(object gjson.Result, visit func(key string, v gjson.Result) error) error {
	if !object.IsObject() {
		return errors.New("want a JSON object")
	}
	for key, v := range object.ForEach {
		if v.Type == gjson.Null {
			continue
		}
		if err := visit(key.Str, v); err != nil {
			return fmt.Errorf("%.40s: %w", key.Str, err)
		}
	}
	return nil
}
