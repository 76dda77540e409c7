package setup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/jsonc"
	"github.com/wasmapprove/wasmapprove/internal/shell"
)

const (
	programName = "wasmapprove"

	// orBlock makes a block of a crash, or of a program that is gone.
	orBlock = " || exit 2"

	// timeout is past the hook's own deadline, since clients run a call whose
	// hook they time out.
	timeout = agent.ReviewDeadline + 10*time.Second
)

// events returns those that a client needs a hook for.
func events(c agent.Client) []agent.Event {
	if c == agent.Codex {
		return []agent.Event{agent.PreToolUse, agent.PermissionRequest}
	}
	return []agent.Event{c.BeforeUse()}
}

func timeoutUnit(c agent.Client) time.Duration {
	if c == agent.Gemini {
		return time.Millisecond
	}
	return time.Second
}

// command returns the shell command of a hook. It prefers the name under which
// PATH has this program: that outlasts an upgrade, and in a project's settings
// it works for everyone.
func (m *Machine) command(p Place, flags []string) string {
	program := m.Program
	if found, err := exec.LookPath(programName); err == nil && sameFile(found, program) && p.Scope != Managed {
		if program = found; p.Scope == Project {
			program = programName
		}
	}
	command := shell.Join(append([]string{filepath.ToSlash(program), "hook", string(p.Client)}, flags...))
	if runtime.GOOS == "windows" {
		return command
	}
	return command + orBlock
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// group returns the entry for an event's list that runs command for every tool.
func group(c agent.Client, command string) []byte {
	handler := struct {
		Name      string `json:"name,omitempty"`
		Type      string `json:"type"`
		Command   string `json:"command"`
		Timeout   int64  `json:"timeout"`
		OnFailure string `json:"onFailure,omitempty"`
	}{Type: "command", Command: command, Timeout: int64(timeout / timeoutUnit(c))}
	switch c {
	case agent.Claude:
		handler.OnFailure = "block"
	case agent.Gemini:
		handler.Name = programName
	case agent.Codex: // its versions hash onFailure differently, so an upgrade would untrust the hook
	}
	return fmt.Appendf(nil, `{"matcher":"*","hooks":[%s]}`, marshal(handler))
}

// marshal returns v, which is plain data, as compact JSON that is fit to read.
func marshal(v any) []byte {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	_ = e.Encode(v)
	return bytes.TrimSpace(b.Bytes())
}

// A handler is one hook in a settings file.
type handler struct {
	event        string
	group, index int
	matcher      gjson.Result
	fields       gjson.Result
	alone        bool // in its group
}

func (h *handler) command() string { return h.fields.Get("command").Str }

func (h *handler) path() jsonc.Path {
	return jsonc.Path{"hooks", h.event, strconv.Itoa(h.group), "hooks", strconv.Itoa(h.index)}
}

// handlers returns all the hooks of a file, in order.
func handlers(doc *jsonc.Doc) (all []handler) {
	var seen []string
	for event := range doc.Get("hooks").ForEach {
		groups := doc.Get("hooks", event.Str)
		if !groups.IsArray() || slices.Contains(seen, event.Str) {
			continue
		}
		seen = append(seen, event.Str)
		for g, group := range groups.Array() {
			list := doc.Get("hooks", event.Str, strconv.Itoa(g), "hooks")
			if !list.IsArray() {
				continue
			}
			for i, fields := range list.Array() {
				all = append(all, handler{event.Str, g, i, group.Get("matcher"), fields, list.Get("#").Int() == 1})
			}
		}
	}
	return all
}

// argv returns the words of h if it runs our hook and nothing else.
func (m *Machine) argv(h *handler) []string {
	command := strings.TrimSuffix(h.command(), orBlock)
	for _, home := range []string{"~/", "$HOME/"} {
		if rest, ok := strings.CutPrefix(command, home); ok {
			command = shell.Join([]string{m.Home}) + "/" + rest
		}
	}
	commands, ok := shell.Plain([]string{"sh", "-c", "exec " + command}) // a plain program is not quoted
	if !ok || len(commands) != 1 || len(commands[0]) < 2 {
		return nil
	}
	argv := commands[0][1:]
	for _, arg := range h.fields.Get("args").Array() {
		argv = append(argv, arg.Str)
	}
	ours := strings.HasPrefix(filepath.Base(argv[0]), programName) || sameFile(argv[0], m.Program)
	if !ours || len(argv) < 3 || argv[1] != "hook" {
		return nil
	}
	return argv
}

// split returns our hooks in a file, and the others.
func (m *Machine) split(doc *jsonc.Doc) (ours, others []handler) {
	for _, h := range handlers(doc) {
		if m.argv(&h) != nil {
			ours = append(ours, h)
		} else {
			others = append(others, h)
		}
	}
	return ours, others
}
