package rules

import (
	"errors"
	"fmt"
	"slices"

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
	if len(indexes) == len(u.set.Rules) {
		return slices.Clip(u.set.Rules)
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
	const maxRunes = 2000 // a message may quote a value of any size
	msg := fmt.Sprintf("%.*s", maxRunes, e.Msg)
	if len(msg) < len(e.Msg) {
		msg += "..."
	}
	if e.From.IsValid() {
		msg += " (called from " + publicPos(e.From).String() + ")"
	}
	return &Error{Pos: publicPos(e.Pos), Msg: msg, Hint: fmt.Sprintf("%.*s", maxRunes, e.Hint)}
}
