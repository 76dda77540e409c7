package rules

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/spell"
	"github.com/wasmapprove/wasmapprove/rules/internal/dialect"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A call is a call of one of our builtins.
type call struct {
	*unit
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

var builtins = sync.OnceValue(func() starlark.StringDict {
	all := starlark.StringDict{}
	define := func(name string, fn func(call) (starlark.Value, error)) {
		all[name] = starlark.NewBuiltin(name, func(t *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			v, err := fn(call{t.Local(unitKey).(*unit), name, args, kwargs})
			if err != nil && !strings.HasPrefix(err.Error(), name+":") {
				err = fmt.Errorf("%s: %w", name, err)
			}
			return v, err
		})
	}
	for kind, fn := range map[abi.RuleKind]func(call) error{
		abi.PrefixRule: prefixRule, abi.NetworkRule: networkRule, abi.HostExecutable: hostExecutable,
		abi.ConditionRule: conditionRule, abi.Exemption: exempt, abi.Hook: hook,
	} {
		define(string(kind), func(c call) (starlark.Value, error) { return starlark.None, fn(c) })
	}
	for op, fn := range map[ruleset.Op]func(call) (*condition, error){
		ruleset.AllOf: combine, ruleset.AnyOf: combine, ruleset.Not: enclose, ruleset.PipedFrom: enclose,
		ruleset.Command: command, ruleset.Argv: argv, ruleset.Option: option,
		ruleset.Reads: files, ruleset.Lists: files, ruleset.Writes: files,
		ruleset.Deletes: files, ruleset.Touches: files, ruleset.Cwd: files,
		ruleset.Host: named, ruleset.Tool: named, ruleset.Field: field,
	} {
		define(string(op), func(c call) (starlark.Value, error) {
			cond, err := fn(c)
			if err != nil {
				return nil, err
			}
			return cond, cond.checkSize()
		})
	}
	define("regex", newRegex)
	return all
})

// unpack is [starlark.UnpackArgs], with a hint for its error.
func (c call) unpack(pairs ...any) error {
	if err := starlark.UnpackArgs(c.name, c.args, c.kwargs, pairs...); err != nil {
		msg, _, _ := strings.Cut(err.Error(), " (did you mean ")
		return dialect.Hintf(c.hint(msg, pairs), "%s", msg)
	}
	return nil
}

// hint finds what the library loses: it keeps only the text of an error, and
// compares a misspelt keyword with only the first half of the parameters.
func (c call) hint(msg string, pairs []any) (hint string) {
	var names []string
	for i := 0; i < len(pairs); i += 2 {
		names = append(names, strings.TrimSuffix(pairs[i].(string), "?"))
		if u, ok := pairs[i+1].(starlark.Unpacker); ok {
			pairs[i+1] = hintKeeper{u, &hint}
		}
	}
	if keyword, ok := strings.CutPrefix(msg, c.name+": unexpected keyword argument "); ok {
		return spell.Suggest(strings.Trim(keyword, `"`), names...)
	}
	_ = starlark.UnpackArgs(c.name, c.args, c.kwargs, pairs...)
	return hint
}

type hintKeeper struct {
	target starlark.Unpacker
	hint   *string
}

func (k hintKeeper) Unpack(v starlark.Value) error {
	err := k.target.Unpack(v)
	if e, ok := errors.AsType[*dialect.Error](err); ok {
		*k.hint = e.Hint
	}
	return err
}

// unpackKeywords leaves the positional arguments to its caller.
func (c call) unpackKeywords(pairs ...any) error {
	c.args = nil
	return c.unpack(pairs...)
}

// pos returns the place that the call is said to be at. A function with
// parameters is a template for rules, so that is where it was called from.
func (c call) pos() Pos {
	var frame starlark.DebugFrame
	for depth := 1; depth < c.thread.CallStackDepth(); depth++ {
		frame = c.thread.DebugFrame(depth)
		if fn, ok := frame.Callable().(*starlark.Function); ok && fn.NumParams() == 0 && fn.Position().Filename() == c.path {
			break
		}
	}
	return publicPos(frame.Position())
}

// record adds a rule to the set.
func (c call) record(r abi.Rule, when *condition) error {
	s, pos := c.set, c.pos()
	if len(s.Rules) == abi.MaxRules {
		return fmt.Errorf("more than the limit of %d rules", abi.MaxRules)
	}
	r.Kind, r.File, r.Line = abi.RuleKind(c.name), c.label, pos.Line
	rule, weight := ruleset.Rule{Rule: r}, len(r.ID)+len(r.Justification)+weightOf(r.Pattern...)
	if when != nil {
		rule.Condition, weight = when.tree(r.Decision == abi.Allow || r.Kind == abi.Exemption), weight+when.weight
	}
	if r.Kind == abi.HostExecutable {
		s.executables = push(s.executables, rule)
	}
	c.rules = push(c.rules, len(s.Rules))
	s.Rules, s.origins = push(s.Rules, rule), push(s.origins, origin{pos, c.builtin})
	return s.weigh(weight)
}
