package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// A reader makes actions of the input of a client's own tool. A field that it
// cannot read is a fault: to pass over it would be to judge another call.
type reader struct {
	*Call
	fault   error // the first
	spelled int   // bytes, by its globs
}

// builtin returns what a client's own tool does, or nothing for one that is
// known only by its name and its input.
func (c *Call) builtin() ([]abi.Action, error) {
	r := reader{Call: c}
	if actions := r.actions(); r.fault == nil {
		return actions, nil
	}
	return nil, fmt.Errorf("%s: %w", c.Tool, r.fault)
}

// actions goes by the tool's name alone. The clients' names do not clash.
func (r *reader) actions() []abi.Action {
	switch r.Tool {
	case "Bash", "run_shell_command":
		return r.command("bash", "-lc")
	case "PowerShell":
		return r.command("powershell", "-Command")
	case "Monitor":
		return r.monitor()
	case "apply_patch":
		return r.one(abi.Action{Kind: abi.ApplyPatch, Patch: r.required("command")})
	case "Write", "Edit", "MultiEdit", "write_file":
		return r.files(abi.ApplyPatch, r.required("file_path"))
	case "replace":
		name := r.required("file_path")
		return r.files(abi.ApplyPatch, append(r.guesses(name), name)...)
	case "NotebookEdit":
		return r.files(abi.ApplyPatch, r.required("notebook_path"))
	case "Read", "read_file":
		return r.files(abi.ReadFile, r.required("file_path"))
	case "view_image":
		return r.files(abi.ReadFile, r.required("path"))
	case "Artifact":
		return r.sends("file_path", "file_paths")
	case "Projects":
		return r.sends("local_path")
	case "SendUserFile":
		return r.sends("files")
	case "Workflow":
		return r.sends("scriptPath")
	case "Grep":
		return r.search(r.optional("path"), strings.Fields(r.optional("glob"))...)
	case "grep_search", "search_file_content":
		return r.search(r.optional("dir_path"), r.optional("include_pattern"), r.optional("include"))
	case "read_many_files":
		return r.search(".", append(r.strings("include"), r.strings("paths")...)...)
	case "Glob":
		return r.list(r.optional("path"), r.optional("pattern"))
	case "glob", "list_directory":
		return r.list(r.optional("dir_path"), r.optional("pattern"))
	case "WebFetch":
		return r.fetch(r.required("url"))
	case "web_fetch":
		return r.fetch(withRawGitHub(urlsIn(r.optional("url") + " " + r.optional("prompt")))...)
	}
	return nil
}

// asTool returns the call as a tool with arguments.
func (c *Call) asTool(server, tool string) abi.Action {
	if rest, ok := strings.CutPrefix(c.Tool, "mcp__"); ok && server == "" {
		server, tool, _ = strings.Cut(rest, "__")
	}
	if server == "" || tool == "" {
		server, tool = "", c.Tool
	}
	arguments := c.input.Raw
	if !c.input.IsObject() {
		arguments = `{"input":` + arguments + "}"
	}
	return c.one(abi.Action{Kind: abi.MCPToolCall, Server: server, Tool: tool, Arguments: []byte(arguments)})[0]
}

func (c *Call) one(a abi.Action) []abi.Action {
	a.ID, a.Cwd = c.ID, cmp.Or(a.Cwd, c.Cwd)
	return []abi.Action{a}
}

func (r *reader) fail(err error) { r.fault = cmp.Or(r.fault, err) }

func (r *reader) want(ok bool, what, key string) {
	if !ok {
		r.fail(fmt.Errorf("want %s %q in its input", what, key))
	}
}

func (r *reader) field(key string) gjson.Result {
	if !r.input.IsObject() {
		r.fail(errors.New(`want an object in "tool_input"`))
	}
	return r.input.Get(key)
}

func (r *reader) optional(key string) string {
	value := r.field(key)
	r.want(value.Type == gjson.String || value.Type == gjson.Null, "a string", key)
	return value.Str
}

func (r *reader) required(key string) string {
	text := r.optional(key)
	r.want(text != "", "a non-empty string", key)
	return text
}

func (r *reader) strings(key string) (texts []string) {
	for _, item := range r.field(key).Array() {
		r.want(item.Type == gjson.String, "a list of strings", key)
		texts = append(texts, item.Str)
	}
	return texts
}

func (r *reader) command(shell ...string) []abi.Action {
	script := r.field("command")
	r.want(script.Type == gjson.String, "a string", "command")
	a := abi.Action{
		Kind: abi.ExecCommand, Command: append(shell, script.Str),
		SandboxPermissions: abi.UseDefault, Justification: r.field("description").Str,
	}
	if dir := r.optional("dir_path"); dir != "" && r.Client == Gemini {
		a.Cwd = workspace.Resolve(within(r.Cwd, expandHome(dir)))
	}
	// A PermissionRequest does not say whether its approval would lift the sandbox.
	unsandboxed := r.field("dangerouslyDisableSandbox").Type
	if r.Event == PermissionRequest || unsandboxed != gjson.Null && unsandboxed != gjson.False {
		a.SandboxPermissions = abi.RequireEscalated
	}
	return r.one(a)
}

// monitor watches a WebSocket or a command.
func (r *reader) monitor() (actions []abi.Action) {
	if r.field("ws").Type != gjson.Null {
		actions = r.fetch(r.required("ws.url"))
	}
	if actions == nil || r.field("command").Type != gjson.Null {
		actions = append(actions, r.command("bash", "-lc")...)
	}
	return actions
}

func (r *reader) files(kind abi.ActionKind, names ...string) []abi.Action {
	return r.one(abi.Action{Kind: kind, Files: r.spellings(names)})
}

// sends reads the files that some fields name, if any do. That is only a part of
// what such a tool does.
func (r *reader) sends(keys ...string) []abi.Action {
	var names []string
	for _, key := range keys {
		names = append(names, r.strings(key)...)
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return name == "" }); len(names) == 0 {
		return nil
	}
	r.partial = true
	return r.files(abi.ReadFile, names...)
}
