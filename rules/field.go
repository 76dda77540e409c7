package rules

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/spell"
	"github.com/wasmapprove/wasmapprove/rules/internal/dialect"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

func field(c call) (*condition, error) {
	var (
		path, equals starlark.Value
		texts        patterns
	)
	if err := c.unpack("path", &path, "equals?", &equals, "glob?", &texts, "regex?", &texts.regexes); err != nil {
		return nil, err
	}
	keys, err := fieldPath(path)
	if err != nil {
		return nil, err
	}
	at := func(t ruleset.Condition) ruleset.Condition {
		t.Op, t.Path = ruleset.Field, keys
		return t
	}
	if !texts.empty() {
		if equals != nil {
			return nil, dialect.Hintf("combine two fields with any_of or all_of", "equals does not go with glob or regex")
		}
		return texts.either(at), nil
	}
	values, err := scalars(equals)
	if err != nil {
		return nil, fmt.Errorf("for parameter equals: %w", err)
	}
	return leaf(at(ruleset.Condition{Equals: values})), nil
}

// fieldPath reads "a.b", or a list of keys, which may have dots in them.
func fieldPath(v starlark.Value) (keys []string, err error) {
	if s, ok := v.(starlark.String); ok {
		if keys = strings.Split(string(s), "."); slices.Contains(keys, "") {
			return nil, fmt.Errorf("path %s has an empty key", s)
		}
	} else if l, ok := asList(v); !ok || l.Len() == 0 {
		return nil, errors.New("path must be a string or a list of keys")
	} else if keys, err = l.strings("keys must be strings"); err != nil {
		return nil, err
	}
	if known := actionKeys(); !slices.Contains(known, keys[0]) {
		hint := fmt.Sprintf("for an argument of a tool, write %q", "arguments."+keys[0])
		return nil, dialect.Hintf(cmp.Or(spell.Suggest(keys[0], known...), hint), "no action has the key %q", keys[0])
	}
	return keys, nil
}

var actionKeys = sync.OnceValue(func() (keys []string) {
	for f := range reflect.TypeFor[abi.Action]().Fields() {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
})

// scalars returns the JSON of a value, or of each in a list.
func scalars(v starlark.Value) (texts []string, _ error) {
	values, err := flatten(v)
	if err != nil {
		return nil, err
	}
	for _, v := range values {
		text, err := appendScalar(nil, v)
		if err != nil {
			return nil, err
		}
		texts = append(texts, string(text))
	}
	return texts, nil
}

func appendScalar(dst []byte, v starlark.Value) ([]byte, error) {
	switch v := v.(type) {
	case starlark.String:
		return abi.AppendString(dst, string(v)), nil
	case starlark.NoneType:
		return append(dst, "null"...), nil
	case starlark.Bool, starlark.Int:
		return append(dst, strings.ToLower(v.String())...), nil
	case starlark.Float:
		if !math.IsInf(float64(v), 0) && !math.IsNaN(float64(v)) {
			return append(dst, v.String()...), nil
		}
	}
	return nil, fmt.Errorf("got %s, want a string, a finite number, a bool or None", v.Type())
}
