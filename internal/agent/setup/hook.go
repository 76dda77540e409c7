package setup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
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

	// callOperator makes PowerShell take a quoted word for a program.
	callOperator = "& "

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
	return commandOn(runtime.GOOS, p.Client, append([]string{filepath.ToSlash(program), "hook", string(p.Client)}, flags...))
}

// commandOn writes argv for the shell in which a client runs hooks on a system.
func commandOn(goos string, c agent.Client, argv []string) string {
	switch command := shell.Join(argv); {
	case goos != "windows":
		return command + orBlock
	case c != agent.Claude && !strings.HasPrefix(command, argv[0]):
		return callOperator + command
	default:
		return command
	}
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

// handlers returns all the hooks of a file, those of each event in order.
func handlers(doc *jsonc.Doc) (all []handler) {
	events := lastMembers(doc.Get("hooks"))
	for _, event := range slices.Sorted(maps.Keys(events)) {
		for g, group := range elements(events[event]) {
			members := lastMembers(group)
			list := elements(members["hooks"])
			for i, fields := range list {
				all = append(all, handler{event, g, i, members["matcher"], fields, len(list) == 1})
			}
		}
	}
	return all
}

// lastMembers reads an object as a [jsonc.Path] does: of two with one key, the last counts.
func lastMembers(object gjson.Result) map[string]gjson.Result {
	members := map[string]gjson.Result{}
	if object.IsObject() {
		for key, value := range object.ForEach {
			members[key.Str] = value
		}
	}
	return members
}

func elements(list gjson.Result) []gjson.Result {
	if !list.IsArray() {
		return nil
	}
	return list.Array()
}

// argv returns the words of h if it runs our hook and nothing else.
func (m *Machine) argv(h *handler) []string {
	command := strings.TrimPrefix(strings.TrimSuffix(h.command(), orBlock), callOperator)
	for _, home := range []string{"~/", "$HOME/", `"$HOME"/`} {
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
