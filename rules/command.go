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

func argv(c call) (*condition, error) {
	var more bool
	if err := c.unpackKeywords("more?", &more); err != nil {
		return nil, err
	}
	if len(c.args) == 0 {
		return nil, errors.New("want at least one word")
	}
	positions, err := words(list{c.args})
	return leaf(ruleset.Condition{Op: ruleset.Argv, Words: positions, More: more}), err
}

func command(c call) (_ *condition, err error) {
	var (
		flag, onlyFlags globList
		operands        patterns
		atMost          starlark.Value
		text            regexList
	)
	err = c.unpackKeywords("flag?", &flag, "only_flags?", &onlyFlags, "operands?", &operands, "at_most?", &atMost, "text?", &text)
	if err != nil {
		return nil, err
	}
	cmd := ruleset.Condition{Op: ruleset.Command}
	if cmd.Words, err = words(list{c.args}); err != nil {
		return nil, err
	}
	if err := checkCommandWords(cmd.Words); err != nil {
		return nil, err
	}
	if flag != nil {
		if len(flag) == 0 {
			return nil, errors.New("for parameter flag: the list is empty")
		}
		cmd.Of = append(cmd.Of, &ruleset.Condition{Op: ruleset.Flag, Globs: flag})
	}
	if onlyFlags != nil {
		cmd.Of = append(cmd.Of, &ruleset.Condition{Op: ruleset.OnlyFlag, Globs: onlyFlags})
	}
	if atMost != nil {
		n, err := starlark.AsInt32(atMost)
		if err != nil || n < 0 {
			return nil, errors.New("at_most must be a count of words")
		}
		cmd.Of = append(cmd.Of, &ruleset.Condition{Op: ruleset.AtMost, Count: n})
	}
	if text != nil {
		cmd.Of = append(cmd.Of, &ruleset.Condition{Op: ruleset.Text, Regex: text.joined()})
	}
	if operands.empty() {
		return leaf(cmd), nil
	}
	return withOperands(cmd, operands)
}

// checkCommandWords refuses words that would make a rule never apply.
func checkCommandWords(positions [][]string) error {
	for i, alternatives := range positions {
		for _, word := range alternatives {
			switch {
			case i > 0 && ruleset.IsOption(word):
				return dialect.Hintf(fmt.Sprintf("use flag = %q, or argv() for an exact command", word), "%q is an option, not a subcommand or an operand", word)
			case i == 0 && strings.Contains(word, " ") && !strings.Contains(word, "/"):
				return dialect.Hintf(`give each word on its own: command("git", "push")`, "%q is not the name of a program", word)
			}
		}
	}
	return nil
}

// withOperands returns cmd with a test of its operands. Some are text, some are
// paths, and one like "/repos/*" may be either.
func withOperands(cmd ruleset.Condition, operands patterns) (*condition, error) {
	var texts, paths, both []string
	for _, glob := range operands.globs {
		switch {
		case glob == "~", strings.HasPrefix(glob, "~/"), strings.HasPrefix(glob, "./"):
			paths = append(paths, glob)
		case strings.HasPrefix(glob, "/"), strings.HasPrefix(glob, "**/"):
			paths, both = append(paths, glob), append(both, glob)
		default:
			texts = append(texts, glob)
		}
	}
	asText := func(globs []string) *condition {
		return patterns{globs, operands.regexes}.either(func(t ruleset.Condition) ruleset.Condition {
			t.Op = ruleset.Operands
			return ruleset.Condition{Op: cmd.Op, Words: cmd.Words, Of: append(slices.Clip(cmd.Of), &t)}
		})
	}
	if len(paths) == 0 {
		return asText(texts), nil
	}
	paths, err := pathGlobs(paths)
	if err != nil {
		return nil, err
	}
	plain := []*condition{join(ruleset.AllOf, leaf(cmd), leaf(ruleset.Condition{Op: ruleset.Touches, Globs: paths}))}
	if len(texts) > 0 || operands.regexes != nil {
		plain = append(plain, asText(texts))
	}
	if len(both) == 0 {
		return join(ruleset.AnyOf, plain...), nil
	}
	// As text, "/tmp/**" fits /tmp/../home. That is no reason to loosen.
	anyText := asText(slices.Concat(texts, both))
	strays := leaf(ruleset.Condition{Op: ruleset.Touches, Except: paths})
	c := join(ruleset.AnyOf, append(plain, join(ruleset.AllOf, anyText, join(ruleset.Not, strays)))...)
	c.strict = join(ruleset.AnyOf, plain[0], anyText).strict
	return c, nil
}
