package main

import (
	"cmp"
	"io"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/policy"
)

// explain prints each part of an action with the rules that speak of it, and
// then what follows from them.
func explain(w io.Writer, c *approval.Check, v *policy.Verdict, r *approval.Requirement) error {
	e := explainer{term.NewPrinter(w)}
	if e.parts(v) > 0 {
		e.Printf("\n")
	}
	e.requirement(&c.Context, v, r)
	for _, m := range v.Hooks {
		e.Printf("  The %s hook %s (%s) applies; check does not run it.\n", m.Rule.Event, term.Cyan.Of(m.Rule.Name()), m.Rule.Source())
	}
	return e.Flush()
}

type explainer struct{ *term.Printer }

// margin is the width of the column of decisions.
const margin = len("forbidden  ")

// parts prints the tree of v's parts, and returns how many it printed.
func (e explainer) parts(v *policy.Verdict) (printed int) {
	matches, exempted := byPart(v.Matches), byPart(v.Exempted)
	inner := make([]int, len(v.Parts)) // the indent of the commands that each one runs
	for i := range v.Parts {
		part := &v.Parts[i]
		if i == 0 && part.Transparent && len(v.Parts) > 1 && len(matches[i])+len(exempted[i])+len(part.Note) == 0 {
			continue // the shell around the whole script
		}
		indent := 0
		if part.Parent >= 0 {
			indent = inner[part.Parent]
		}
		inner[i] = indent + 2
		e.part(part, indent, matches[i], exempted[i])
		printed++
	}
	return printed
}

func byPart(matches []policy.Match) map[int][]*policy.Match {
	parts := map[int][]*policy.Match{}
	for i, m := range matches {
		parts[m.Part] = append(parts[m.Part], &matches[i])
	}
	return parts
}

func (e explainer) part(part *policy.Part, indent int, matches, exempted []*policy.Match) {
	e.Printf("%-*s%s\n", margin+indent, decisionStyle(part.Decision).Of(part.Decision), term.Bold.Of(shorten(part.Text)))
	pad := strings.Repeat(" ", margin+indent)
	var doubtful []*policy.Match
	for _, m := range matches {
		if m.Doubtful {
			doubtful = append(doubtful, m)
		} else {
			e.match(pad, part, m)
		}
	}
	if len(doubtful) > 0 { // "git $X" could be any of a dozen
		e.Printf("%s· an unknown word asks, since it could complete:\n", pad)
	}
	for _, m := range doubtful {
		e.Printf("%s    %s\n", pad, e.name(m))
	}
	for _, m := range exempted {
		e.Printf("%s· %s is lifted by an exemption\n", pad, e.name(m))
	}
	if part.Note != "" && !part.Decision.Restricts() {
		e.Printf("%s· no allow applies: %s\n", pad, part.Note)
	}
}

func (e explainer) match(pad string, part *policy.Part, m *policy.Match) {
	if m.Decision == abi.Allow && part.Decision.Restricts() {
		e.Printf("%s· %s would allow, but the stricter decision wins\n", pad, e.name(m))
		return
	}
	verb := [...]string{abi.Allow: "allows", abi.Prompt: "asks", abi.Forbidden: "forbids"}[m.Decision]
	e.Printf("%s· %s %s\n", pad, e.name(m), verb)
	if m.Rule.Justification != "" {
		e.Printf("%s  %s\n", pad, m.Rule.Justification)
	}
	if m.Decision == abi.Allow {
		return
	}
	if !startsWith(part.Reading, m.Command) {
		e.Printf("%s  %s %s\n", pad, term.Dim.Of("Read as:"), shorten(shell.Join(m.Command)))
	}
	if exemptible(m) {
		e.Printf("%s  %s exempt(%q)\n", pad, term.Dim.Of("To lift it, add to your rules:"), m.Rule.ID)
	}
}

// name returns the id and the place of m's rule.
func (explainer) name(m *policy.Match) term.Styled {
	if m.Rule.ID == "" || m.Rule.Line == 0 {
		return term.Cyan.Of(m.Rule.Name())
	}
	return term.Cyan.Of(m.Rule.ID + " (" + m.Rule.Source() + ")")
}

// startsWith reports whether the command of r starts with words.
func startsWith(r *abi.Reading, words []string) bool {
	for i, word := range words {
		if r == nil || i == len(r.Argv) || r.Argv[i].Text != word {
			return false
		}
	}
	return true
}

// exemptible reports whether m is of a built-in rule that the user may lift.
func exemptible(m *policy.Match) bool {
	return m.Rule.ID != "" && strings.HasPrefix(m.Rule.File, "std/") && m.Layer != nil && m.Layer.Level != policy.Managed
}

func (e explainer) requirement(c *approval.Context, v *policy.Verdict, r *approval.Requirement) {
	title, detail := term.Red.Of("Forbidden"), r.Reason
	switch r.Type {
	case approval.Skip:
		title, detail = term.Green.Of("Runs without asking"), skipDetail(c, v, r)
	case approval.NeedsApproval:
		title, detail = term.Yellow.Of("Needs approval"), cmp.Or(r.Reason, askDetail(v))
	}
	e.Printf("%s %s\n", title, term.Dim.Of("("+c.Mode.String()+", "+c.Sandbox.String()+")"))
	e.Printf("  %s\n", term.Shorten(detail, 4*maxShown))
	if r.Type == approval.NeedsApproval && r.Prefix != nil {
		e.Printf("  %s prefix_rule(pattern = %s)\n", term.Dim.Of("To allow it for good, outside the sandbox too:"), starlarkList(r.Prefix))
	}
}

func skipDetail(c *approval.Context, v *policy.Verdict, r *approval.Requirement) string {
	why := "No rule stands in its way"
	if v.Decision == abi.Allow {
		why = "The rules allow all of it"
	}
	switch {
	case c.Sandbox == approval.FullAccess:
		return why + ", and there is no sandbox."
	case r.BypassSandbox && c.Sandbox.Restricted():
		return why + ", and lift the sandbox."
	}
	return why + ". It stays in the sandbox."
}

func askDetail(v *policy.Verdict) string {
	for _, part := range v.Parts {
		if part.Dangerous {
			return "No rule covers a forced rm."
		}
	}
	return "The rules do not allow all of it."
}
