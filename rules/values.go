package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/spell"
	"github.com/wasmapprove/wasmapprove/rules/internal/dialect"
)

// A list is an argument that is a list or a tuple.
type list struct{ starlark.Indexable }

func asList(v starlark.Value) (list, bool) {
	switch v := v.(type) {
	case *starlark.List:
		return list{v}, true
	case starlark.Tuple:
		return list{v}, true
	}
	return list{}, false
}

// Unpack implements [starlark.Unpacker].
func (l *list) Unpack(v starlark.Value) error {
	var ok bool
	if *l, ok = asList(v); !ok {
		return fmt.Errorf("got %s, want list", v.Type())
	}
	return nil
}

// all yields the items, of which an absent list has none.
func (l list) all(yield func(starlark.Value) bool) {
	for i := 0; l.Indexable != nil && i < l.Len(); i++ {
		if !yield(l.Index(i)) {
			return
		}
	}
}

// strings copies the items. It reports any other type after problem.
func (l list) strings(problem string) ([]string, error) {
	texts := make([]string, l.Len())
	for i := range texts {
		s, ok := l.Index(i).(starlark.String)
		if !ok {
			return nil, fmt.Errorf("%s (got %s)", problem, l.Index(i).Type())
		}
		texts[i] = string(s)
	}
	return texts, nil
}

// flatten returns args with the items of each list in its place. An empty list
// is an error, since no arguments at all would mean "any".
func flatten(args ...starlark.Value) (flat []starlark.Value, err error) {
	for _, arg := range args {
		switch l, ok := asList(arg); {
		case arg == nil:
		case !ok:
			flat = append(flat, arg)
		case l.Len() == 0:
			return nil, errors.New("the list is empty")
		default:
			flat = slices.AppendSeq(flat, l.all)
		}
	}
	return flat, nil
}

// words reads the alternatives at each position of a command.
func words(positions list) ([][]string, error) {
	pattern, singles := make([][]string, positions.Len()), make([]string, positions.Len())
	for i := range pattern {
		v := positions.Index(i)
		if s, ok := v.(starlark.String); ok {
			singles[i] = string(s)
			pattern[i] = singles[i : i+1 : i+1]
			continue
		}
		alternatives, ok := asList(v)
		if !ok {
			return nil, fmt.Errorf("pattern element must be a string or list of strings (got %s)", v.Type())
		}
		if alternatives.Len() == 0 {
			return nil, errors.New("pattern alternatives cannot be empty")
		}
		var err error
		if pattern[i], err = alternatives.strings("pattern alternative must be a string"); err != nil {
			return nil, err
		}
	}
	return pattern, nil
}

// An optional is a string argument that may be left out, but may not be None.
type optional struct {
	text  string
	given bool
}

// Unpack implements [starlark.Unpacker].
func (o *optional) Unpack(v starlark.Value) error {
	s, ok := v.(starlark.String)
	if !ok {
		return fmt.Errorf("got %s, want string", v.Type())
	}
	*o = optional{string(s), true}
	return nil
}

// checkFilled refuses text that was given and is blank.
func (o optional) checkFilled(param string) error {
	if o.given && strings.TrimSpace(o.text) == "" {
		return dialect.Hintf("give a reason, or leave it out", "invalid rule: %s cannot be empty", param)
	}
	return nil
}

// decide reads a decision, which must be one of names.
func decide(name string, names ...string) (abi.Decision, error) {
	switch {
	case !slices.Contains(names, name):
		return 0, dialect.Hintf(oneOf(name, names...), "invalid decision: %s", name)
	case name == "deny":
		return abi.Forbidden, nil
	}
	var d abi.Decision
	err := d.UnmarshalText([]byte(name))
	return d, err
}

// oneOf returns a hint for a name that is not among names.
func oneOf(name string, names ...string) string {
	if hint := spell.Suggest(name, names...); hint != "" {
		return hint
	}
	last := len(names) - 1
	return "use " + strings.Join(names[:last], ", ") + " or " + names[last]
}

// opaque has what our own Starlark values have in common.
type opaque struct{}

func (opaque) Freeze()               {}
func (opaque) Truth() starlark.Bool  { return true }
func (opaque) Hash() (uint32, error) { return 0, errors.New("unhashable") }
