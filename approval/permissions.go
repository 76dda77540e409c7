package approval

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/policy"
)

func requirePermissions(a *abi.Action, c *Context, v *policy.Verdict) Requirement {
	switch {
	case isEmpty(a.Permissions):
		return forbid("request_permissions requires at least one permission")
	case !c.Mode.Allows(AskPermissions):
		return ask(c.Mode, AskPermissions, "", true)
	case v.Decision == abi.Prompt:
		return askByRule(a, c.Mode, v, true)
	case v.BypassSandbox:
		return Requirement{Type: Skip}
	}
	return Requirement{Type: NeedsApproval, Escalates: true}
}

func opensNetwork(p *abi.Permissions) bool { return p != nil && p.Network != nil && p.Network.Enabled }

func filesOf(p *abi.Permissions) abi.FilePermissions {
	if p == nil || p.FileSystem == nil {
		return abi.FilePermissions{}
	}
	return *p.FileSystem
}

func isEmpty(p *abi.Permissions) bool {
	files := filesOf(p)
	return !opensNetwork(p) && len(files.Read)+len(files.Write) == 0
}

// covers reports whether have gives all that want asks for. Paths in want may
// be relative to dir.
func covers(have, want *abi.Permissions, dir string) bool {
	h, w := filesOf(have), filesOf(want)
	readable, writable := rootsOf(h.Read, h.Write), rootsOf(h.Write)
	unreadable := func(file string) bool { return !readable.hold(shell.InDir(dir, file)) }
	unwritable := func(file string) bool { return !writable.letWrite(shell.InDir(dir, file)) }
	return (opensNetwork(have) || !opensNetwork(want)) &&
		!slices.ContainsFunc(w.Read, unreadable) && !slices.ContainsFunc(w.Write, unwritable)
}
