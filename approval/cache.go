package approval

import (
	"encoding/binary"
	"path"
	"slices"
	"strings"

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

// andRetry ends the key of an approval that extends to an unsandboxed retry.
const andRetry = "\x00retry"

// knows reports whether key was remembered by the step seq, or before.
func (s *Session) knows(key string, seq uint64) bool {
	stamp, ok := s.memory.Load(key)
	return ok && stamp.(uint64) <= seq
}

// recall approves the action if the user has done so for the session.
func (c *call) recall() bool {
	// A command that is spelled as before is found without parsing it again.
	if c.Action.Kind == abi.ExecCommand && c.recallAll(c.commandKey(false)) {
		return true
	}
	return c.recallAll(c.keys()...)
}

func (c *call) recallAll(keys ...string) bool {
	known := func(suffix string) bool {
		return len(keys) > 0 && !slices.ContainsFunc(keys, func(k string) bool { return !c.session.knows(k+suffix, c.Seen) })
	}
	if !known("") || c.retrying() && !known(andRetry) {
		return false
	}
	c.approve(ByCache, ReviewDecision{Kind: ApprovedForSession})
	c.Outcome.CoversRetry = c.offersRetry() && known(andRetry)
	return true
}

func (c *call) keysToRemember(coversRetry bool) []string {
	keys := c.keys()
	if c.Action.Kind == abi.ExecCommand {
		keys = append(keys, c.commandKey(false))
	}
	if coversRetry || c.retrying() {
		for _, k := range keys {
			keys = append(keys, k+andRetry)
		}
	}
	return keys
}

// keys returns what must all be known for the action to count as approved. An
// action with none is never remembered.
func (c *call) keys() []string {
	a, v := &c.Action, &c.Outcome.Verdict
	base := key(nil).add(string(a.Kind), environmentOf(a))
	var files []string
	switch a.Kind {
	case abi.ExecCommand:
		return []string{c.commandKey(true)}
	case abi.NetworkAccess:
		return []string{string(base.add(targetOf(a)))}
	case abi.MCPToolCall:
		if c.remembersTool() {
			return []string{string(base.add(a.Server, a.Tool))}
		}
	case abi.ApplyPatch:
		files = changedFiles(v)
	case abi.ReadFile:
		for i := range v.Facts.Readings {
			for _, file := range v.Facts.Readings[i].Reads {
				files = append(files, file.Text)
			}
		}
	}
	for i, file := range files {
		files[i] = string(base.add(file))
	}
	return files
}

// remembersTool reports whether an answer can hold for the MCP tool whatever its
// arguments. It cannot where a rule asks, since that may be about the arguments.
func (c *call) remembersTool() bool {
	a := &c.Action
	return a.Kind == abi.MCPToolCall && c.Outcome.Verdict.Decision == abi.Unmatched && toolMode(a, &c.Context) == ToolAuto
}

// commandKey returns the key of a command in its canonical form, or as spelled.
func (c *call) commandKey(canonical bool) string {
	a := &c.Action
	form, argv := "spelled", a.Command
	if canonical {
		form, argv = canonicalCommand(argv)
	}
	var buf [256]byte
	k := key(buf[:0]).add(form, environmentOf(a), a.Command[0], a.Cwd).add(argv...)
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
	return string(k)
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

func deniedKey(host string) string { return string(key(nil).add("denied", host)) }
