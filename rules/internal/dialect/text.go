package dialect

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A text is a string that counts code points. It lives for one operation: an
// index, a slice, a method or %.
type text string

func (t text) String() string        { return starlark.String(t).String() }
func (t text) Type() string          { return "string" }
func (t text) Freeze()               {}
func (t text) Truth() starlark.Bool  { return t != "" }
func (t text) Hash() (uint32, error) { return starlark.String(t).Hash() }
func (t text) AttrNames() []string   { return starlark.String(t).AttrNames() }
func (t text) Len() int              { return utf8.RuneCountInString(string(t)) }

func (t text) Index(i int) starlark.Value { return t.Slice(i, i+1, 1) }

func (t text) Slice(start, end, step int) starlark.Value {
	if t.Len() == len(t) {
		return starlark.String(t).Slice(start, end, step)
	}
	all := []rune(string(t))
	var some []rune
	for i := start; step > 0 && i < end || step < 0 && i > end; i += step {
		some = append(some, all[i])
	}
	return starlark.String(some)
}

func (t text) Binary(op syntax.Token, y starlark.Value, _ starlark.Side) (starlark.Value, error) {
	args, ok := y.(starlark.Tuple)
	switch dict, isDict := y.(*starlark.Dict); {
	case isDict && strings.Contains(string(t), "%("):
		args = values(dict.Items())
	case !ok:
		args = starlark.Tuple{y}
	}
	if err := checkShown(strings.Contains(string(t), "%r"), args...); err != nil {
		return nil, err
	}
	return starlark.Binary(op, starlark.String(t), y)
}

func (t text) Attr(name string) (starlark.Value, error) {
	method := textMethod(name)
	if method == nil {
		return starlark.String(t).Attr(name)
	}
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return method(methodCall{thread, name, string(t), args, kwargs})
	}), nil
}

// A methodCall is a call of a string's method.
type methodCall struct {
	thread *starlark.Thread
	name   string
	recv   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

// native leaves the call to the library.
func (c methodCall) native() (starlark.Value, error) {
	method, err := starlark.String(c.recv).Attr(c.name)
	if err != nil {
		return nil, err
	}
	return starlark.Call(c.thread, method, c.args, c.kwargs)
}

// textMethod returns nil for a method that needs no help to agree with Codex.
func textMethod(name string) func(methodCall) (starlark.Value, error) {
	switch name {
	case "find", "rfind", "index", "rindex", "count", "startswith", "endswith":
		return methodCall.search
	case "elems", "codepoints":
		return methodCall.elems
	case "upper", "lower", "capitalize", "title", "isalnum", "isalpha", "isdigit", "islower", "isupper", "istitle":
		return methodCall.letters
	case "strip", "lstrip", "rstrip":
		return methodCall.strip
	case "splitlines":
		return methodCall.splitlines
	case "format":
		return methodCall.format
	}
	return nil
}

// search runs a method that takes a start and an end.
func (c methodCall) search() (starlark.Value, error) {
	var what starlark.Value
	var from, to starlark.Value = starlark.None, starlark.None
	if err := starlark.UnpackPositionalArgs(c.name, c.args, c.kwargs, 1, &what, &from, &to); err != nil {
		return nil, err
	}
	runes := []rune(c.recv)
	start, err := bound(from, 0, len(runes))
	if err != nil {
		return nil, fmt.Errorf("%s: start: %w", c.name, err)
	}
	end, err := bound(to, len(runes), len(runes))
	if err != nil {
		return nil, fmt.Errorf("%s: end: %w", c.name, err)
	}
	if end = min(end, len(runes)); start <= end {
		c.recv, c.args = string(runes[start:end]), c.args[:1]
	} else { // no range at all, which does not even hold ""
		c.recv, c.args = "", starlark.Tuple{starlark.String("x")}
	}
	v, err := c.native()
	if n, ok := v.(starlark.Int); ok && c.name != "count" && n.Sign() >= 0 {
		off, _ := n.Int64()
		return starlark.MakeInt(start + utf8.RuneCountInString(c.recv[:off])), nil
	}
	return v, err
}

func bound(v starlark.Value, absent, length int) (int, error) {
	if v == starlark.None {
		return absent, nil
	}
	i, err := starlark.AsInt32(v)
	if i < 0 {
		i = max(i+length, 0)
	}
	return i, err
}

func (c methodCall) elems() (starlark.Value, error) {
	c.name = map[string]string{"elems": "codepoints", "codepoints": "codepoint_ords"}[c.name]
	return c.native()
}

// letters refuses characters whose case or class Go and Rust see differently.
func (c methodCall) letters() (starlark.Value, error) {
	classifies := c.name == "title" || strings.HasPrefix(c.name, "is")
	for _, r := range c.recv {
		if r >= utf8.RuneSelf && (specialCase(r) || classifies && !unicode.In(r, unicode.Lu, unicode.Ll)) {
			return nil, Hintf("write the result out", "%s: %#U is not supported", c.name, r)
		}
	}
	return c.native()
}

// specialCase reports whether r may change case by context, to several
// characters, or with a title case of its own.
func specialCase(r rune) bool {
	return strings.ContainsRune("ßİŉΐΣΰև", r) || slices.ContainsFunc([][2]rune{
		{0x1c4, 0x1cc}, {0x1f0, 0x1f3}, {0x10d0, 0x10ff}, {0x1e96, 0x1e9a}, {0x1f50, 0x1ffc}, {0xfb00, 0xfb17},
	}, func(span [2]rune) bool { return span[0] <= r && r <= span[1] })
}

// strip strips nothing if given "", where the library would strip spaces.
func (c methodCall) strip() (starlark.Value, error) {
	if len(c.args) == 1 && c.args[0] == starlark.String("") {
		return starlark.String(c.recv), nil
	}
	return c.native()
}

func (c methodCall) splitlines() (starlark.Value, error) {
	if strings.Contains(c.recv, "\r") {
		return nil, Hintf("use split", "splitlines: a carriage return is not supported")
	}
	return c.native()
}

func (c methodCall) format() (starlark.Value, error) {
	if err := checkShown(strings.Contains(c.recv, "!r"), slices.Concat(c.args, values(c.kwargs))...); err != nil {
		return nil, err
	}
	return c.native()
}

func values(pairs []starlark.Tuple) starlark.Tuple {
	list := make(starlark.Tuple, len(pairs))
	for i, pair := range pairs {
		list[i] = pair[1]
	}
	return list
}

// asText wraps a string as a text, and leaves other values as they are.
func asText(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	switch v := args[0].(type) {
	case starlark.String:
		return text(v), nil
	case starlark.Bytes:
		return nil, Hintf("use a string", "this operation on bytes is not supported")
	}
	return args[0], nil
}
