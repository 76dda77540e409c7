package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/internal/diff"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

const (
	noDifference = "No difference: the two policies decide alike."
	unproven     = "These changed; diff cannot prove more about them."
	andMore      = "and perhaps more"
)

// A diffSection is the changes of one kind.
type diffSection struct {
	title   string
	style   term.Style
	changes []diff.Change
	remark  string
}

func diffSections(r *diff.Report) []diffSection {
	return slices.DeleteFunc([]diffSection{
		{"Looser", term.Red, r.Looser, ""},
		{"May be looser", term.Yellow, r.MaybeLooser, unproven},
		{"Stricter", term.Green, r.Stricter, ""},
		{"May be stricter", term.Green, r.MaybeStricter, unproven},
	}, func(s diffSection) bool { return len(s.changes) == 0 })
}

func printDiff(w io.Writer, r *diff.Report) error {
	p := term.NewPrinter(w)
	if r.Empty() {
		p.Printf("%s\n", noDifference)
	}
	for i, s := range diffSections(r) {
		if i > 0 {
			p.Printf("\n")
		}
		p.Printf("%s (%d)\n", s.style.Of(s.title), len(s.changes))
		if s.remark != "" {
			p.Printf("  %s\n", term.Dim.Of(s.remark))
		}
		for _, c := range s.changes {
			p.Printf("  %-7s %s  %s\n", verb(&c), term.Cyan.Of(c.Rule.Source()), declaration(c.Rule))
			for _, w := range c.Witnesses {
				p.Printf("      %s: %s\n", term.Bold.Of(subject(&w)), shift(&w))
			}
			for _, remark := range remarks(&c) {
				p.Printf("      %s\n", term.Dim.Of(remark))
			}
		}
	}
	return p.Flush()
}

// printDiffMarkdown writes lists, since a table's cell cannot hold every command.
func printDiffMarkdown(w io.Writer, r *diff.Report) error {
	p := term.NewPrinter(w)
	p.Printf("## Policy changes\n")
	if r.Empty() {
		p.Printf("\n%s\n", noDifference)
	}
	for _, s := range diffSections(r) {
		p.Printf("\n### %s (%d)\n\n", s.title, len(s.changes))
		if s.remark != "" {
			p.Printf("%s\n\n", s.remark)
		}
		for _, c := range s.changes {
			p.Printf("- %s at %s: %s\n", verb(&c), codeSpan(c.Rule.Source()), codeSpan(declaration(c.Rule)))
			for _, w := range c.Witnesses {
				p.Printf("  - %s: %s\n", codeSpan(subject(&w)), shift(&w))
			}
			for _, remark := range remarks(&c) {
				p.Printf("  - %s\n", remark)
			}
		}
	}
	return p.Flush()
}

// codeSpan returns Markdown that shows s as it is, on one line.
func codeSpan(s string) string {
	longest, run := 0, 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if longest > 0 {
		s = " " + s + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + term.Escape(s) + fence
}

func verb(c *diff.Change) string {
	if c.Added {
		return "added"
	}
	return "removed"
}

func subject(w *diff.Witness) string {
	if w.Command == nil {
		return "network access to " + w.Host
	}
	return shell.Join(w.Command)
}

func shift(w *diff.Witness) string {
	text := w.Old.String() + " -> " + w.New.String()
	if w.Strict {
		text += " (only in execpolicy check)"
	}
	return text
}

// remarks has none of a user's text.
func remarks(c *diff.Change) (lines []string) {
	if c.Module != "" {
		lines = append(lines, fmt.Sprintf("module %.12s", c.Module))
	}
	if c.Note != "" {
		lines = append(lines, c.Note)
	} else if c.More {
		lines = append(lines, andMore)
	}
	return lines
}
