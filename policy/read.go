package policy

import (
	"cmp"
	"path"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/shell"
)

// read splits an action into parts. An action that is no command is described
// like a script too: one that does nothing but touch its files or its host.
func (j *judge) read(a *abi.Action, w abi.World) (script *shell.Script, err error) {
	if err := a.Validate(); err != nil {
		return nil, err
	}
	dir := shell.Rooted(a.Cwd)
	if !path.IsAbs(dir) && w.Workspace != "" {
		dir = path.Join(w.Workspace, dir)
	}
	switch a.Kind {
	case abi.ExecCommand:
		script, err = j.reader.Read(a.Command, dir, w)
	case abi.Execve:
		script, err = j.reader.Read(slices.Concat([]string{a.Program}, a.Argv[min(1, len(a.Argv)):]), dir, w)
	case abi.NetworkAccess:
		script = onePart(a.Host, abi.Reading{Hosts: []abi.Word{{Text: abi.CleanHost(a.Host)}}})
	case abi.RequestPermissions:
		script = onePart(a.ToolName(), abi.Reading{})
	default:
		script = new(shell.Script)
	}
	if err == nil {
		err = j.addFiles(script, a, dir, w)
	}
	if err == nil && len(script.Parts) == 0 {
		script = onePart(cmp.Or(a.Tool, a.ToolName()), abi.Reading{})
	}
	return script, err
}

func onePart(text string, r abi.Reading) *shell.Script {
	return &shell.Script{Parts: []shell.Part{{Parent: -1, Text: text, Readings: [2]int{0, 1}}}, Readings: []abi.Reading{r}}
}
