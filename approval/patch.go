package approval

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

func requirePatch(a *abi.Action, c *Context, v *policy.Verdict) Requirement {
	files := touchedFiles(v)
	if len(files) == 0 {
		return forbid("patch rejected: empty patch")
	}
	blocked := -1
	if c.Sandbox.Restricted() && !a.PermissionsPreapproved {
		roots := rootsOf(filesOf(c.Permissions).Write)
		if c.Sandbox == WorkspaceWrite {
			roots.add(c.workspace(a))
		}
		blocked = slices.IndexFunc(files, func(file string) bool { return !roots.letWrite(file) })
	}
	outside, bypass := blocked >= 0, v.BypassSandbox && !c.KeepSandbox
	switch {
	case outside && !bypass && !c.Mode.Allows(AskSandbox) && c.Sandbox == ReadOnly:
		return forbid("patch rejected: writing is blocked by read-only sandbox; rejected by user approval settings")
	case outside && !bypass && !c.Mode.Allows(AskSandbox):
		return forbid("patch rejected: writing outside of the project; rejected by user approval settings")
	case v.Decision == abi.Prompt:
		return askByRule(a, c.Mode, v, outside)
	case bypass, a.PermissionsPreapproved:
		return Requirement{Type: Skip, BypassSandbox: bypass}
	case outside:
		return ask(c.Mode, AskSandbox, "the sandbox does not let `"+files[blocked]+"` be written", true)
	}
	return requireOrdinary(a, c.Mode, v)
}

// requireWithLinks is Require where a writable root may itself be reached through
// a link, as /tmp is on macOS: the place that it leads to is writable too.
func requireWithLinks(a *abi.Action, c *Context, v *policy.Verdict, resolve func(string) string) Requirement {
	if a.Kind != abi.ApplyPatch || resolve == nil {
		return Require(a, c, v)
	}
	var targets []string
	if workspace := c.workspace(a); c.Sandbox == WorkspaceWrite && workspace != "" {
		targets = append(targets, resolve(workspace))
	}
	for _, root := range filesOf(c.Permissions).Write {
		targets = append(targets, resolve(root))
	}
	wider := *c
	wider.Permissions = union(c.Permissions, permissions(false, nil, targets))
	return Require(a, &wider, v)
}

// touchedFiles returns the paths of a patch or a read, and where links among them
// lead, in order and each once.
func touchedFiles(v *policy.Verdict) []string {
	var files []string
	for i := range v.Facts.Readings {
		r := &v.Facts.Readings[i]
		for _, words := range [...][]abi.Word{r.Reads, r.Writes, r.Deletes} {
			for _, word := range words {
				files = append(files, word.Text)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
