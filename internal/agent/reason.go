package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/policy"
)

// denial tells the model why it is refused, and what to do.
func denial(o *approval.Outcome) string {
	const advice = "\nDo not try to get the same effect by other means. Take another approach, or ask the user."
	switch {
	case o.Verdict.Decision == abi.Forbidden:
		return "wasmapprove: the policy forbids " + grounds(&o.Verdict) + advice
	case o.Verdict.Decision == abi.Prompt && o.Status == approval.StatusForbidden:
		return "wasmapprove: nobody may be asked here, and approval is needed for " + grounds(&o.Verdict) + advice
	case o.By == approval.ByHook && strings.Contains(o.Message, fmt.Sprintf("hook %q", o.Hook)): // it failed, or gave no reason
		return "wasmapprove: " + o.Message + advice
	case o.By == approval.ByHook:
		return "wasmapprove: hook " + o.Hook + " denied this: " + o.Message + advice
	}
	return "wasmapprove: " + o.Message
}

func approvalOf(o *approval.Outcome) string {
	return "wasmapprove: approved by " + strings.TrimSpace(o.By.String()+" "+o.Hook)
}

const (
	maxGrounds = 5
	maxQuoted  = 200
)

// grounds has a line for each rule that gave v its decision: what it matched,
// why, and where the rule is.
func grounds(v *policy.Verdict) string {
	var rules []*abi.Rule
	var lines []string
	for _, m := range v.Matches {
		if m.Decision != v.Decision || slices.Contains(rules, m.Rule) || len(rules) == maxGrounds {
			continue
		}
		line := doing(v) + "`" + term.Escape(term.Shorten(v.Parts[m.Part].Text, maxQuoted)) + "`"
		if m.Doubtful {
			line += ", which has a word that is not known until it runs"
		}
		if m.Rule.Justification != "" {
			line += ": " + m.Rule.Justification
		}
		rules, lines = append(rules, m.Rule), append(lines, fmt.Sprintf("%s (rule %s)", line, m.Rule.Name()))
	}
	return strings.Join(lines, "\nand ")
}

// doing says what is done to a part that is a file or a host.
func doing(v *policy.Verdict) string {
	switch abi.ActionKind(v.Facts.Tool) {
	case abi.ReadFile:
		return "reading "
	case abi.ApplyPatch:
		return "changing "
	case abi.NetworkAccess:
		return "fetching from "
	}
	return ""
}
