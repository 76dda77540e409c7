package agent

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

// builtin returns what a client's own tool does, or nothing for one that is
// known only by its name and its input. The clients' names do not clash.
func (c *Call) builtin() ([]abi.Action, error) {
	switch c.Tool {
	case "Bash", "run_shell_command":
		return c.command("bash", "-lc")
	case "PowerShell":
		return c.command("powershell", "-Command")
	case "Monitor":
		if c.input.Get("ws").Exists() && !c.input.Get("command").Exists() {
			return c.fetch(c.input.Get("ws.url").Str)
		}
		return c.command("bash", "-lc")
	case "apply_patch":
		patch, err := c.required("command")
		return c.one(abi.Action{Kind: abi.ApplyPatch, Patch: patch}), err
	case "Write", "Edit", "MultiEdit", "write_file", "replace":
		return c.file(abi.ApplyPatch, "file_path")
	case "NotebookEdit":
		return c.file(abi.ApplyPatch, "notebook_path")
	case "Read", "read_file":
		return c.file(abi.ReadFile, "file_path")
	case "view_image":
		return c.file(abi.ReadFile, "path")
	case "Grep":
		return c.search(c.optional("path"), strings.Fields(c.optional("glob"))...)
	case "grep_search", "search_file_content":
		return c.search(c.optional("dir_path"), c.optional("include_pattern"), c.optional("include"))
	case "Glob", "glob", "list_directory":
		return c.list(c.optional("path")+c.optional("dir_path"), c.optional("pattern"))
	case "read_many_files":
		return c.readMany()
	case "WebFetch":
		url, err := c.required("url")
		if err != nil {
			return nil, err
		}
		return c.fetch(url)
	case "web_fetch":
		return c.fetch(urlsIn(c.optional("url") + " " + c.optional("prompt"))...)
	}
	return nil, nil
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

func (c *Call) optional(key string) string { return c.input.Get(key).Str }

func (c *Call) required(key string) (string, error) {
	value := c.input.Get(key)
	if value.Type != gjson.String {
		return "", fmt.Errorf("want a string %q in its input", key)
	}
	return value.Str, nil
}

func (c *Call) command(shell ...string) ([]abi.Action, error) {
	script, err := c.required("command")
	a := abi.Action{
		Kind: abi.ExecCommand, Command: append(shell, script),
		SandboxPermissions: abi.UseDefault, Justification: c.optional("description"),
	}
	if dir := c.optional("dir_path"); dir != "" && c.Client == Gemini {
		a.Cwd = within(c.Cwd, dir)
	}
	// A PermissionRequest does not say whether its approval would lift the sandbox.
	if c.Event == PermissionRequest || c.input.Get("dangerouslyDisableSandbox").Bool() {
		a.SandboxPermissions = abi.RequireEscalated
	}
	return c.one(a), err
}

func (c *Call) file(kind abi.ActionKind, key string) ([]abi.Action, error) {
	name, err := c.required(key)
	if err == nil && name == "" {
		err = fmt.Errorf("%q is empty", key)
	}
	return c.files(kind, name), err
}

func (c *Call) files(kind abi.ActionKind, names ...string) []abi.Action {
	return c.one(abi.Action{Kind: kind, Files: c.spellings(names)})
}

// search reads dir, and those files in it that the globs spell out.
func (c *Call) search(dir string, globs ...string) ([]abi.Action, error) {
	names := []string{cmp.Or(dir, ".")}
	for _, glob := range globs {
		examples, err := examplesOf(glob)
		if err != nil {
			return nil, err
		}
		for _, name := range examples {
			names = append(names, within(names[0], name))
		}
	}
	return c.files(abi.ReadFile, names...), nil
}

// list reads dir, and the directory that a glob starts from.
func (c *Call) list(dir, glob string) ([]abi.Action, error) {
	dir = cmp.Or(dir, ".")
	if i := strings.IndexAny(glob, "*?[{"); i >= 0 {
		glob = glob[:i]
	}
	start, _ := path.Split(glob)
	return c.files(abi.ReadFile, dir, within(dir, start)), nil
}

func (c *Call) readMany() ([]abi.Action, error) {
	var globs []string
	for _, key := range []string{"include", "paths"} {
		for _, glob := range c.input.Get(key).Array() {
			globs = append(globs, glob.Str)
		}
	}
	return c.search(".", globs...)
}
