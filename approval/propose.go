package approval

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/handover"
	"github.com/wasmapprove/wasmapprove/policy"
)

// propose returns a prefix that, once allowed, takes away a cause of the prompt
// about a command to which no restriction applies. It returns nil if none would.
func propose(a *abi.Action, v *policy.Verdict, m Mode, escalates bool) []string {
	if escalates && slices.ContainsFunc(v.Parts, func(p policy.Part) bool { return p.Unknown }) {
		return nil // no rule lifts the sandbox for it
	}
	asking, amendable := askingParts(v, m, escalates)
	// Where the whole script must be allowed, its own syntax may be in the way.
	needsAll := escalates || m == Untrusted
	if len(asking) == 0 || !amendable ||
		needsAll && slices.ContainsFunc(v.Parts, func(p policy.Part) bool { return p.Transparent && p.Note != "" }) {
		if v.Parts[0].Amendable {
			return a.Command // only the script itself can be named
		}
		return nil
	}
	if suggestionWorks(a.PrefixRule, v, asking) {
		return a.PrefixRule
	}
	argv := v.Parts[asWritten(a, v, asking[0])].Reading.Argv
	prefix := make([]string, len(argv))
	for i, word := range argv {
		prefix[i] = word.Text
	}
	return prefix
}

// asWritten returns part i or, for a forced rm, the wrappers that it is written
// with: to allow one spelling of that is not to allow the others.
func asWritten(a *abi.Action, v *policy.Verdict, i int) int {
	_, carried := scriptOf(a.Command)
	for v.Parts[i].Dangerous {
		p := v.Parts[i].Parent
		if p < 0 || p == 0 && carried || !v.Parts[p].Amendable {
			break
		}
		i = p
	}
	return i
}

// askingParts returns the commands that would need approval on their own, and
// whether a prefix rule of all its words would cover each. One that another rule
// allows may still need that to leave the sandbox.
func askingParts(v *policy.Verdict, m Mode, escalates bool) (asking []int, amendable bool) {
	bypasses := map[int]bool{} // by each part that a rule matched
	for i := range v.Matches {
		match := &v.Matches[i]
		bypasses[match.Part] = bypasses[match.Part] || match.Rule.BypassSandbox
	}
	amendable = true
	for i := range v.Parts {
		p := &v.Parts[i]
		bypass, matched := bypasses[i]
		allowed := p.Decision == abi.Allow
		if p.Segment && (allowed && escalates && !bypass || !allowed && (p.Dangerous || escalates || m == Untrusted)) {
			asking, amendable = append(asking, i), amendable && (p.Amendable || allowed && matched)
		}
	}
	return asking, amendable
}

// suggestionWorks reports whether the prefix that the model suggests is fit to
// be proposed: it alone must cover all the parts that ask.
func suggestionWorks(prefix []string, v *policy.Verdict, asking []int) bool {
	if len(prefix) == 0 || handover.Banned(prefix) ||
		slices.ContainsFunc(v.Matches, func(m policy.Match) bool { return m.Rule.Kind == abi.PrefixRule }) {
		return false
	}
	return !slices.ContainsFunc(asking, func(i int) bool { return !namesEnough(prefix, v, i) })
}

// namesEnough reports whether prefix covers part i. For a wrapper it must go on
// to name the command that is wrapped, as "uv run pytest" does.
func namesEnough(prefix []string, v *policy.Verdict, i int) bool {
	argv := v.Parts[i].Reading.Argv
	if !startsWith(argv, prefix) {
		return false
	}
	for j := i + 1; j < len(v.Parts) && len(prefix) < len(argv); j++ {
		if v.Parts[j].Parent != i {
			continue
		}
		inner := v.Parts[j].Reading.Argv
		at := len(argv) - len(inner)
		if at < 0 || at >= len(prefix) || !slices.Equal(argv[at:], inner) ||
			handover.Banned(prefix[at:]) || !namesEnough(prefix[at:], v, j) {
			return false
		}
	}
	return true
}

func startsWith(argv []abi.Word, prefix []string) bool {
	return len(prefix) <= len(argv) &&
		slices.EqualFunc(argv[:len(prefix)], prefix, func(w abi.Word, s string) bool { return w == abi.Word{Text: s} })
}
