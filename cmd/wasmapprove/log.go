package main

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/journal"
)

type logCommand struct {
	entryFilter
	summary, json bool
	last          int
}

func newLog() *cobra.Command {
	var c logCommand
	cmd := &cobra.Command{
		Use:   "log [flags] [JOURNAL...]",
		Short: "Show or summarise what was decided, and by whom",
		Long: `Show or summarise what was decided, and by whom. JOURNAL is a file, a directory
or -, and by default your own.`,
		Example: `  wasmapprove log -n 20
  wasmapprove log --since 7d --by user --status denied
  wasmapprove log --summary`,
		RunE: c.run,
	}
	c.register(cmd)
	cmd.Flags().IntVarP(&c.last, "last", "n", 0, "take only the last `N` entries that pass the filters")
	cmd.Flags().BoolVar(&c.summary, "summary", false, "count who decided what, and what causes most prompts")
	cmd.Flags().BoolVar(&c.json, "json", false, "print the entries as JSON Lines, or the summary as JSON")
	return cmd
}

func (c *logCommand) run(cmd *cobra.Command, args []string) error {
	if c.last < 0 {
		return usagef("--last cannot be negative")
	}
	keep, err := c.compile(time.Now())
	if err != nil {
		return err
	}
	j, err := openJournal(cmd, args)
	if err != nil {
		return err
	}
	defer j.close()
	show, finish := c.output(cmd.OutOrStdout())
	var tail []*journal.Entry
	err = j.each(func(e *journal.Entry) {
		switch {
		case !keep(e):
		case c.last == 0:
			show(e)
		default:
			tail = append(tail[max(0, len(tail)+1-c.last):], e)
		}
	})
	for _, e := range tail {
		show(e)
	}
	return errors.Join(finish(), err)
}

func (c *logCommand) output(w io.Writer) (show func(*journal.Entry), finish func() error) {
	switch {
	case c.summary:
		s := newSummary()
		return s.add, func() error { return s.print(w, c.json) }
	case c.json:
		out := bufio.NewWriter(w)
		return func(e *journal.Entry) {
			_, _ = out.Write(append(term.EscapeJSON(e.AppendJSON(out.AvailableBuffer())), '\n')) // Flush reports it
		}, out.Flush
	}
	p := term.NewPrinter(w)
	return func(e *journal.Entry) { printEntry(p, e) }, p.Flush
}

func printEntry(p *term.Printer, e *journal.Entry) {
	o := &e.Outcome
	when, subject := "-", e.Subject()
	if !e.Time.IsZero() {
		when = e.Time.Local().Format(time.DateTime)
	}
	switch at := e.Attempted; {
	case e.Kind == journal.Refusal:
		subject = o.Message
	case at != nil && o.Status == approval.StatusFinished:
		subject = cmp.Or(at.Error, exitCode(at.ExitCode).Error())
	case at != nil:
		subject = "retry without the sandbox: " + subject
	}
	p.Printf("%s  %-6s  %-10s  %-8s  %s", term.Dim.Of(when), e.Source, statusStyle(o.Status).Of(o.Status), o.By, shorten(subject))
	if rule := e.Rule(); rule != "" {
		p.Printf("  %s", term.Cyan.Of("["+rule+"]"))
	}
	if e.LogOnly {
		p.Printf("  %s", term.Dim.Of("(log only)"))
	}
	p.Printf("\n")
}

func statusStyle(s approval.Status) term.Style {
	switch s {
	case approval.StatusApproved:
		return term.Green
	case approval.StatusUnanswered:
		return term.Yellow
	case approval.StatusFinished:
		return term.Dim
	}
	return term.Red
}
