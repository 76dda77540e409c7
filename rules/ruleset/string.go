package ruleset

import (
	"strconv"
	"strings"
)

// String returns c in the notation of the rules language. Conditions that mean
// the same because they differ only in layout give the same text.
func (c *Condition) String() string {
	var args []string
	switch c.Op {
	case Command, Argv, Option:
		for _, alternatives := range c.Words {
			args = append(args, quote(alternatives))
		}
	case Field:
		args = append(args, strconv.Quote(strings.Join(c.Path, ".")))
	case Flag, OnlyFlag, Operands, AtMost, Text:
		return string(c.Op) + "=" + c.argument()
	}
	for _, of := range c.Of {
		args = append(args, of.String())
	}
	switch {
	case len(c.Globs) > 0 && (c.Op == Option || c.Op == Field):
		args = append(args, "glob="+quote(c.Globs))
	default:
		for _, glob := range c.Globs {
			args = append(args, strconv.Quote(glob))
		}
	}
	if len(c.Except) > 0 {
		args = append(args, "except_="+quote(c.Except))
	}
	if c.Regex != "" {
		args = append(args, "regex="+strconv.Quote(c.Regex))
	}
	if len(c.Equals) > 0 {
		args = append(args, "equals="+list(c.Equals))
	}
	if c.More {
		args = append(args, "more=True")
	}
	return string(c.Op) + "(" + strings.Join(args, ", ") + ")"
}

// argument returns the value of a condition that is an argument of Command.
func (c *Condition) argument() string {
	switch {
	case c.Op == AtMost:
		return strconv.Itoa(c.Count)
	case c.Op == Text:
		return strconv.Quote(c.Regex)
	case c.Regex == "":
		return quote(c.Globs)
	}
	return list(append(quoteEach(c.Globs), "regex("+strconv.Quote(c.Regex)+")"))
}

func quote(texts []string) string { return list(quoteEach(texts)) }

func quoteEach(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = strconv.Quote(text)
	}
	return quoted
}

// list returns items in brackets, or the item itself if there is just one.
func list(items []string) string {
	if len(items) == 1 {
		return items[0]
	}
	return "[" + strings.Join(items, ", ") + "]"
}
