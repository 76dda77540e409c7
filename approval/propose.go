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
	asking := make([]int, 0, 8)
	for i := range v.Parts {
		if isSegment(v, i) && asks(v, i, m, escalates) {
			asking = append(asking, i)
		}
	}
	// Where the whole script must be allowed, its own syntax may be in the way.
	needsAll := escalates || m == Untrusted
	if len(asking) == 0 || slices.ContainsFunc(asking, func(i int) bool { return !amendable(v, i) }) ||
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

// amendable reports whether a prefix rule of all the words of part i would cover
// it. One that another rule allows may still need that to leave the sandbox.
func amendable(v *policy.Verdict, i int) bool {
	return v.Parts[i].Amendable ||
		v.Parts[i].Decision == abi.Allow && slices.ContainsFunc(v.Matches, func(m policy.Match) bool { return m.Part == i })
}

// isSegment reports whether part i is a command in its own right: nothing but
// shells and wrappers that change nothing stand above it, and it is not one.
func isSegment(v *policy.Verdict, i int) bool {
	for p := v.Parts[i].Parent; p >= 0; p = v.Parts[p].Parent {
		if !v.Parts[p].Transparent {
			return false
		}
	}
	return !v.Parts[i].Transparent || !runsOthers(v, i)
}

func runsOthers(v *policy.Verdict, i int) bool {
	return slices.ContainsFunc(v.Parts[i+1:], func(p policy.Part) bool { return p.Parent == i })
}

// asks reports whether part i would need approval on its own.
func asks(v *policy.Verdict, i int, m Mode, escalates bool) bool {
	p := &v.Parts[i]
	if p.Decision != abi.Allow {
		return p.Dangerous || escalates || m == Untrusted
	}
	return escalates && !slices.ContainsFunc(v.Matches, func(m policy.Match) bool {
		return m.Part == i && m.Rule.BypassSandbox
	})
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
