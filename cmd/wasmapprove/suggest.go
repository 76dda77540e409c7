package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/internal/suggest"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/journal"
)

type suggestCommand struct {
	policyFlags
	filter entryFilter
	most   int
	json   bool
}

func newSuggest() *cobra.Command {
	var c suggestCommand
	cmd := &cobra.Command{
		Use:   "suggest [flags] [JOURNAL...]",
		Short: "Propose the few rules that would remove the most prompts",
		Long: `Propose the few rules that would remove the most prompts from a journal, if they
were added to the policy in force. The output is a rules file: read it before you
use it. No rule hands over a shell or an interpreter, or covers what was denied.`,
		RunE: c.run,
	}
	c.register(cmd)
	cmd.Flags().StringVar(&c.filter.since, "since", "", "count only prompts from `TIME` on: 90m, 7d, 2026-01-31 or RFC 3339")
	cmd.Flags().IntVarP(&c.most, "max", "n", 5, "make at most `N` suggestions")
	cmd.Flags().BoolVar(&c.json, "json", false, "print the suggestions as JSON")
	return cmd
}

func (c *suggestCommand) run(cmd *cobra.Command, args []string) error {
	if c.most < 1 {
		return usagef("--max must be at least 1")
	}
	recent, err := c.filter.compile(time.Now())
	if err != nil {
		return err
	}
	j, err := openJournal(cmd, args)
	if err != nil {
		return err
	}
	defer j.close()
	s, err := (&decideFlags{policyFlags: c.policyFlags}).setting(cmd.Context())
	if err != nil {
		return err
	}
	survey := suggest.NewSurvey(s.policy)
	err = j.each(func(e *journal.Entry) {
		if survey.AddDenial(e); recent(e) {
			survey.AddPrompt(e)
		}
	})
	if err != nil {
		return err // a line that cannot be read may be a denial
	}
	result, err := survey.Suggest(c.most)
	if err != nil {
		return err
	}
	if c.json {
		return printJSON(cmd.OutOrStdout(), result)
	}
	p := term.NewPrinter(cmd.OutOrStdout())
	printSuggestions(p, result)
	return p.Flush()
}

func printSuggestions(p *term.Printer, r *suggest.Result) {
	if r.Untried > 0 {
		p.Printf("# The journal has too many distinct prompts: %d were not tried. Use --since.\n", r.Untried)
	}
	if r.Prompts == 0 {
		p.Printf("# The journal has no prompts.\n")
		return
	}
	if len(r.Suggestions) == 0 {
		p.Printf("# No safe rule would have saved more than one of %s.\n", count(r.Prompts, "prompt"))
		return
	}
	p.Printf("# Together these would have saved %d of %s.\n", r.Saved, count(r.Prompts, "prompt"))
	for _, s := range r.Suggestions {
		p.Printf("\n# Saves %s, such as: %s\n", term.Bold.Of(count(s.Saves, "prompt")), shorten(s.Example))
		if s.LiftsSandbox {
			p.Printf("# %s\n", term.Yellow.Of("The prompts were to leave the sandbox, and this lifts it."))
		}
		for _, rule := range s.Rules {
			p.Printf("%s\n", rule)
		}
	}
}
