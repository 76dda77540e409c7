// Package agent answers the hooks of Codex, Claude Code and Gemini CLI.
//
// [Client.Parse] makes a [Call] of a hook's input, a [Gate] takes its actions
// through package approval, and [Call.Reply] puts the [Answer] in the client's
// dialect. All three clients run a tool whose hook fails, so whatever goes wrong
// on the way must end in [Call.Refuse].
package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A Client is a coding agent, by its name on our command line.
type Client string

// The clients.
const (
	Codex  Client = "codex"
	Claude Client = "claude"
	Gemini Client = "gemini"
)

// Clients returns all the clients.
func Clients() []Client { return []Client{Codex, Claude, Gemini} }

// ParseClient returns the client with the given name.
func ParseClient(name string) (Client, error) {
	if !slices.Contains(Clients(), Client(name)) {
		return "", fmt.Errorf("unknown agent %q: want codex, claude or gemini", name)
	}
	return Client(name), nil
}

// Title returns the name that c's makers use.
func (c Client) Title() string {
	switch c {
	case Codex:
		return "Codex"
	case Claude:
		return "Claude Code"
	}
	return "Gemini CLI"
}

// MovedDir returns the directory of the user's settings for c if the environment
// moves it, or "".
func (c Client) MovedDir() string {
	switch c {
	case Codex:
		return os.Getenv("CODEX_HOME")
	case Claude:
		return os.Getenv("CLAUDE_CONFIG_DIR")
	}
	if home := os.Getenv("GEMINI_CLI_HOME"); home != "" {
		return filepath.Join(home, ".gemini")
	}
	return ""
}

// An Event is a moment at which a client runs hooks.
type Event string

// The events that we answer.
const (
	PreToolUse        Event = "PreToolUse"
	BeforeTool        Event = "BeforeTool"        // Gemini's name for PreToolUse
	PermissionRequest Event = "PermissionRequest" // the client is about to ask
)

// BeforeUse returns the event that c fires before every call of a tool.
func (c Client) BeforeUse() Event {
	if c == Gemini {
		return BeforeTool
	}
	return PreToolUse
}

func (c Client) decides(e Event) bool {
	return e == c.BeforeUse() || e == PermissionRequest && c != Gemini
}

// idle reports whether e is known to come with nothing to decide. A hook that is
// set up for one by mistake must not block it.
func (e Event) idle() bool {
	switch e {
	case "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionDenied", "UserPromptSubmit",
		"SessionStart", "SessionEnd", "Stop", "SubagentStart", "SubagentStop", "Notification", "PreCompact", "PostCompact",
		"Interrupt", "Setup", "StopFailure", "TeammateIdle", "TaskCreated", "TaskCompleted", "ConfigChange", "CwdChanged",
		"FileChanged", "InstructionsLoaded", "Elicitation", "ElicitationResult", "WorktreeCreate", "WorktreeRemove",
		"AfterTool", "BeforeAgent", "AfterAgent", "BeforeModel", "AfterModel", "BeforeToolSelection", "PreCompress":
		return true
	}
	return false
}
