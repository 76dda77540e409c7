package native

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/jsonc"
)

func readClaude(f File) (all []*permission, _ error) {
	doc, err := jsonc.ParseObject(f.Path, f.Text)
	if err != nil {
		return nil, err
	}
	for i, key := range []string{"allow", "ask", "deny"} {
		entries, err := stringsAt(f, doc, "permissions", key)
		if err != nil {
			return nil, err
		}
		negations := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return !negates(entry) })
		for _, entry := range entries {
			if negates(entry) {
				negations = negations[1:]
			}
			p := &permission{original: key + " " + entry, decision: []abi.Decision{abi.Allow, abi.Prompt, abi.Forbidden}[i]}
			p.fromClaude(f, strings.TrimSpace(entry), negations)
			all = append(all, p)
		}
	}
	return all, nil
}

func negates(entry string) bool { return strings.Contains(entry, "(!") }

func stringsAt(f File, doc *jsonc.Doc, key ...string) (texts []string, _ error) {
	value := doc.Get(key...)
	for _, item := range value.Array() {
		if item.Type != gjson.String || !value.IsArray() {
			return nil, fmt.Errorf("%s: %s is not a list of strings", f.Path, strings.Join(key, "."))
		}
		texts = append(texts, item.Str)
	}
	return texts, nil
}

// splitEntry splits Tool(specifier).
func splitEntry(entry string) (tool, specifier string, ok bool) {
	tool, rest, open := strings.Cut(entry, "(")
	specifier, closed := strings.CutSuffix(rest, ")")
	if strings.Contains(specifier, `\`) {
		specifier = strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(specifier)
	}
	return tool, specifier, open == closed && tool != ""
}

// fromClaude translates an entry of a list. later has the negations that follow it.
func (p *permission) fromClaude(f File, entry string, later []string) {
	tool, specifier, ok := splitEntry(entry)
	tool = presentName(tool)
	p.tools = []string{claudeTool(tool)}
	switch {
	case !ok:
		p.leaveOut("it is not of the form Tool or Tool(specifier)")
	case strings.Contains(tool, "*") && p.decision == abi.Allow && !namesServer(tool):
		p.leaveOut("an allow may have a * only after mcp__SERVER__")
	case p.decision == abi.Allow && onlyOurs(agent.Claude, tool):
		p.leaveOut("Claude Code has no such tool")
	case p.decision == abi.Allow && specifier == "" && strings.HasSuffix(entry, ")"):
		p.leaveOut("its brackets are empty")
	case specifier == "" || specifier == "*" && tool == "Bash":
		p.wholeTool(f, tool)
	case tool == "Bash":
		p.claudeCommand(specifier)
	case tool == "Read" || tool == "Edit":
		p.claudePath(f, tool, specifier, later)
	case tool == "WebFetch" && strings.HasPrefix(specifier, "domain:") && specifier != "domain:":
		p.claudeDomain(strings.TrimPrefix(specifier, "domain:"))
	case tool == "Agent" && namesParameter(specifier, "model", "effort", "isolation", "run_in_background", "subagent_type", "description", "prompt"):
		p.lose("it is about a parameter of the tool")
	case (tool == "Agent" || tool == "Skill") && !strings.Contains(specifier, "*"):
		key := map[string]string{"Agent": "arguments.subagent_type", "Skill": "arguments.skill"}[tool]
		p.when = call("all_of", call("tool", quote(tool)), call("field", quote(key), "equals = "+quote(specifier)))
	case slices.Contains([]string{"Write", "MultiEdit", "NotebookEdit", "Glob", "Grep"}, tool):
		p.leaveOut("Claude Code never consults it; it has Edit(path) and Read(path) for this")
	default:
		p.lose("we have no condition for this specifier")
	}
}

// presentName returns the name of a tool that Claude Code also knows by an old one.
func presentName(tool string) string {
	switch tool {
	case "Task":
		return "Agent"
	case "KillShell", "KillBash":
		return "TaskStop"
	}
	return tool
}

// namesParameter reports whether a specifier has the form NAME:VALUE, for one of names.
func namesParameter(specifier string, names ...string) bool {
	name, _, found := strings.Cut(specifier, ":")
	return found && slices.Contains(names, name)
}

// claudeTool returns a glob for a tool, by our name.
func claudeTool(tool string) string {
	switch rest, mcp := strings.CutPrefix(tool, "mcp__"); {
	case tool == "Read":
		return readTool
	case tool == "Edit":
		return writeTool
	case mcp && !strings.Contains(rest, "__") && !strings.HasSuffix(rest, "*"):
		tool += "__*"
	}
	return escape(tool, `\?[{`)
}

func namesServer(tool string) bool {
	literal, _, _ := strings.Cut(tool, "*")
	return strings.HasPrefix(literal, "mcp__") && strings.Count(literal, "__") >= 2
}

func (p *permission) wholeTool(f File, tool string) {
	p.when = call("tool", quote(p.tools[0]))
	if p.decision == abi.Allow && f.Project != "" && (tool == "Read" || tool == "Edit") {
		p.claudePath(f, tool, "./**", nil)
		p.inexact = "narrowed to the project's own files"
	}
}

func (p *permission) claudeDomain(domain string) {
	if p.decision == abi.Allow && domain != "*" && strings.Contains(strings.TrimPrefix(domain, "*."), "*") {
		p.leaveOut("our * would also match across dots")
		return
	}
	p.when = call("host", quote(escape(strings.ToLower(strings.TrimSuffix(domain, ".")), `\?[{`)))
}

func (p *permission) claudeCommand(pattern string) {
	if namesParameter(pattern, "run_in_background", "timeout", "description", "dangerouslyDisableSandbox") && pattern != "timeout:*" {
		p.leaveOut("it is about a parameter of the tool, and not about the command")
		return
	}
	if head, ok := strings.CutSuffix(pattern, ":*"); ok {
		pattern = head + " *"
	}
	head, open := strings.CutSuffix(pattern, " *")
	words := wordsOf(head)
	switch {
	case words != nil && !strings.Contains(head, "*") && open:
		p.when = startsWith(words)
	case words != nil && !strings.Contains(head, "*"):
		p.when = call("argv", quoteAll(words)...)
	case p.decision != abi.Allow:
		p.when, p.inexact = likeWildcards(pattern), "widened: it may match more commands"
	default:
		p.narrowCommand(pattern)
	}
}

// narrowCommand allows "git log*" as far as it means "git log *".
func (p *permission) narrowCommand(pattern string) {
	head, open := strings.CutSuffix(pattern, "*")
	words := wordsOf(head)
	if !open || words == nil || strings.Contains(head, "*") || strings.HasSuffix(head, `\`) {
		p.leaveOut("it is not one plain command, with a * only at its end")
		return
	}
	p.when, p.inexact = startsWith(words), "narrowed: its last word must be whole"
}

func (p *permission) claudePath(f File, tool, pattern string, later []string) {
	if strings.HasPrefix(pattern, "!") {
		if p.decision == abi.Allow {
			p.leaveOut("it takes files out of an allow, which we cannot tell apart")
			p.lost = true
		}
		return // the restrictions before it have it in except_
	}
	globs, err := claudeGlobs(f, pattern, p.decision)
	if err != nil {
		p.lose(err.Error())
		return
	}
	args := quoteAll(globs)
	if except := exceptions(f, tool, later); len(except) > 0 && p.decision.Restricts() && !anchored(pattern) {
		args = append(args, "except_ = "+list(except...))
	}
	switch {
	case tool == "Edit":
		p.when = call("writes", args...)
	case p.decision == abi.Forbidden: // what may not be read may not be written either
		p.when = anyOf(call("reads", args...), call("writes", args...))
	default:
		p.when = call("reads", args...)
	}
}

func anchored(pattern string) bool {
	return strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "~")
}

// exceptions returns the globs of the entries like Read(!name).
func exceptions(f File, tool string, entries []string) (globs []string) {
	for _, entry := range entries {
		name, specifier, _ := splitEntry(strings.TrimSpace(entry))
		if pattern, negated := strings.CutPrefix(specifier, "!"); negated && name == tool && !anchored(pattern) {
			if more, err := claudeGlobs(File{Path: f.Path}, pattern, abi.Allow); err == nil {
				globs = append(globs, more[0])
			}
		}
	}
	return globs
}

// claudeGlobs translates a pattern in the style of .gitignore.
func claudeGlobs(f File, pattern string, d abi.Decision) ([]string, error) {
	if _, err := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), ""); err != nil || strings.Contains(pattern, "[:") ||
		slices.Contains(strings.Split(pattern, "/"), "..") || strings.HasPrefix(pattern, "~") && !strings.HasPrefix(pattern+"/", "~/") {
		return nil, fmt.Errorf("we have no glob for %q", pattern)
	}
	glob := strings.ReplaceAll(escape(pattern, "{"), `\\{`, `\{`)
	here := "."
	if f.Project != "" && d == abi.Allow {
		here = escapeGlob(f.Project)
	}
	relative, dotted := strings.CutPrefix(glob, "./")
	oneName := !strings.Contains(strings.TrimSuffix(strings.TrimSuffix(relative, "/**"), "/"), "/")
	switch {
	case strings.HasPrefix(glob, "//"):
		glob = glob[1:]
	case strings.HasPrefix(glob, "/"):
		glob = claudeRoot(f, here) + glob
	case anchored(glob):
	case d.Restricts() && oneName && relative != "**":
		glob = "**/" + relative
	case d == abi.Allow && !dotted && !strings.Contains(relative, "/"):
		glob = here + "/**/" + relative
	default:
		glob = here + "/" + relative
	}
	if d == abi.Allow || strings.HasSuffix(glob, "/") || strings.Contains(path.Base(glob), "*") {
		return []string{glob}, nil
	}
	return []string{glob + "/**"}, nil // the file, or a directory and all in it
}

// claudeRoot returns what a single slash leads from: in a project's settings the
// project, and else the directory of the settings.
func claudeRoot(f File, project string) string {
	dir := filepath.Dir(f.Path)
	home, _ := os.UserHomeDir()
	switch {
	case f.Project != "" && project == ".":
		return escapeGlob(f.Project)
	case f.Project != "", filepath.Base(dir) == ".claude" && filepath.Dir(dir) != home:
		return project
	}
	return escapeGlob(filepath.ToSlash(dir))
}
