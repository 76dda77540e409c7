package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A Suite is the examples of one file, with what it takes to check them. They
// are in the order of the calls, and for each call not_match comes first.
type Suite struct {
	// Builtin says that the file is a built-in pack.
	Builtin bool

	// Commands are the examples of prefix rules. Executables has the host
	// executables that were known at the end of the file.
	Commands    []Example
	Executables []ruleset.Rule

	// Actions are the examples of rule().
	Actions []Example

	unit *unit
}

// Rules returns the rules of the file and of all that it loads.
func (s Suite) Rules() []ruleset.Rule { return s.unit.scope() }

// An Example is an item of a rule's match or not_match.
type Example struct {
	Rule  int // index in [Set.Rules]
	Pos   Pos
	Match bool

	// Text is the example, for messages.
	Text string

	// An example is the words of a command or, if it is a dict, an action.
	Command []string
	Action  *abi.Action
}

// examples adds to suite the examples of the rule that was just recorded.
func (c call) examples(suite *[]Example, match, notMatch list, read func(starlark.Value) (Example, error)) error {
	start := len(*suite)
	for i, l := range []list{match, notMatch} {
		for v := range l.all {
			e, err := read(v)
			if err != nil {
				return fmt.Errorf("invalid example: %w", err)
			}
			const overhead = 64
			if err := c.set.weigh(overhead + len(e.Text)); err != nil {
				return err
			}
			e.Rule, e.Match = len(c.set.Rules)-1, i == 0
			e.Pos = c.set.origins[e.Rule].Pos
			*suite = push(*suite, e)
		}
	}
	if added := (*suite)[start:]; match.Indexable != nil { // rotate not_match to the front
		slices.Reverse(added[:match.Len()])
		slices.Reverse(added[match.Len():])
		slices.Reverse(added)
	}
	return nil
}

func (u *unit) endSuite() {
	s := u.suite
	if len(s.Commands)+len(s.Actions) == 0 {
		return
	}
	s.Builtin, s.Executables, s.unit = u.builtin, slices.Clip(u.set.executables), u
	u.set.suites = append(u.set.suites, s)
}

// commandExample reads a list of words, or a string that is split into words.
func commandExample(v starlark.Value) (Example, error) {
	if s, ok := v.(starlark.String); ok {
		argv, ok := splitWords(string(s))
		switch {
		case !ok:
			return Example{}, errors.New("example string has invalid shell syntax")
		case len(argv) == 0:
			return Example{}, errors.New("example cannot be an empty string")
		}
		return Example{Text: string(s), Command: argv}, nil
	}
	l, ok := asList(v)
	switch {
	case !ok:
		return Example{}, fmt.Errorf("example must be a string or list of strings (got %s)", v.Type())
	case l.Len() == 0:
		return Example{}, errors.New("example cannot be an empty list")
	}
	argv, err := l.strings("example tokens must be strings")
	return Example{Text: string(abi.AppendStrings(nil, argv)), Command: argv}, err
}

// actionExample reads a script, a list of words, or a dict that is an action.
func actionExample(v starlark.Value) (Example, error) {
	switch v := v.(type) {
	case starlark.String:
		if strings.TrimSpace(string(v)) == "" {
			return Example{}, errors.New("example cannot be an empty string")
		}
		return Example{Text: string(v), Command: []string{"bash", "-lc", string(v)}}, nil
	case *starlark.Dict:
		data, err := appendJSON(nil, v, 0)
		if err != nil {
			return Example{}, err
		}
		action, err := abi.ParseAction(data)
		return Example{Text: string(data), Action: &action}, err
	case *starlark.List, starlark.Tuple:
		return commandExample(v)
	}
	return Example{}, fmt.Errorf("example must be a script, a list of words or a dict (got %s)", v.Type())
}

func appendJSON(dst []byte, v starlark.Value, depth int) (_ []byte, err error) {
	if depth > abi.MaxJSONDepth || len(dst) > abi.MaxActionBytes {
		return nil, errors.New("the action is too deep or too large")
	}
	if l, ok := asList(v); ok {
		dst = append(dst, '[')
		for i := 0; i < l.Len() && err == nil; i++ {
			dst, err = appendJSON(append(dst, ","[:min(i, 1)]...), l.Index(i), depth+1)
		}
		return append(dst, ']'), err
	}
	dict, ok := v.(*starlark.Dict)
	if !ok {
		return appendScalar(dst, v)
	}
	dst = append(dst, '{')
	for i, item := range dict.Items() {
		key, ok := item[0].(starlark.String)
		if !ok {
			return nil, fmt.Errorf("keys must be strings (got %s)", item[0].Type())
		}
		dst = append(abi.AppendString(append(dst, ","[:min(i, 1)]...), string(key)), ':')
		if dst, err = appendJSON(dst, item[1], depth+1); err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}
