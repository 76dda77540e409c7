package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/wasmapprove/wasmapprove/internal/spell"
)

// An Error is a problem at a place in a file.
type Error struct {
	Pos  syntax.Position
	Msg  string
	Hint string

	// From is the top-level call that led to Pos, if that is inside a function.
	From syntax.Position
}

func (e *Error) Error() string { return e.Msg }

// Hintf returns an error for a builtin to return. [Run] gives it its position.
func Hintf(hint, format string, args ...any) error {
	return &Error{Msg: fmt.Sprintf(format, args...), Hint: hint}
}

// explain turns any of the library's errors into an Error.
func explain(err error, predeclared starlark.StringDict) error {
	e := &Error{Msg: err.Error()}
	if inner, ok := errors.AsType[*Error](err); ok {
		if inner.Pos.IsValid() {
			return inner
		}
		e.Hint = inner.Hint
	}
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		e.Pos, e.Msg = list[0].Pos, list[0].Msg
	}
	if eval, ok := errors.AsType[*starlark.EvalError](err); ok {
		e.locate(sourceFrames(eval.CallStack))
	}
	if msg, near, ok := strings.Cut(e.Msg, " (did you mean "); ok {
		e.Msg, e.Hint = msg, "did you mean "+strings.TrimSuffix(near, ")")
	}
	if name, ok := strings.CutPrefix(e.Msg, "undefined: "); ok && e.Hint == "" {
		known := slices.DeleteFunc(predeclared.Keys(), func(name string) bool { return name[0] == '$' })
		e.Hint = spell.Suggest(name, append(known, starlark.Universe.Keys()...)...)
	}
	return e
}

func (e *Error) locate(stack starlark.CallStack) {
	for _, frame := range stack {
		if frame.Pos.Line > 0 { // builtins have no line
			e.Pos = frame.Pos
		}
	}
	if e.Pos != stack[0].Pos {
		e.From = stack[0].Pos
	}
}

// relocate improves a syntax error. The library reports the end of the token
// that it did not expect, and for an open bracket the end of the file.
func (m *masked) relocate(err error) error {
	parse, ok := errors.AsType[syntax.Error](err)
	if !ok {
		return err
	}
	e := &Error{Pos: parse.Pos, Msg: "syntax error: " + parse.Msg}
	switch {
	case strings.HasPrefix(parse.Msg, "got end of file"):
		if m.unclosed != (place{}) {
			return m.errorAt(m.unclosed, "add the closing bracket", "syntax error: this bracket is never closed")
		}
	case strings.HasPrefix(parse.Msg, "got indent"):
		e.Hint = "only the body of a def, for or if is indented"
	case strings.HasSuffix(parse.Msg, "want ','"), strings.HasSuffix(parse.Msg, "want ']'"), strings.HasSuffix(parse.Msg, "want ')'"):
		e.Hint = "a comma or a closing bracket may be missing before this"
	}
	return e
}
