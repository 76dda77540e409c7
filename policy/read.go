package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/patch"
	"github.com/wasmapprove/wasmapprove/internal/shell"
)

// read splits an action into parts. An action that is no command is described
// like a script too: one that does nothing but touch its files or its host.
func read(a *abi.Action, w abi.World) (*shell.Script, error) {
	if err := a.Validate(); err != nil {
		return nil, err
	}
	dir := a.Cwd
	if !path.IsAbs(dir) && w.Workspace != "" {
		dir = path.Join(w.Workspace, dir)
	}
	switch a.Kind {
	case abi.ExecCommand:
		return shell.Read(a.Command, dir, w)
	case abi.Execve:
		return shell.Read(slices.Concat([]string{a.Program}, a.Argv[min(1, len(a.Argv)):]), dir, w)
	}

	p := parts{dir: dir, world: w}
	switch a.Kind {
	case abi.ApplyPatch:
		p.write(a.Files)
		for change := range patch.Changes(a.Patch) {
			if change.Delete {
				p.add(change.Path, abi.Reading{Deletes: p.locate(change.Path)})
			} else {
				p.write([]string{change.Path})
			}
		}
	case abi.ReadFile:
		p.read(a.Files)
	case abi.NetworkAccess:
		p.add(a.Host, abi.Reading{Hosts: []abi.Word{{Text: abi.CleanHost(a.Host)}}})
	case abi.RequestPermissions:
		p.add(a.ToolName(), abi.Reading{})
		if files := a.Permissions.FileSystem; files != nil {
			p.read(files.Read)
			p.write(files.Write)
		}
	}
	if len(p.Parts) == 0 {
		p.add(cmp.Or(a.Tool, a.ToolName()), abi.Reading{})
	}
	return &p.Script, nil
}

// parts collects the parts of an action that is no command.
type parts struct {
	shell.Script
	dir   string
	world abi.World
}

func (p *parts) add(text string, r abi.Reading) {
	n := len(p.Readings)
	p.Parts = append(p.Parts, shell.Part{Parent: -1, Text: text, Readings: [2]int{n, n + 1}})
	p.Readings = append(p.Readings, r)
}

// locate returns all that a name may stand for. Some tools expand a leading ~, and
// others take it for a directory of that name.
func (p *parts) locate(file string) []abi.Word {
	files := shell.Locate(file, p.dir, p.world)
	if first, rest, _ := strings.Cut(file, "/"); first == "~" && p.world.Home != "" {
		files = append(files, shell.Locate(p.world.Home+"/"+rest, p.dir, p.world)...)
	}
	return files
}

func (p *parts) read(files []string) {
	for _, file := range files {
		p.add(file, abi.Reading{Reads: p.locate(file)})
	}
}

func (p *parts) write(files []string) {
	for _, file := range files {
		p.add(file, abi.Reading{Writes: p.locate(file)})
	}
}
