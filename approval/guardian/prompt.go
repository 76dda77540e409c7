package guardian

import (
	"bytes"
	_ "embed" // for the policy
	"encoding/json"
	"fmt"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
)

//go:embed policy.md
var policy string

// maxRequestBytes bounds what the model is shown of a request. An action is
// never cut to fit: what was left out would be approved unseen.
const maxRequestBytes = 256 << 10

func instructions(extra string) string {
	if extra = strings.TrimSpace(extra); extra == "" {
		return policy
	}
	return policy + "\n# The operator's own policy\n\nWhere this differs from the above, it prevails.\n\n" + extra + "\n"
}

// A subject is what the model is told of a request. policy.md explains each key.
type subject struct {
	Action      abi.Action  `json:"action"`
	Trigger     *abi.Action `json:"trigger,omitempty"`
	Files       []string    `json:"files,omitempty"`
	Workspace   string      `json:"workspace,omitempty"`
	Sandbox     string      `json:"sandbox"`
	Unsandboxed bool        `json:"runs_unsandboxed"`
	CoversRetry bool        `json:"covers_unsandboxed_retry"`
	Reason      string      `json:"reason,omitempty"`
	RetryReason string      `json:"retry_reason,omitempty"`
}

// evidence returns the message that holds all the text that others wrote.
func evidence(r *approval.Request, transcript []numbered) (string, error) {
	request, err := inert(subject{
		Action: r.Action, Trigger: r.Trigger, Files: r.Files,
		Workspace: r.Context.Workspace, Sandbox: r.Context.Sandbox.String(),
		Unsandboxed: r.Unsandboxed, CoversRetry: r.CoversRetry,
		Reason: r.Reason, RetryReason: r.RetryReason,
	})
	if err != nil {
		return "", err
	}
	if len(request) > maxRequestBytes {
		return "", fmt.Errorf("the action is over the limit of %d KiB for a review: split it", maxRequestBytes>>10)
	}
	var b strings.Builder
	b.WriteString("<transcript>\n")
	for _, entry := range transcript {
		line, err := inert(entry)
		if err != nil {
			return "", err
		}
		b.WriteString(line)
	}
	b.WriteString("</transcript>\n<request>\n" + request + "</request>\nGive your verdict on that request.")
	return b.String(), nil
}

// inert returns v as one line of JSON with no "<" in it, so that it can spell
// neither a frame's tag nor a chat template's. It goes through a decoded copy,
// which undoes any escapes with which a tool's arguments hide their words.
func inert(v any) (string, error) {
	raw, err := json.Marshal(v)
	if err != nil {
		return "", err
	}
	var plain any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&plain); err != nil {
		return "", err
	}
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false) // shell is hard to read without > and &
	err = encoder.Encode(plain)
	return strings.NewReplacer("<", `\u003c`, "\u0085", `\u0085`).Replace(line.String()), err
}
