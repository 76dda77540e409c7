package main

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/journal"
)

// A summary counts decisions. A prompt is one that was put to a person or the
// Guardian, or left for the agent to put.
type summary struct {
	decisions, prompts       int
	decided, rules, commands counter
}

func newSummary() *summary {
	return &summary{decided: counter{}, rules: counter{}, commands: counter{}}
}

func (s *summary) add(e *journal.Entry) {
	if e.Effect() == journal.NoEffect {
		return
	}
	s.decisions++
	s.decided.add(e.Outcome.By.String() + ": " + e.Label)
	if !e.Prompted() {
		return
	}
	s.prompts++
	s.commands.add(shorten(e.Subject()))
	if e.Decision != abi.Prompt {
		s.rules.add("(no rule: the mode or the sandbox)")
	}
	for _, m := range e.Matches {
		if m.Decision == abi.Prompt {
			s.rules.add(m.Rule)
		}
	}
}

func (s *summary) print(w io.Writer, asJSON bool) error {
	const top = 10
	decided, rules, commands := s.decided.top(len(s.decided)), s.rules.top(top), s.commands.top(top)
	if asJSON {
		return printJSON(w, map[string]any{
			"decisions": s.decisions, "prompts": s.prompts, "decided": decided, "rules": rules, "commands": commands,
		})
	}
	p := term.NewPrinter(w)
	p.Printf("%s, %s\n", count(s.decisions, "decision"), count(s.prompts, "prompt"))
	printCounts(p, "Who decided what", decided)
	printCounts(p, "Rules that cause most prompts", rules)
	printCounts(p, "Commands that cause most prompts", commands)
	return p.Flush()
}

func printCounts(p *term.Printer, title string, rows []counted) {
	if len(rows) > 0 {
		p.Printf("\n%s\n", term.Bold.Of(title))
	}
	for _, row := range rows {
		p.Printf("%7d  %s\n", row.Count, row.Name)
	}
}

// A counter counts names.
type counter map[string]*counted

type counted struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

func (c counter) add(name string) {
	if c[name] == nil {
		name = strings.Clone(name) // or it would keep its whole line
		c[name] = &counted{Name: name}
	}
	c[name].Count++
}

// top returns the n most frequent names.
func (c counter) top(n int) []counted {
	rows := make([]counted, 0, len(c))
	for _, row := range c {
		rows = append(rows, *row)
	}
	slices.SortFunc(rows, func(a, b counted) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Name, b.Name)) })
	return rows[:min(n, len(rows))]
}
