package agent

import (
	"cmp"
	"os"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A Decision is what a client is told to do.
type Decision uint8

// The decisions, strictest first.
const (
	Deny Decision = iota
	Ask
	NoOpinion // the client's own policy decides
	Allow
)

func (d Decision) String() string { return [...]string{"deny", "ask", "no opinion", "allow"}[d] }

// An Answer is what comes of a call. The zero value denies.
type Answer struct {
	Decision Decision
	Reason   string // for the model if it denies, and else for the person
}

// A Reply is what the hook's process prints, and the status that it exits with.
type Reply struct {
	Stdout []byte
	Stderr string
	Status int
}

// blockingStatus stops a call in every client, whatever became of the output.
const blockingStatus = 2

// Reply returns a in the dialect of c's client, with notices for the person.
func (c *Call) Reply(a Answer, notices ...string) Reply {
	var r Reply
	for _, notice := range notices {
		r.Stderr += "wasmapprove: " + notice + "\n"
	}
	members, shown := c.members(a), r.Stderr
	if c.Client == Gemini && a.Decision == Ask {
		shown += a.Reason // its dialog does not show the reason
	}
	if shown != "" {
		members = append(members, member("systemMessage", strings.TrimSpace(shown)))
	}
	if len(members) > 0 {
		r.Stdout = []byte("{" + strings.Join(members, ",") + "}\n")
	}
	if c.Client == Gemini && a.Decision <= Ask && followsBashrc() {
		r.Status = blockingStatus
	}
	return r
}

// followsBashrc reports whether Gemini started the hook in a bash that read
// ~/.bashrc. If that printed anything, Gemini cannot parse the reply and goes by
// the status; if not, it ignores the status.
func followsBashrc() bool {
	level := os.Getenv("SHLVL")
	return os.Getenv("GEMINI_SESSION_ID") != "" && (level == "0" || level == "1")
}

func (c *Call) members(a Answer) []string {
	word := a.Decision.String()
	specific := func(members ...string) []string {
		return []string{`"hookSpecificOutput":{` + member("hookEventName", string(c.Event)) + "," + strings.Join(members, ",") + "}"}
	}
	switch {
	case a.Decision == NoOpinion:
	case c.Event == PermissionRequest && a.Decision == Allow:
		return specific(`"decision":{"behavior":"allow"}`)
	case c.Event == PermissionRequest && a.Decision == Deny:
		return specific(`"decision":{"behavior":"deny",` + member("message", a.Reason) + "}")
	case c.Event == PermissionRequest: // the client asks
	case c.Client == Claude:
		return specific(member("permissionDecision", word), member("permissionDecisionReason", a.Reason))
	case a.Decision == Allow: // only Claude Code can be told so
	case c.Client == Codex: // it takes "ask" for a failure, and runs the call
		return specific(member("permissionDecision", "deny"), member("permissionDecisionReason", a.Reason))
	case c.Client == Gemini:
		return []string{member("decision", word), member("reason", a.Reason)}
	default: // all three understand this of a client that we do not know
		return []string{member("decision", "block"), member("reason", a.Reason)}
	}
	return nil
}

func member(key, value string) string { return string(abi.AppendString([]byte(`"`+key+`":`), value)) }

// Refuse returns the reply for a call that could not be decided. It blocks in
// every way that the clients have.
func (c *Call) Refuse(cause string) Reply {
	reason := "wasmapprove could not decide, so this is blocked: " + cause +
		"\nDo not work around it. Tell the user, who can run `wasmapprove doctor` to see what to mend, or `wasmapprove uninstall " +
		cmp.Or(string(c.Client), "AGENT") + "` to remove the hook."
	r := c.Reply(Answer{Deny, reason})
	r.Stderr, r.Status = reason+"\n", blockingStatus
	return r
}
