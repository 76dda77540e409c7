package approval

import (
	"cmp"
	"encoding/binary"
	"path"
	"strings"
	"sync"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/shell"
)

// A key names something that the user approved for the session. Each string in
// it has its length before it, so no two lists of strings make the same key.
type key []byte

func (k key) add(fields ...string) key {
	k = binary.AppendUvarint(k, uint64(len(fields)))
	for _, field := range fields {
		k = append(binary.AppendUvarint(k, uint64(len(field))), field...)
	}
	return k
}

// A memory holds what the user has decided for the session.
type memory struct {
	mu      sync.RWMutex
	entries map[string]entry
}

// An entry has the step by which a key was first remembered, and the step by
// which that was extended to running with no sandbox, or 0.
type entry struct{ stamp, unsandboxedStamp uint64 }

// lookup reports what was remembered of k by the step seq.
func (m *memory) lookup(k key, seq uint64) (known, unsandboxed bool) {
	m.mu.RLock()
	e, ok := m.entries[string(k)]
	m.mu.RUnlock()
	return ok && e.stamp <= seq, e.unsandboxedStamp != 0 && e.unsandboxedStamp <= seq
}

func (m *memory) store(k key, seq uint64, unsandboxed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[string]entry{}
	}
	e := m.entries[string(k)]
	if e.stamp = cmp.Or(e.stamp, seq); unsandboxed {
		e.unsandboxedStamp = cmp.Or(e.unsandboxedStamp, seq)
	}
	m.entries[string(k)] = e
}

// denies reports whether host had been denied for the session by the step seq.
func (m *memory) denies(host string, seq uint64) bool {
	known, _ := m.lookup(deniedKey(host), seq)
	return known
}

func deniedKey(host string) key { return key(nil).add("denied", host) }

// recall approves the action if the user has done so for the session.
func (c *call) recall() bool {
	// A command that is spelled as before is found without parsing it again.
	var buf [256]byte
	if c.Action.Kind == abi.ExecCommand && c.recallAll(c.commandKey(buf[:0], "spelled", c.Action.Command)) {
		return true
	}
	return c.recallAll(c.keys()...)
}

// recallAll lifts the sandbox only for a user who was told that it would be lifted.
func (c *call) recallAll(keys ...key) bool {
	lifts, allUnsandboxed := c.Context.Sandbox.Restricted() && c.unsandboxed(), true
	for _, k := range keys {
		known, unsandboxed := c.session.memory.lookup(k, c.Seen)
		if !known || lifts && !unsandboxed {
			return false
		}
		allUnsandboxed = allUnsandboxed && unsandboxed
	}
	if len(keys) == 0 {
		return false
	}
	c.approve(ByCache, ReviewDecision{Kind: ApprovedForSession})
	c.Outcome.CoversRetry = allUnsandboxed && c.offersRetry()
	return true
}

func (c *call) keysToRemember() []key {
	if c.Action.Kind == abi.ExecCommand {
		return append(c.keys(), c.commandKey(nil, "spelled", c.Action.Command))
	}
	return c.keys()
}

// keys returns what must all be known for the action to count as approved. An
// action with none is never remembered.
func (c *call) keys() (keys []key) {
	a, v := &c.Action, &c.Outcome.Verdict
	add := func(fields ...string) {
		keys = append(keys, make(key, 0, 128).add(string(a.Kind), environmentOf(a)).add(fields...))
	}
	switch a.Kind {
	case abi.ExecCommand:
		form, words := canonicalCommand(a.Command)
		return []key{c.commandKey(nil, form, words)}
	case abi.NetworkAccess:
		add(targetOf(a))
	case abi.MCPToolCall:
		if c.remembersTool() {
			add(a.Server, a.Tool)
		}
	case abi.ApplyPatch, abi.ReadFile:
		for _, file := range touchedFiles(v) {
			add(file)
		}
	}
	return keys
}

// remembersTool reports whether an answer can hold for the MCP tool whatever its
// arguments. It cannot where a rule asks, since that may be about the arguments.
func (c *call) remembersTool() bool {
	a := &c.Action
	return a.Kind == abi.MCPToolCall && c.Outcome.Verdict.Decision == abi.Unmatched && toolMode(a, &c.Context) == ToolAuto
}

// commandKey appends to k the key of the command, given its words in some form.
func (c *call) commandKey(k key, form string, words []string) key {
	a := &c.Action
	k = k.add(form, environmentOf(a), a.Command[0], a.Cwd).add(words...)
	if a.TTY {
		k = k.add("tty")
	}
	if a.SandboxPermissions != "" && a.SandboxPermissions != abi.UseDefault {
		k = k.add(string(a.SandboxPermissions))
	}
	if p := a.AdditionalPermissions; !isEmpty(p) {
		if k = k.add(filesOf(p).Read...).add(filesOf(p).Write...); opensNetwork(p) {
			k = k.add("network")
		}
	}
	if n := c.network(); n != nil {
		k = k.add("blocked", n.Protocol, n.Host)
	}
	return k
}

// canonicalCommand returns the words of a shell's script if that is one plain
// command, and otherwise argv itself.
func canonicalCommand(argv []string) (form string, words []string) {
	if _, ok := scriptOf(argv); ok {
		if segments, ok := shell.Plain(argv); ok && len(segments) == 1 {
			return "words", segments[0]
		}
	}
	return "argv", argv
}

// scriptOf returns the script of "bash -lc SCRIPT" and the like.
func scriptOf(argv []string) (script string, ok bool) {
	if len(argv) != 3 || argv[1] != "-c" && argv[1] != "-lc" {
		return "", false
	}
	name, _, _ := strings.Cut(path.Base(argv[0]), ".")
	return argv[2], name == "bash" || name == "zsh" || name == "sh"
}
