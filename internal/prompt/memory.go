package prompt

import (
	"encoding/json"
	"fmt"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/agent/grant"
)

// A memory keeps answers for a terminal's session, which outlives the process
// that asked. The zero value keeps none.
type memory struct {
	grants  grant.Store
	session string
}

// request binds an answer to all that the prompt showed, but the caller's words.
func (m memory) request(r *approval.Request) *grant.Request {
	context, _ := json.Marshal(r.Context)
	return &grant.Request{
		Agent: "run", Session: m.session, Dir: r.Action.Cwd,
		Action: fmt.Sprintf("%q %q %q %t %t %s", r.Command(), r.Reason, r.RetryReason, r.Unsandboxed, r.CoversRetry, context),
	}
}

func (m memory) has(r *approval.Request) bool { return m.grants.Take(m.request(r)) }

func (m memory) add(r *approval.Request) error { return m.grants.Grant(m.request(r), grant.Session) }
