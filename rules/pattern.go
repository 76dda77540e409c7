package rules

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"

	"go.starlark.net/starlark"

	"github.com/wasmapprove/wasmapprove/rules/internal/dialect"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A regex is the Starlark value of regex("..."), for where a string is a glob.
type regex struct {
	opaque
	expr string
}

func (r regex) Type() string   { return "regex" }
func (r regex) String() string { return "regex(" + starlark.String(r.expr).String() + ")" }

func newRegex(c call) (starlark.Value, error) {
	var r regex
	if err := c.unpack("expression", &r.expr); err != nil {
		return nil, err
	}
	return r, checkRegex(r.expr)
}

func checkRegex(expr string) error {
	const maxLength = 64 << 10
	if expr == "" || len(expr) > maxLength {
		return fmt.Errorf("a regular expression must have 1 to %d bytes", maxLength)
	}
	if strings.Contains(expr, "\b") {
		return dialect.Hintf(`write a raw string: r"\b"`, `the regular expression has a backspace`)
	}
	if _, err := syntax.Parse(expr, syntax.Perl); err != nil {
		return dialect.Hintf("the syntax is RE2's, with no look-around and no back-references", "%v", err)
	}
	return nil
}

// A regexList is an argument with one or more regexes, which may be strings.
type regexList []string

// Unpack implements [starlark.Unpacker].
func (l *regexList) Unpack(v starlark.Value) error {
	items, err := flatten(v)
	for _, item := range items {
		switch item := item.(type) {
		case regex:
			*l = append(*l, item.expr)
		case starlark.String:
			if err := checkRegex(string(item)); err != nil {
				return err
			}
			*l = append(*l, string(item))
		default:
			return fmt.Errorf("got %s, want string", item.Type())
		}
	}
	return err
}

// joined returns one regex that matches where any of l does.
func (l regexList) joined() string {
	if len(l) == 1 {
		return l[0]
	}
	return "(?:" + strings.Join(l, ")|(?:") + ")"
}

// A globList is an argument with a glob, or a list of them that may be empty.
// It is nil only if the argument was left out. Its braces are expanded.
type globList []string

// Unpack implements [starlark.Unpacker].
func (l *globList) Unpack(v starlark.Value) error {
	if items, ok := asList(v); ok && items.Len() == 0 {
		*l = globList{}
		return nil
	}
	return l.read(v)
}

func (l *globList) read(args ...starlark.Value) error {
	var p patterns
	if err := p.read(args...); err != nil {
		return err
	}
	if p.regexes != nil {
		return errors.New("got regex, want a glob")
	}
	*l = p.globs
	return nil
}

// patterns is an argument with globs, regex values or both, and at least one.
type patterns struct {
	globs   []string
	regexes regexList
}

// Unpack implements [starlark.Unpacker].
func (p *patterns) Unpack(v starlark.Value) error { return p.read(v) }

func (p *patterns) read(args ...starlark.Value) error {
	items, err := flatten(args...)
	weight := 0
	for _, item := range items {
		switch item := item.(type) {
		case regex:
			p.regexes = append(p.regexes, item.expr)
		case starlark.String:
			globs, err := expandGlob(string(item))
			if err != nil {
				return fmt.Errorf("glob %.80q: %w", string(item), err)
			}
			if weight += weightOf(globs); weight > maxWeight {
				return fmt.Errorf("the globs are larger than the limit of %d MiB", maxWeight>>20)
			}
			p.globs = append(p.globs, globs...)
		default:
			return fmt.Errorf("got %s, want string", item.Type())
		}
	}
	return err
}

func (p patterns) empty() bool { return len(p.globs) == 0 && len(p.regexes) == 0 }

// orAny returns p, or if it is empty a glob that fits any text.
func (p patterns) orAny() patterns {
	if p.empty() {
		p.globs = []string{"*"}
	}
	return p
}

// either returns the condition that the globs fit or the regexes do. It hands
// complete a condition that has only Globs or only Regex set.
func (p patterns) either(complete func(ruleset.Condition) ruleset.Condition) *condition {
	var parts []*condition
	if len(p.globs) > 0 {
		parts = append(parts, leaf(complete(ruleset.Condition{Globs: p.globs})))
	}
	if len(p.regexes) > 0 {
		parts = append(parts, leaf(complete(ruleset.Condition{Regex: p.regexes.joined()})))
	}
	return join(ruleset.AnyOf, parts...)
}
