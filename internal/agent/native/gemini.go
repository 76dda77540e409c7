package native

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/tomlfile"
)

const geminiShell = "run_shell_command"

// A geminiRule is a [[rule]] of a policy file.
type geminiRule map[string]any

// strings returns the value of a key that may be a string or a list of them.
func (r geminiRule) strings(key string) (texts []string) {
	items, ok := r[key].([]any)
	if !ok && r[key] != nil {
		items = []any{r[key]}
	}
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

func (r geminiRule) text(key string) string { return strings.Join(r.strings(key), " ") }

func readGemini(f File) (all []*permission, _ error) {
	if filepath.Ext(f.Path) == ".json" {
		return readGeminiSettings(f)
	}
	var policy struct {
		Rules []geminiRule `toml:"rule"`
	}
	if err := tomlfile.Decode(f.Path, f.Text, &policy, tomlfile.Lenient); err != nil {
		return nil, err
	}
	for i, r := range policy.Rules {
		about := slices.Concat(r.strings("mcpName"), r.strings("toolName"), r.strings("commandPrefix"), r.strings("commandRegex"), r.strings("argsPattern"))
		priority, ok := r["priority"].(int64)
		p := &permission{
			original: fmt.Sprintf("%s %s (priority %d)", r.text("decision"), strings.Join(about, ", "), priority),
			decision: map[string]abi.Decision{"allow": abi.Allow, "ask_user": abi.Prompt, "deny": abi.Forbidden}[r.text("decision")],
			rank:     int(priority), justification: cmp.Or(r.text("denyMessage"), r.text("deny_message")),
		}
		if !ok || priority < 0 || priority > maxPriority || p.decision == abi.Unmatched || len(r.strings("toolName")) == 0 {
			return nil, fmt.Errorf("%s: rule %d needs a toolName, a decision of allow, ask_user or deny, and a priority up to %d", f.Path, i+1, maxPriority)
		}
		if f.Managed {
			p.rank += maxPriority + 1
		}
		p.fromGemini(r)
		all = append(all, p)
	}
	return all, nil
}

const maxPriority = 999

func (p *permission) fromGemini(r geminiRule) {
	for _, name := range r.strings("toolName") {
		p.tools = append(p.tools, geminiTools(r.text("mcpName"), name, p.decision)...)
	}
	regex := r.text("commandRegex")
	if rest, ok := strings.CutPrefix(r.text("argsPattern"), `"command":"`); ok && !strings.Contains(rest, `"`) {
		regex = rest
	}
	switch shell := slices.ContainsFunc(p.tools, coversShell); {
	case !p.alwaysApplies(r):
	case p.decision == abi.Allow && r["mcpName"] == nil && slices.ContainsFunc(r.strings("toolName"), notGeminis):
		p.leaveOut("it names a tool that Gemini CLI does not have")
	case r["argsPattern"] != nil && regex == "", r["toolAnnotations"] != nil:
		p.lose("a hook cannot tell what it tests")
	case !shell && (regex != "" || r["commandPrefix"] != nil):
		p.lose("it tests a command, and is not about the shell")
	case regex != "":
		p.geminiRegex(regex)
	case r["commandPrefix"] != nil:
		p.geminiPrefixes(r.strings("commandPrefix"))
	case shell && p.decision.Restricts(): // with command(), what cannot be read asks
		p.when = anyOf(call("tool", quoteAll(p.tools)...), "command()")
	case p.decision == abi.Allow && slices.Contains(p.tools, readTool): // Gemini's own goes no further
		outside := call("all_of", call("tool", quote(readTool)), "reads(outside = True)")
		p.when = call("all_of", call("tool", quoteAll(p.tools)...), call("not_", outside))
		p.inexact = "narrowed: it reads only in the workspace"
	default:
		p.when = call("tool", quoteAll(p.tools)...)
	}
}

func notGeminis(tool string) bool { return onlyOurs(agent.Gemini, tool) }

// alwaysApplies reports whether r can be taken to hold in every session. A hook is
// told of no mode, no subagent, and not whether anyone is there.
func (p *permission) alwaysApplies(r geminiRule) bool {
	known := []string{
		"toolName", "mcpName", "decision", "priority", "denyMessage", "commandPrefix", "commandRegex", "argsPattern",
		"toolAnnotations", "allowRedirection", "allowCommandSubstitution", "name", "description",
		"deny_message", "allow_redirection", "allow_command_substitution",
	}
	modes := r.strings("modes")
	var limits []string
	for key := range r {
		if !slices.Contains(known, key) && (key != "modes" || len(modes) > 0 && len(modes) < 4) {
			limits = append(limits, key)
		}
	}
	slices.Sort(limits)
	switch {
	case limits == nil:
		return true
	case p.decision == abi.Allow, len(modes) > 0 && !slices.Contains(modes, "default"), r["interactive"] == false:
		p.leaveOut("a hook cannot tell its " + strings.Join(limits, " and "))
		return false
	}
	p.inexact = "widened: it applies whatever the " + strings.Join(limits, " and ")
	return true
}

// geminiTools returns globs for a tool. A restriction also gets our name for what
// the tool does, so that it holds in the other clients.
func geminiTools(server, name string, d abi.Decision) []string {
	if server != "" {
		name = "mcp__" + server + "__" + strings.TrimPrefix(name, "mcp_"+server+"_")
	} else if rest, ok := strings.CutPrefix(name, "mcp_"); ok {
		return mcpTools(escape(rest, `\?[{`))
	}
	ours := map[string]string{"write_file": writeTool, "replace": writeTool, "web_fetch": string(abi.NetworkAccess)}[name]
	switch {
	case name == geminiShell:
		return []string{abi.ShellTool}
	case ours != "" && d.Restricts():
		return []string{name, ours}
	}
	return []string{escape(name, `\?[{`)}
}

// mcpTools returns globs for SERVER_TOOL. Either part may have underscores of its own.
func mcpTools(name string) (globs []string) {
	if server, all := strings.CutSuffix(name, "_*"); all || !strings.Contains(name, "_") {
		return []string{"mcp__" + server + "__*"}
	}
	for i, b := range []byte(name) {
		if b == '_' && len(globs) < maxMCPName {
			globs = append(globs, "mcp__"+name[:i]+"__"+name[i+1:])
		}
	}
	return globs
}

// maxMCPName is the length at which Gemini cuts a tool's name.
const maxMCPName = 64

func (p *permission) geminiPrefixes(prefixes []string) {
	var conditions []string
	p.tools = []string{abi.ShellTool}
	for _, prefix := range prefixes {
		words := wordsOf(prefix)
		switch p.prefix = append(p.prefix, words); {
		case words != nil:
			conditions = append(conditions, startsWith(words))
		case p.decision == abi.Allow:
			p.inexact = fmt.Sprintf("narrowed: %q is not one plain command", prefix)
		default:
			conditions = append(conditions, inScript(regexp.QuoteMeta(prefix)))
			p.inexact = fmt.Sprintf("widened: %q is matched as text", prefix)
		}
	}
	if len(conditions) == 0 {
		p.leaveOut("it has no prefix that is one plain command")
		return
	}
	p.when = anyOf(conditions...)
}

func (p *permission) geminiRegex(regex string) {
	p.tools = []string{abi.ShellTool}
	regex = strings.TrimPrefix(regex, "^")
	switch _, err := regexp.Compile(regex); {
	case err != nil, strings.ContainsAny(strings.ReplaceAll(regex, "[^", ""), `"^`):
		p.lose("its regex is for the command as JSON, or is not RE2")
	case p.decision == abi.Allow:
		p.leaveOut("a regex over a command's text does not say what it runs")
	default:
		p.when, p.inexact = inScript(regex), "widened: it is matched anywhere in the script"
	}
}
