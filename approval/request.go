package approval

import (
	"cmp"
	"slices"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A Request is what a reviewer is asked. Its slices and pointers are shared,
// and must not be changed.
type Request struct {
	SessionID, TurnID string

	// CallID is the id of the action. ApprovalID is set where one action may have
	// several requests open: for an execve and for network access.
	CallID, ApprovalID string

	StartedAt time.Time

	Action  abi.Action
	Context Context
	Verdict policy.Verdict

	// Reason is the requirement's, and RetryReason is set if the sandbox stopped a
	// first attempt. Unlike the action's justification, the agent wrote neither.
	Reason, RetryReason string

	// Unsandboxed says that, once approved, the action runs with no sandbox.
	Unsandboxed bool

	// CoversRetry says that the action runs in the sandbox first, and that this
	// approval also lets it run again without one if the sandbox stops it. Show it.
	CoversRetry bool

	// Prefix is the proposed amendment for a command, if there is one.
	Prefix []string

	// Files has the paths that a patch changes.
	Files []string

	// Network is set for network access, and for a retry after a blocked
	// connection. NetworkAmendments are those proposed, the allow first.
	Network           *NetworkContext
	NetworkAmendments []NetworkAmendment

	// Trigger is the running command that wants network access, if one does.
	Trigger *abi.Action

	// Remember says that an MCP tool can be approved for the session or always.
	Remember bool
}

// A NetworkContext is where a command wants to connect.
type NetworkContext struct {
	Host     string `json:"host"`
	Protocol string `json:"protocol"` // http, https, socks5_tcp or socks5_udp
}

// ID returns the effective approval id, by which an answer finds its request.
func (r *Request) ID() string { return cmp.Or(r.ApprovalID, r.CallID) }

// Why returns the reason to show a user: the first there is of the retry's, the
// requirement's and the agent's own.
func (r *Request) Why() string {
	return cmp.Or(r.RetryReason, r.Reason, r.Action.Justification, r.Action.Reason)
}

// Command returns the argv that the request is about, if any. For network
// access it is "network-access" and protocol://host:port.
func (r *Request) Command() []string {
	if r.Action.Kind == abi.NetworkAccess {
		return []string{"network-access", targetOf(&r.Action)}
	}
	return commandOf(&r.Action)
}

// Decisions returns what to offer a user, in order. It is advice: a denial is
// always honoured, and so is ApprovedForSession for a command.
func (r *Request) Decisions() []ReviewDecision {
	offer := []ReviewDecision{{Kind: Approved}}
	switch kind := r.Action.Kind; {
	case r.Network != nil:
		offer = append(offer, ReviewDecision{Kind: ApprovedForSession})
		if i := slices.IndexFunc(r.NetworkAmendments, func(n NetworkAmendment) bool { return n.Action == AllowHost }); i >= 0 {
			offer = append(offer, ReviewDecision{Kind: AmendedNetwork, Network: r.NetworkAmendments[i]})
		}
	case r.Remember:
		offer = append(offer, ReviewDecision{Kind: ApprovedForSession}, ReviewDecision{Kind: ApprovedToolAlways})
	case kind == abi.ApplyPatch, kind == abi.ReadFile, kind == abi.RequestPermissions:
		offer = append(offer, ReviewDecision{Kind: ApprovedForSession})
	case r.Prefix != nil && r.Action.AdditionalPermissions == nil:
		offer = append(offer, ReviewDecision{Kind: ApprovedWithPrefix, Prefix: r.Prefix})
	}
	return append(offer, ReviewDecision{Kind: Abort})
}
