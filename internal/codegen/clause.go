package codegen

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A clause is one way for a rule's condition to hold. A rule about a hundred
// commands has a hundred clauses, and a reading meets only the one for its own.
// Its record is a tag, then these.
const (
	clauseThreshold = 1 + iota // a byte: the least truth to report
	clauseRule
	clauseCondition = clauseRule + cell
)

type clause struct {
	condition *ruleset.Condition
	trigger   *ruleset.Condition // a part of it that must hold, for the index
	at        addr               // of the condition
}

// loosensPolicy reports whether r makes the policy less strict by holding.
func loosensPolicy(r abi.Rule) bool { return r.Decision == abi.Allow || r.Kind == abi.Exemption }

// clauses writes the conditions of the clauses of r.
func (m *image) clauses(r abi.Rule, c *ruleset.Condition) []clause {
	if m.uses.conditions = true; len(m.conditions) > 8 { // clearing takes as long as the map has ever been
		m.conditions = map[polarized]addr{}
	}
	clear(m.conditions)
	clauses := split(c)
	for i := range clauses {
		c := clauses[i].condition
		if r.Decision == abi.Allow {
			c = guard(c)
		}
		clauses[i].at = m.condition(polarized{Condition: c, loosens: loosensPolicy(r)})
	}
	return clauses
}

// split returns clauses, of which one holds as far as c does. Of the parts of an
// AllOf it splits only the most telling, so there is no cross product.
func split(c *ruleset.Condition) (clauses []clause) {
	switch {
	case c.Op == ruleset.AnyOf:
		for _, part := range c.Of {
			clauses = append(clauses, split(part)...)
		}
		return clauses
	case c.Op == ruleset.AllOf && len(c.Of) > 0:
		best := slices.MaxFunc(c.Of, func(a, b *ruleset.Condition) int { return cmp.Compare(rank(a), rank(b)) })
		if clauses = split(best); best == c.Of[0] && len(clauses) == 1 && clauses[0].condition == best {
			return []clause{{condition: c, trigger: clauses[0].trigger}}
		}
		rest := allOf(slices.DeleteFunc(slices.Clone(c.Of), func(part *ruleset.Condition) bool { return part == best })...)
		for i := range clauses {
			clauses[i].condition = allOf(clauses[i].condition, rest)
		}
		return clauses
	}
	return []clause{{condition: c, trigger: c}}
}

func allOf(parts ...*ruleset.Condition) *ruleset.Condition {
	if len(parts) == 1 {
		return parts[0]
	}
	return &ruleset.Condition{Op: ruleset.AllOf, Of: parts}
}

// The ranks of triggers, by how few readings they are met by.
const (
	rankAlways = iota
	rankTool
	rankAnyHost
	rankFile
	rankHost
	rankWords // and one more for each word
)

func rank(c *ruleset.Condition) int {
	return fold(c, func(c *ruleset.Condition) int {
		literal := c.Regex == "" && !slices.ContainsFunc(c.Globs, isGlob)
		switch {
		case len(c.Words) > 0 && (c.Op == ruleset.Command || c.Op == ruleset.Argv):
			return rankWords + len(c.Words)
		case c.Op == ruleset.Host && literal:
			return rankHost
		case c.Op == ruleset.Host:
			return rankAnyHost
		case c.Op == ruleset.Tool && literal:
			return rankTool
		case fileLists(c.Op) != 0 && len(c.Globs) > 0:
			return rankFile
		}
		return rankAlways
	})
}

// fold returns the score that c is sure to reach when it holds: that of the best
// part of an AllOf, and of the worst part of an AnyOf.
func fold(c *ruleset.Condition, score func(*ruleset.Condition) int) int {
	switch c.Op {
	case ruleset.AllOf:
		best := 0
		for _, part := range c.Of {
			best = max(best, fold(part, score))
		}
		return best
	case ruleset.AnyOf:
		worst := math.MaxInt32
		for _, part := range c.Of {
			worst = min(worst, fold(part, score))
		}
		return worst
	}
	return score(c)
}

// wordsNamed returns how many leading words of a command c is sure to name.
func wordsNamed(c *ruleset.Condition) int {
	return fold(c, func(c *ruleset.Condition) int {
		switch {
		case c.More: // what follows an option may be its value, and so no word
			return ruleset.LeadingWords(c.Words)
		case c.Op == ruleset.Command, c.Op == ruleset.Argv:
			return len(c.Words)
		}
		return 0
	})
}

// guard returns an allow's condition such that it holds for a command only where
// it says something about the command. To allow the reading of a file is not to
// allow every program that reads it.
func guard(c *ruleset.Condition) *ruleset.Condition {
	if fold(c, namesCommand) > 0 {
		return c
	}
	isCommand := &ruleset.Condition{Op: ruleset.Command}
	return allOf(&ruleset.Condition{Op: ruleset.AnyOf, Of: []*ruleset.Condition{
		{Op: ruleset.Not, Of: []*ruleset.Condition{isCommand}}, namingBranches(c),
	}}, c)
}

func namesCommand(c *ruleset.Condition) int {
	switch c.Op {
	case ruleset.Command, ruleset.Argv, ruleset.Tool, ruleset.Field:
		return 1
	}
	return 0
}

// namingBranches returns a condition that holds if c does so by a branch that
// names the command, given that c holds.
func namingBranches(c *ruleset.Condition) *ruleset.Condition {
	if namesCommand(c) > 0 {
		return c
	}
	branches := &ruleset.Condition{Op: ruleset.AnyOf}
	if c.Op == ruleset.AnyOf || c.Op == ruleset.AllOf {
		for _, part := range c.Of {
			branches.Of = append(branches.Of, namingBranches(part))
		}
	}
	if c.Op == ruleset.AllOf && len(c.Of) > 0 {
		return allOf(branches, c)
	}
	return branches
}

// concernsCommands reports whether c might hold for some command.
func concernsCommands(c *ruleset.Condition) bool {
	switch c.Op {
	case ruleset.AllOf:
		return !slices.ContainsFunc(c.Of, func(part *ruleset.Condition) bool { return !concernsCommands(part) })
	case ruleset.AnyOf:
		return slices.ContainsFunc(c.Of, concernsCommands)
	case ruleset.Field, ruleset.Tool:
		return false // all that they look at is known, whatever the script
	}
	return true
}

// escapeGlobs returns globs that match just the given texts.
func escapeGlobs(texts []string) []string {
	globs := slices.Clone(texts)
	for i := range globs {
		for _, c := range []string{`\`, "*", "?", "["} {
			globs[i] = strings.ReplaceAll(globs[i], c, `\`+c)
		}
	}
	return globs
}
