package dialect

import (
	"sync"
	"unicode/utf16"

	"go.starlark.net/starlark"
)

// A builtin is the Go side of a Starlark function.
type builtin = func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error)

// The builtins that rewritten code calls. No source can spell their names.
const (
	enterName  = "$enter"
	concatName = "$concat"
	textName   = "$text"
	strName    = "$str"
	reprName   = "$repr"
)

// hiddenBuiltins returns those, and the universal ones that differ in Codex.
var hiddenBuiltins = sync.OnceValue(func() starlark.StringDict {
	all := starlark.StringDict{}
	for name, fn := range map[string]builtin{
		enterName: enter, concatName: concat, textName: asText,
		"len": onText, "getattr": onText, "str": show, "repr": show, "hash": hash, "type": typeOf, "enumerate": enumerate,
	} {
		all[name] = starlark.NewBuiltin(name, fn)
	}
	all[strName], all[reprName] = all["str"], all["repr"]
	return all
})

// enter starts every function.
func enter(thread *starlark.Thread, _ *starlark.Builtin, _ starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	const others = 2 // the top level, and enter itself
	if thread.CallStackDepth()-others > maxCalls && len(sourceFrames(thread.CallStack()))-others > maxCalls {
		return nil, Hintf("use a for loop", "call stack overflow: more than %d nested calls", maxCalls)
	}
	return starlark.None, nil
}

// onText calls the universal function of the same name with a text for a string.
func onText(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) > 0 {
		if s, ok := args[0].(starlark.String); ok {
			args = append(starlark.Tuple{text(s)}, args[1:]...)
		}
	}
	return universal(thread, b, args, kwargs)
}

func universal(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return starlark.Call(thread, starlark.Universe[b.Name()], args, kwargs)
}

// hash is Java's, over UTF-16.
func hash(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var s string
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &s); err != nil {
		return nil, err
	}
	var h int32
	for _, unit := range utf16.Encode([]rune(s)) {
		h = 31*h + int32(unit)
	}
	return starlark.MakeInt(int(h)), nil
}

// iteratorType is the library's name for what elems and codepoints return.
const iteratorType = starlark.String("string.codepoints")

func typeOf(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	name, err := universal(thread, b, args, kwargs)
	switch name {
	case starlark.String("builtin_function_or_method"):
		return starlark.String("function"), nil
	case iteratorType:
		return starlark.String("iterator"), nil
	}
	return name, err
}

// enumerate also takes its start by name.
func enumerate(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var items, start starlark.Value = nil, starlark.MakeInt(0)
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "iterable", &items, "start?", &start); err != nil {
		return nil, err
	}
	return universal(thread, b, starlark.Tuple{items, start}, nil)
}
