package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/wasmapprove/wasmapprove/rules/internal/dialect"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// Limits on a condition, written out in full: c = any_of(c, c) doubles it.
const (
	maxDepth   = 50
	maxWeight  = 4 << 20
	nodeWeight = 16
)

// A condition is the Starlark value of one.
type condition struct {
	opaque

	// The tree to use where holding makes the policy stricter, and looser. They
	// differ only for operands; see withOperands.
	strict, loose *ruleset.Condition

	depth  int
	weight int // about its size as text
}

func (c *condition) Type() string   { return "condition" }
func (c *condition) String() string { return c.strict.String() }

func (c *condition) tree(loosens bool) *ruleset.Condition {
	if loosens {
		return c.loose
	}
	return c.strict
}

func (c *condition) checkSize() error {
	switch {
	case c.depth > maxDepth:
		return dialect.Hintf("any_of and all_of take any number of conditions at once", "conditions nest more than %d deep", maxDepth)
	case c.weight > maxWeight:
		return fmt.Errorf("written out, the condition is larger than the limit of %d MiB", maxWeight>>20)
	}
	return nil
}

// leaf returns c as a value.
func leaf(c ruleset.Condition) *condition {
	return &condition{strict: &c, loose: &c, depth: 1, weight: treeWeight(&c)}
}

func treeWeight(c *ruleset.Condition) int {
	n := nodeWeight + len(c.Regex) + weightOf(c.Words...) + weightOf(c.Globs, c.Except, c.Path, c.Equals)
	for _, part := range c.Of {
		n += treeWeight(part)
	}
	return n
}

// join returns a condition that is made of others.
func join(op ruleset.Op, parts ...*condition) *condition {
	if len(parts) == 1 && (op == ruleset.AllOf || op == ruleset.AnyOf) {
		return parts[0]
	}
	tree := func(loosens bool) *ruleset.Condition {
		of := make([]*ruleset.Condition, len(parts))
		for i, part := range parts {
			of[i] = part.tree(loosens != (op == ruleset.Not))
		}
		return &ruleset.Condition{Op: op, Of: of}
	}
	c := &condition{strict: tree(false), depth: 1, weight: nodeWeight}
	c.loose = c.strict
	if slices.ContainsFunc(parts, func(part *condition) bool { return part.strict != part.loose }) {
		c.loose = tree(true)
	}
	for _, part := range parts {
		c.depth, c.weight = max(c.depth, part.depth+1), min(c.weight+part.weight, maxWeight+1)
	}
	return c
}

// A conditionArg is an argument that is a condition.
type conditionArg struct{ *condition }

// Unpack implements [starlark.Unpacker].
func (a *conditionArg) Unpack(v starlark.Value) error {
	var ok bool
	if a.condition, ok = v.(*condition); !ok {
		return fmt.Errorf(`got %s, want a condition, such as command("git", "push")`, v.Type())
	}
	return nil
}

// combine is all_of and any_of.
func combine(c call) (*condition, error) {
	if err := c.unpackKeywords(); err != nil {
		return nil, err
	}
	args, err := flatten(c.args...)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 {
		return nil, errors.New("want at least one condition")
	}
	parts := make([]*condition, len(args))
	for i, arg := range args {
		var part conditionArg
		if err := part.Unpack(arg); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		parts[i] = part.condition
	}
	return join(ruleset.Op(c.name), parts...), nil
}

// enclose is not_ and piped_from.
func enclose(c call) (*condition, error) {
	var part conditionArg
	if err := c.unpack("condition", &part); err != nil {
		return nil, err
	}
	return join(ruleset.Op(c.name), part.condition), nil
}

// files is reads, lists, writes, deletes, touches and cwd.
func files(c call) (_ *condition, err error) {
	var (
		except  globList
		outside bool
		globs   globList
	)
	if err := c.unpackKeywords("except_?", &except, "outside?", &outside); err != nil {
		return nil, err
	}
	if err := globs.read(c.args...); err != nil {
		return nil, err
	}
	if outside {
		except = append(except, "./**")
	}
	cond := ruleset.Condition{Op: ruleset.Op(c.name)}
	if cond.Globs, err = pathGlobs(globs); err != nil {
		return nil, err
	}
	if cond.Except, err = pathGlobs(except); err != nil {
		return nil, err
	}
	return leaf(cond), nil
}

// named is host and tool.
func named(c call) (*condition, error) {
	var names patterns
	if err := c.unpackKeywords("regex?", &names.regexes); err != nil {
		return nil, err
	}
	if err := names.read(c.args...); err != nil {
		return nil, err
	}
	op := ruleset.Op(c.name)
	if op == ruleset.Host {
		for i, glob := range names.globs {
			if strings.ContainsAny(glob, "/ ") || isPort(glob[max(0, strings.IndexByte(glob, ':')):]) {
				return nil, dialect.Hintf("leave out the scheme, the port and the path", "%q is not a host", glob)
			}
			names.globs[i] = strings.ToLower(strings.TrimRight(glob, "."))
		}
	}
	return names.orAny().either(func(t ruleset.Condition) ruleset.Condition { t.Op = op; return t }), nil
}

func option(c call) (*condition, error) {
	var (
		names  starlark.Value
		values patterns
	)
	if err := c.unpack("names", &names, "glob?", &values, "regex?", &values.regexes); err != nil {
		return nil, err
	}
	spellings, err := words(list{starlark.Tuple{names}})
	if err != nil {
		return nil, err
	}
	return values.orAny().either(func(t ruleset.Condition) ruleset.Condition {
		t.Op, t.Words = ruleset.Option, spellings
		return t
	}), nil
}
