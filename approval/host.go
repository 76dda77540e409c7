package approval

import (
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

// requireNetwork is for a connection that the host's proxy holds back.
func requireNetwork(a *abi.Action, c *Context, v *policy.Verdict) Requirement {
	switch {
	case v.Decision != abi.Unmatched:
		return requireOrdinary(a, c.Mode, v)
	case opensNetwork(c.Permissions):
		return Requirement{Type: Skip}
	case c.Mode == Never, !c.Sandbox.Restricted():
		return forbid(blockedReason(a))
	}
	return Requirement{Type: NeedsApproval, Reason: hostOf(a) + " is not in the allowed_domains"}
}

func blockedReason(a *abi.Action) string {
	return `Network access to "` + targetOf(a) + `" was blocked by policy.`
}

func hostOf(a *abi.Action) string { return abi.CleanHost(a.Host) }

func protocolOf(a *abi.Action) string { return abi.CleanProtocol(a.Protocol) }

func schemeOf(a *abi.Action) string { return strings.ReplaceAll(protocolOf(a), "_", "-") }

func portOf(a *abi.Action) uint16 {
	switch protocol := protocolOf(a); {
	case a.Port == 0 && protocol == "https":
		return 443
	case a.Port == 0 && protocol == "http":
		return 80
	}
	return a.Port
}

// targetOf returns protocol://host:port.
func targetOf(a *abi.Action) string {
	host := hostOf(a)
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return schemeOf(a) + "://" + host + ":" + strconv.Itoa(int(portOf(a)))
}
