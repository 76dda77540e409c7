package compile

import (
	"bytes"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/rules"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A commandBatch has the examples of prefix rules that can run on one module,
// whichever files they are from. Each must see the host executables as they were
// at the end of its file.
type commandBatch struct {
	examples []rules.Example
	paths    map[string]bool // the base names of their programs that are paths

	known       int                     // how many host executables have been seen,
	executables map[string]ruleset.Rule // and the last for each name
}

// admits reports whether adding s would change nothing for the examples of c.
func (c *commandBatch) admits(s rules.Suite) bool {
	return !slices.ContainsFunc(s.Executables[c.known:], func(r ruleset.Rule) bool { return c.paths[r.ID] })
}

func (c *commandBatch) add(s rules.Suite) {
	if c.paths == nil {
		c.paths, c.executables = map[string]bool{}, map[string]ruleset.Rule{}
	}
	for _, r := range s.Executables[c.known:] {
		c.executables[r.ID] = r
	}
	c.examples, c.known = append(c.examples, s.Commands...), len(s.Executables)
	for _, e := range s.Commands {
		if program := resolved(e); program != "" {
			c.paths[path.Base(program)] = true
		}
	}
}

// checkCommands runs the examples of c, and empties it of them.
func (b *builder) checkCommands(c *commandBatch) error {
	if len(c.examples) == 0 {
		return nil
	}
	list := b.tagged(c.examples)
	for name := range c.paths {
		if r, ok := c.executables[name]; ok {
			list = append(list, r)
		}
	}
	m, err := emit(list)
	if err == nil {
		err = b.try(c.examples, m, tryCommand)
	}
	c.examples = nil
	clear(c.paths)
	return err
}

// tagged returns the rules of examples, each with its own second word. An
// example that is given the same word meets that rule and no other, so one
// module serves them all.
func (b *builder) tagged(examples []rules.Example) []ruleset.Rule {
	list := make([]ruleset.Rule, 0, min(len(examples), len(b.set.Rules)))
	for i, e := range examples {
		if i == 0 || e.Rule != examples[i-1].Rule {
			r := b.set.Rules[e.Rule]
			r.Pattern, r.Justification = withTag(r.Pattern, []string{strconv.Itoa(e.Rule)}), ""
			if programs := r.Pattern[0]; len(programs) > 1 { // each copy of one would be a match
				r.Pattern[0] = slices.Compact(slices.Sorted(slices.Values(programs)))
			}
			list = append(list, r)
		}
	}
	return list
}

func withTag[T any](words []T, tag T) []T { return slices.Concat(words[:1], []T{tag}, words[1:]) }

func tryCommand(p *policy.Policy, e rules.Example, _ *ruleset.Rule) (bool, string, error) {
	out, err := p.MatchArgv(withTag(e.Command, strconv.Itoa(e.Rule)), resolved(e))
	return !bytes.HasPrefix(out, []byte(`{"matchedRules":[]`)),
		"an example is one command, compared word for word with the start of the pattern", err
}

// resolved returns the absolute path of an example's program, or "" if that is its
// own base name, so that matching it again could find nothing new.
func resolved(e rules.Example) string {
	switch program := e.Command[0]; {
	case program == "~", strings.HasPrefix(program, "~/"):
		return path.Join(home, program[1:])
	case path.IsAbs(program):
		return path.Clean(program)
	case strings.Contains(program, "/"), strings.Trim(program, ".") == "":
		return path.Join(workspace, program)
	}
	return ""
}
