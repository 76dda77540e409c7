package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/internal/dialect"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A unit is one run of one file. It owns the rules that are made while it runs,
// whichever file has the function that makes them.
type unit struct {
	Source
	set         *Set
	thread      *starlark.Thread
	path, label string // see the methods of Source

	globals starlark.StringDict
	loaded  bool // some load() has asked for it
	loads   []*unit
	rules   []int // indexes in Set.Rules
	suite   Suite
}

const unitKey = "unit" // of a thread's local

func (s *Set) newUnit(source Source) *unit {
	u := &unit{Source: source, set: s, path: source.path(), label: source.label()}
	u.thread = &starlark.Thread{Load: u.load}
	u.thread.SetLocal(unitKey, u)
	s.units[source.key()] = u
	return u
}

func (u *unit) run() (err error) {
	s := u.set
	if s.sourceBytes += len(u.Text); s.sourceBytes > abi.MaxSourceBytes {
		return &dialect.Error{
			Pos: syntax.MakePosition(&u.path, 0, 0),
			Msg: fmt.Sprintf("the sources are larger than the limit of %d MiB", abi.MaxSourceBytes>>20),
		}
	}
	s.loading, u.thread.Steps = append(s.loading, u), s.steps
	u.globals, err = dialect.Run(u.thread, u.path, u.Text, builtins())
	s.loading, s.steps = s.loading[:len(s.loading)-1], u.thread.Steps
	if err == nil {
		u.endSuite()
	}
	return err
}

// A call is a call of one of our builtins.
type call struct {
	*unit
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

func builtins() starlark.StringDict {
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
}

// unpack is [starlark.UnpackArgs], but for keeping the hint of an error.
func (c call) unpack(pairs ...any) error {
	var hint string
	for i, target := range pairs {
		if u, ok := target.(starlark.Unpacker); ok {
			pairs[i] = hintKeeper{u, &hint}
		}
	}
	if err := starlark.UnpackArgs(c.name, c.args, c.kwargs, pairs...); err != nil {
		return dialect.Hintf(hint, "%v", err)
	}
	return nil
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
	if pos, ok := dialect.Row(c.thread); ok {
		return publicPos(pos)
	}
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
		s.executables = append(s.executables, rule)
	}
	c.rules = append(c.rules, len(s.Rules))
	s.Rules, s.origins = append(s.Rules, rule), append(s.origins, origin{pos, c.builtin})
	return s.weigh(weight)
}

// scope returns the rules of u and of all that it loads.
func (u *unit) scope() []ruleset.Rule {
	var indexes []int
	seen := map[*unit]bool{u: true}
	for queue := []*unit{u}; len(queue) > 0; queue = queue[1:] {
		indexes = append(indexes, queue[0].rules...)
		for _, next := range queue[0].loads {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	slices.Sort(indexes)
	rules := make([]ruleset.Rule, len(indexes))
	for i, index := range indexes {
		rules[i] = u.set.Rules[index]
	}
	return rules
}

func publicPos(p syntax.Position) Pos { return Pos{p.Filename(), int(p.Line), int(p.Col)} }

func publicError(err error) error {
	e, ok := errors.AsType[*dialect.Error](err)
	if !ok {
		return err
	}
	msg := e.Msg
	if e.From.IsValid() {
		msg += " (called from " + publicPos(e.From).String() + ")"
	}
	return &Error{Pos: publicPos(e.Pos), Msg: msg, Hint: e.Hint}
}
