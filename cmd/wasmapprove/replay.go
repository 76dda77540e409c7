package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/journal/disk"
	"github.com/wasmapprove/wasmapprove/policy"
)

type replayCommand struct {
	policyFlags
	json, exitCode bool
	examples       int
}

func newReplay() *cobra.Command {
	var c replayCommand
	cmd := &cobra.Command{
		Use:   "replay [flags] [JOURNAL...]",
		Short: "Decide a journal again, or see what other rules would change",
		Long: `Decide a journal again, with the recorded answers in place of reviewers. Nothing
is run. JOURNAL is a file, a directory or -, and by default your own.

On its own, it uses the bundles that each entry names, and fails on any
difference. With --rules or --bundle, it reports what those would change.`,
		Example: `  wasmapprove replay
  wasmapprove replay --rules std --rules team.rules --exit-code journal.jsonl`,
		RunE: c.run,
	}
	c.register(cmd)
	cmd.Flags().BoolVar(&c.json, "json", false, "print the report as JSON")
	cmd.Flags().BoolVar(&c.exitCode, "exit-code", false, "exit 1 if the given rules would change anything")
	cmd.Flags().IntVar(&c.examples, "examples", 3, "show `N` entries for each rule, or of the differences")
	return cmd
}

func (c *replayCommand) run(cmd *cobra.Command, args []string) error {
	if c.examples < 0 {
		return usagef("--examples cannot be negative")
	}
	j, err := openJournal(cmd, args)
	if err != nil {
		return err
	}
	defer j.close()
	r, err := c.replayer(cmd.Context(), j)
	if err != nil {
		return err
	}
	stop := j.showProgress(cmd.ErrOrStderr())
	report, err := r.Replay(cmd.Context(), j.inputs...)
	if stop(); err != nil {
		return err
	}
	if err := c.print(cmd.OutOrStdout(), report); err != nil {
		return err
	}
	for _, problem := range report.Problems {
		say("skipped " + problem)
	}
	switch {
	case report.Malformed > 0:
		return errMalformed(report.Malformed)
	case report.Entries == 0 && report.Torn > 0:
		return errors.New("no line of the journal could be read")
	case !c.given() && report.Different > 0, c.exitCode && report.Changed() > 0:
		return exitFailure
	}
	return nil
}

// replayer looks for a recorded bundle among the layers in force, beside the
// journal, and beside the user's own.
func (c *replayCommand) replayer(ctx context.Context, j *journalFiles) (*journal.Replayer, error) {
	s, err := (&decideFlags{policyFlags: c.policyFlags}).setting(ctx)
	if err != nil {
		return nil, err
	}
	r := &journal.Replayer{Policy: s.policy, Examples: c.examples}
	if c.given() {
		return r, nil
	}
	layers, dirs := s.policy.Layers(), []string{s.config.Dirs.State}
	for _, in := range j.inputs {
		dirs = append(dirs, filepath.Dir(in.Name))
	}
	r.Bundle = func(digest string) (b *bundle.Bundle, err error) {
		if i := slices.IndexFunc(layers, func(l policy.Layer) bool { return l.Bundle.Digest.String() == digest }); i >= 0 {
			return layers[i].Bundle, nil
		}
		for _, dir := range slices.Backward(dirs) {
			if b, err = (disk.Dir{Path: dir}).Bundle(digest); b != nil || err != nil {
				break
			}
		}
		return b, err
	}
	return r, nil
}

func (c *replayCommand) print(w io.Writer, r *journal.Report) error {
	if c.json {
		return printJSON(w, r)
	}
	p := term.NewPrinter(w)
	if c.given() {
		printChanges(p, r)
	} else {
		printDifferences(p, r)
	}
	note := func(n int, text string) {
		if n > 0 {
			p.Printf("%s %s\n", term.Dim.Of(entries(n)), term.Dim.Of(text))
		}
	}
	note(r.Masked, "counted apart: masking changes the verdict")
	note(r.Incomplete, "counted apart: an earlier answer of the session is not in the journal")
	note(r.OtherAnalyser, "written by a version that read scripts otherwise")
	if !c.given() {
		note(r.OtherPolicy, "replayed under the policy now in force: the recorded bundles are missing")
	}
	return p.Flush()
}

func printJSON(w io.Writer, v any) error {
	data, err := json.Marshal(v)
	if err == nil {
		_, err = w.Write(append(term.EscapeJSON(data), '\n'))
	}
	return err
}

func printDifferences(p *term.Printer, r *journal.Report) {
	for _, e := range r.Differences {
		p.Printf("%s: %s\n", term.Bold.Of(e.Place), shorten(e.Subject))
		for _, d := range e.Differences {
			p.Printf("  %s: was %s, now %s\n", d.Field, cmp.Or(shorten(d.Was), "nothing"), cmp.Or(shorten(d.Now), "nothing"))
		}
	}
	if more := r.Different - len(r.Differences); more > 0 {
		p.Printf("and %d more\n", more)
	}
	verdict := term.Green.Of("no differences")
	if r.Different > 0 {
		verdict = term.Red.Of(fmt.Sprint(r.Different, " different"))
	}
	p.Printf("%s, %s\n", entries(r.Entries), verdict)
}

func printChanges(p *term.Printer, r *journal.Report) {
	totals := [...]struct {
		change journal.Change
		count  int
		style  term.Style
	}{
		{journal.NewlyForbidden, r.NewlyForbidden, term.Red}, {journal.NewlyAsked, r.NewlyAsked, term.Yellow},
		{journal.NewlyAllowed, r.NewlyAllowed, term.Green}, {journal.OtherChange, r.OtherChanges, term.Bold},
	}
	for _, t := range totals {
		if t.count == 0 {
			continue
		}
		p.Printf("%s: %d\n", t.style.Of(strings.ReplaceAll(string(t.change), "_", " ")), t.count)
		for _, g := range r.Groups {
			if g.Change == t.change {
				printGroup(p, &g)
			}
		}
	}
	if n := r.Changed(); n > 0 {
		p.Printf("%s, %d would change\n", entries(r.Entries), n)
	} else {
		p.Printf("%s, %s\n", entries(r.Entries), term.Green.Of("no changes"))
	}
}

func printGroup(p *term.Printer, g *journal.Group) {
	p.Printf("  %s: %d\n", term.Cyan.Of(cmp.Or(g.Rule, "(no rule)")), g.Count)
	for _, e := range g.Examples {
		note := "was " + string(e.Was)
		if e.Was == e.Now {
			d := e.Differences[0]
			note = d.Field + " was " + d.Was + ", now " + d.Now
		}
		p.Printf("    %s  %s\n", shorten(e.Subject), term.Dim.Of(fmt.Sprintf("(%s; %s:%d)", note, filepath.Base(e.File), e.Line)))
	}
}
