package suggest

import (
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A need is one cause of a prompt.
type need struct {
	words  []string // of a command, as far as they are known and fit to print
	whole  bool     // they are all of it
	wraps  bool     // it runs another command
	bypass bool     // it is to leave the sandbox
	exempt string   // the id of the rule that asks about it

	amendment approval.Amendment // for a host or a tool
}

// needsOf returns all that stands between p and no prompt, or nil if no rule of
// a user's should or could take that away.
func needsOf(p *prompt, o *approval.Outcome) []need {
	const mostParts = 200 // a longer script will not come again
	a, v := &p.record.Action, &o.Verdict
	var needs []need
	switch {
	case len(v.Parts) > mostParts:
		return nil
	case v.Decision == abi.Prompt:
		if needs = exemptions(p, v); needs == nil {
			return nil
		}
	case a.Kind == abi.NetworkAccess:
		return []need{{amendment: approval.Amendment{Host: abi.CleanHost(a.Host), Protocol: "https"}}}
	case a.Kind == abi.MCPToolCall:
		return []need{{amendment: approval.Amendment{Tool: a.ToolName()}}}
	}
	bypass := o.Requirement.Escalates
	covered := make([]bool, len(v.Parts))
	for _, m := range v.Matches {
		covered[m.Part] = covered[m.Part] || m.Decision == abi.Allow && (m.Rule.BypassSandbox || !bypass)
	}
	for i, part := range v.Parts {
		wanted := part.Dangerous || bypass || p.record.Context.Mode == approval.Untrusted
		if covered[i] || !wanted || !part.Segment || part.Transparent {
			continue
		}
		n := commandNeed(v, i)
		// No allow covers a command with a note, such as one that writes to a file.
		if n.bypass = bypass; len(n.words) == 0 || part.Note != "" || bypass && part.Unknown {
			return nil
		}
		needs = append(needs, n)
	}
	return needs
}

// exemptions are only for what a person has approved: somebody wrote the rule in
// order to be asked.
func exemptions(p *prompt, v *policy.Verdict) (needs []need) {
	for _, m := range v.Matches {
		if m.Decision != abi.Prompt {
			continue
		}
		n := commandNeed(v, m.Part)
		if n.exempt = m.Rule.ID; !p.approved || !n.whole || n.exempt == "" || m.Doubtful ||
			m.Layer == nil || m.Layer.Level == policy.Managed || m.Layer.Level == policy.Project {
			return nil
		}
		needs = append(needs, n)
	}
	return needs
}

func commandNeed(v *policy.Verdict, part int) (n need) {
	const longestWord = 200
	argv := v.Parts[part].Reading.Argv
	n.wraps = slices.ContainsFunc(v.Parts, func(p policy.Part) bool { return p.Parent == part })
	for _, w := range argv {
		if w.Glob || len(w.Text) > longestWord || term.Escape(w.Text) != w.Text ||
			strings.Contains(w.Text, "MASKED_") || strings.Contains(w.Text, "[sha256:") {
			break
		}
		n.words = append(n.words, w.Text)
	}
	n.whole = len(argv) > 0 && len(n.words) == len(argv)
	return n
}
