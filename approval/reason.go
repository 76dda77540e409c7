package approval

import (
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/policy"
)

// The reasons for commands under prefix rules are Codex's, to the byte.

const forcedRmReason = "rm -f style commands are not permitted. Use a safer approach"

func forbiddenReason(a *abi.Action, v *policy.Verdict) string {
	m := decisive(v)
	rejected := subject(a, v, m) + " rejected: "
	switch {
	case m == nil:
		return rejected + "blocked by policy"
	case m.Rule.Justification != "":
		return rejected + m.Rule.Justification
	case m.Rule.Kind == abi.PrefixRule:
		return rejected + "policy forbids commands starting with `" + shell.Join(m.Command) + "`"
	}
	return rejected + "forbidden by rule " + m.Rule.Name()
}

func promptReason(a *abi.Action, v *policy.Verdict) string {
	m := decisive(v)
	if m == nil || m.Rule.Justification == "" {
		return subject(a, v, m) + " requires approval by policy"
	}
	return subject(a, v, m) + " requires approval: " + m.Rule.Justification
}

// decisive returns the match that speaks for v: of those with its decision, the
// last that names the most words. One that is sure goes before one that is not.
func decisive(v *policy.Verdict) *policy.Match {
	var best *policy.Match
	bestRank := -1
	for i := range v.Matches {
		m := &v.Matches[i]
		rank := 1 + len(m.Command)
		if m.Doubtful || m.Rule.ID == policy.Unreadable {
			rank = 0
		}
		if m.Decision == v.Decision && rank >= bestRank {
			best, bestRank = m, rank
		}
	}
	return best
}

// subject names the action in a reason. For files it names the one that m is
// about, if there is an m.
func subject(a *abi.Action, v *policy.Verdict, m *policy.Match) string {
	switch a.Kind {
	case abi.ExecCommand, abi.Execve:
		return "`" + shell.Join(commandOf(a)) + "`"
	case abi.NetworkAccess:
		return "network access to `" + a.Host + "`"
	case abi.ApplyPatch:
		if m != nil && m.Part < len(v.Parts) {
			return "the change to `" + v.Parts[m.Part].Text + "`"
		}
		return "the patch"
	case abi.ReadFile:
		if m != nil && m.Part < len(v.Parts) {
			return "reading `" + v.Parts[m.Part].Text + "`"
		}
		return "reading `" + strings.Join(a.Files, "`, `") + "`"
	}
	return "`" + a.ToolName() + "`"
}

// commandOf returns the argv of a command, or that of an execve with the
// program in place of the name it is started under.
func commandOf(a *abi.Action) []string {
	if a.Kind != abi.Execve {
		return a.Command
	}
	return append([]string{a.Program}, a.Argv[min(1, len(a.Argv)):]...)
}
