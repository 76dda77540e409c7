package agent

import (
	"fmt"

	"github.com/wasmapprove/wasmapprove/abi"
)

// probeTool is the name of no real tool. A hook denies it under any policy that
// loads, which shows that the hook works.
const probeTool = "wasmapprove probe"

const probeReason = "wasmapprove: the hook works"

// Probe returns the input for a hook that is being tried, and the output to expect.
func (c Client) Probe(e Event, dir string) (input, output []byte) {
	input = fmt.Appendf(nil, `{"hook_event_name":%s,"cwd":%s,"tool_name":%q,"tool_input":{}}`,
		abi.AppendString(nil, string(e)), abi.AppendString(nil, dir), probeTool)
	call := Call{Client: c, Event: e}
	return input, call.Reply(Answer{Deny, probeReason}).Stdout
}

// Probed returns the reply to c if it is a probe.
func (c *Call) Probed() (_ Reply, ok bool) {
	if c.Tool != probeTool {
		return Reply{}, false
	}
	return c.Reply(Answer{Deny, probeReason}), true
}
