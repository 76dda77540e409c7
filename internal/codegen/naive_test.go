package codegen_test

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// naive evaluates conditions on facts that have no unknown word.
type naive struct {
	facts   abi.Facts
	action  any
	r       abi.Reading
	loosens bool
	skip    int
}

func (n naive) holds(c *ruleset.Condition) bool {
	fails := func(part *ruleset.Condition) bool { return !n.holds(part) }
	fits := func(w abi.Word) bool { return fits(c, w.Text) }
	leads := func(list []abi.Word) bool {
		return len(list) >= len(c.Words) && slices.EqualFunc(c.Words, list[:len(c.Words)],
			func(alternatives []string, w abi.Word) bool { return slices.Contains(alternatives, w.Text) })
	}
	switch c.Op {
	case ruleset.AllOf:
		return !slices.ContainsFunc(c.Of, fails)
	case ruleset.AnyOf:
		return slices.ContainsFunc(c.Of, n.holds)
	case ruleset.Not:
		n.loosens = !n.loosens
		return !n.holds(c.Of[0])
	case ruleset.PipedFrom:
		return safely(n, n.facts.Readings[n.r.Piped[0]:n.r.Piped[1]], func(r abi.Reading) bool {
			return naive{n.facts, n.action, r, n.loosens, 0}.holds(c.Of[0])
		})
	case ruleset.Command:
		n.skip = max(1, len(c.Words))
		return len(n.r.Words) > 0 && leads(n.r.Words) && (!n.loosens || n.r.Lead >= len(c.Words)) && !slices.ContainsFunc(c.Of, fails)
	case ruleset.Argv:
		return leads(n.r.Argv) && (c.More || len(n.r.Argv) == len(c.Words))
	case ruleset.Flag:
		return slices.ContainsFunc(n.r.Flags, fits)
	case ruleset.OnlyFlag:
		return !slices.ContainsFunc(n.r.Flags, func(w abi.Word) bool { return !strings.Contains(w.Text, "=") && !fits(w) })
	case ruleset.Text:
		return slices.ContainsFunc(n.r.Argv[1:], fits)
	case ruleset.Operands:
		return safely(n, n.r.Words[n.skip:], fits)
	case ruleset.AtMost:
		return len(n.r.Words)-n.skip <= c.Count
	case ruleset.Option:
		var values []abi.Word
		for _, flag := range n.r.Flags {
			if name, value, ok := strings.Cut(flag.Text, "="); ok && slices.Contains(c.Words[0], name) {
				values = append(values, abi.Word{Text: value})
			}
		}
		return safely(n, values, fits)
	case ruleset.Host:
		return safely(n, n.r.Hosts, fits)
	case ruleset.Field:
		return n.field(c, c.Path, n.action)
	case ruleset.Tool:
		return fits(abi.Word{Text: n.facts.Tool})
	}
	files := map[ruleset.Op][]abi.Word{
		ruleset.Reads: n.r.Reads, ruleset.Deletes: n.r.Deletes, ruleset.Writes: slices.Concat(n.r.Writes, n.r.Deletes),
		ruleset.Touches: slices.Concat(n.r.Reads, n.r.Writes, n.r.Deletes),
	}
	return safely(n, files[c.Op], func(file abi.Word) bool {
		names := func(glob string) bool {
			anchor, rest, _ := strings.Cut(glob, "/")
			glob = path.Join("/", map[string]string{"~": home, ".": workspace}[anchor], rest)
			return segmentsMatch(strings.Split(glob, "/")[1:], strings.Split(file.Text, "/")[1:])
		}
		return (len(c.Globs) == 0 || slices.ContainsFunc(c.Globs, names)) && !slices.ContainsFunc(c.Except, names)
	})
}

func safely[T any](n naive, items []T, holds func(T) bool) bool {
	if n.loosens {
		return len(items) > 0 && !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
	}
	return slices.ContainsFunc(items, holds)
}

func globMatches(glob, text string) bool {
	ok, _ := path.Match(glob, text)
	return ok
}

func segmentsMatch(globs, segments []string) bool {
	switch {
	case len(globs) == 0:
		return len(segments) == 0
	case globs[0] == "**":
		return segmentsMatch(globs[1:], segments) || len(segments) > 0 && segmentsMatch(globs, segments[1:])
	}
	return len(segments) > 0 && globMatches(globs[0], segments[0]) && segmentsMatch(globs[1:], segments[1:])
}

var regexps sync.Map

func compiled(expr string) *regexp.Regexp {
	re, ok := regexps.Load(expr)
	if !ok {
		re, _ = regexps.LoadOrStore(expr, regexp.MustCompile(expr))
	}
	return re.(*regexp.Regexp)
}

// fits reports whether a text fits the patterns of c.
func fits(c *ruleset.Condition, text string) bool {
	return c.Regex != "" && compiled(c.Regex).MatchString(text) ||
		slices.ContainsFunc(c.Globs, func(g string) bool { return globMatches(g, text) })
}

// field follows the rest of a path from a value of the action.
func (n naive) field(c *ruleset.Condition, keys []string, value any) bool {
	searches := c.Regex != "" || len(c.Globs) > 0
	if len(keys) == 0 && !searches && len(c.Equals) == 0 {
		return value != nil
	}
	var items []any
	rest := keys[min(1, len(keys)):]
	switch value := value.(type) {
	case []any:
		if items = value; len(keys) > 0 && keys[0] != "*" {
			if i, err := strconv.Atoi(keys[0]); err == nil {
				items = value[min(i, len(value)):min(i+1, len(value))]
			} else {
				rest = keys
			}
		}
	case map[string]any:
		if len(keys) == 0 && searches || len(keys) > 0 && keys[0] == "*" {
			items = slices.Collect(maps.Values(value))
		} else if len(keys) > 0 {
			if member, ok := value[keys[0]]; ok {
				items = []any{member}
			}
		}
	default:
		text, _ := json.Marshal(value)
		return len(keys) == 0 && (fits(c, strings.Trim(string(text), `"`)) || slices.Contains(c.Equals, string(text)))
	}
	return safely(n, items, func(item any) bool { return n.field(c, rest, item) })
}
