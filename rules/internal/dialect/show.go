package dialect

import (
	"fmt"
	"math"
	"strings"
	"unicode"

	"go.starlark.net/starlark"
)

// show is str and repr.
func show(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) == 1 && len(kwargs) == 0 && b.Name() == "str" { // as in every f-string
		switch v := args[0].(type) {
		case starlark.String:
			return args[0], nil
		case starlark.Int:
			return starlark.String(v.String()), nil
		}
	}
	if err := checkShown(b.Name() == "repr", args...); err != nil {
		return nil, err
	}
	return universal(thread, b, args, kwargs)
}

// concat joins the parts of an f-string.
func concat(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	var joined strings.Builder
	parts := args[0].(*starlark.List)
	for i := range parts.Len() {
		joined.WriteString(string(parts.Index(i).(starlark.String)))
	}
	return starlark.String(joined.String()), nil
}

// checkShown refuses values that the library would not print as Codex does, or
// would never finish printing. Strings are printed with quotes if quoted is
// set, and always inside a container.
func checkShown(quoted bool, list ...starlark.Value) error {
	const maxValues = 1 << 20
	budget := maxValues
	var check func(v starlark.Value, depth int) error
	check = func(v starlark.Value, depth int) error {
		if budget--; budget < 0 || depth > maxTreeDepth {
			return fmt.Errorf("%s is too large to turn into text", v.Type())
		}
		var items starlark.Tuple
		switch v := v.(type) {
		case starlark.Tuple:
			items = v
		case *starlark.List:
			for item := range v.Elements() {
				items = append(items, item)
			}
		case *starlark.Dict:
			items = append(values(v.Items()), v.Keys()...)
		default:
			return checkScalar(v, quoted || depth > 0)
		}
		for _, item := range items {
			if err := check(item, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	for _, v := range list {
		if err := check(v, 0); err != nil {
			return err
		}
	}
	return nil
}

func checkScalar(v starlark.Value, quoted bool) error {
	switch v := v.(type) {
	case starlark.String:
		if quoted && strings.ContainsFunc(string(v), quotedDifferently) {
			return Hintf(`use the string as it is, or ", ".join(list)`, "quoting %s is not supported", v)
		}
	case starlark.Float:
		if size := math.Abs(float64(v)); size != 0 && (size < 1e-4 || size >= 1e6) {
			return Hintf("use int()", "printing the float %s is not supported", v)
		}
	case starlark.Bytes:
		if quoted {
			return Hintf("use a string", "quoting bytes is not supported")
		}
	case starlark.Callable:
		return Hintf("a call needs parentheses", "printing the function %s is not supported", v.Name())
	default:
		if v.Type() == string(iteratorType) {
			return Hintf("use list()", "printing an iterator is not supported")
		}
	}
	return nil
}

// quotedDifferently reports whether Codex may escape r where the library does
// not, or in another way.
func quotedDifferently(r rune) bool {
	if r <= unicode.MaxASCII {
		return strings.ContainsRune("\a\b\f\v", r)
	}
	return r <= unicode.MaxLatin1 || r > 0xffff || !unicode.IsLetter(r)
}
