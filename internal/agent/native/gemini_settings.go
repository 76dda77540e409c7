package native

import (
	"math"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/jsonc"
)

// A geminiList is one of the lists in settings.json that came before policy files.
type geminiList struct {
	key      string
	decision abi.Decision
	rank     int // as the priority of a user's policy
}

// readGeminiSettings reads the lists. What is excluded is not offered to the
// model, so no policy outranks that.
func readGeminiSettings(f File) (all []*permission, _ error) {
	doc, err := jsonc.ParseObject(f.Path, f.Text)
	if err != nil {
		return nil, err
	}
	for _, l := range []geminiList{
		{"tools.allowed", abi.Allow, 300},
		{"tools.confirmationRequired", abi.Prompt, 350},
		{"tools.exclude", abi.Forbidden, math.MaxInt},
		{"mcp.excluded", abi.Forbidden, math.MaxInt},
	} {
		entries, err := stringsAt(f, doc, strings.Split(l.key, ".")...)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			all = append(all, l.permission(entry))
		}
	}
	if slices.ContainsFunc(all, func(p *permission) bool { return p.decision == abi.Allow && p.prefix != nil && p.when != "" }) {
		all = append(all, banOfTheRest("tools.allowed", abi.ShellTool, 290))
	}
	if doc.Get("tools", "core").IsArray() {
		all = append(all, banOfTheRest("tools.core", "*", 240))
	}
	return all, nil
}

func (l geminiList) permission(entry string) *permission {
	p := &permission{original: l.key + " " + entry, decision: l.decision, rank: l.rank}
	tool, prefix, ok := splitEntry(entry)
	r := geminiRule{"toolName": strings.Replace(tool, "ShellTool", geminiShell, 1)}
	switch {
	case l.key == "mcp.excluded":
		r = geminiRule{"mcpName": entry, "toolName": "*"}
	case prefix != "":
		r["commandPrefix"] = prefix
	}
	if p.fromGemini(r); p.decision == abi.Allow && (!ok || prefix == "" && tool != entry) {
		p.leaveOut("it is not of the form tool or tool(prefix)")
	}
	return p
}

// banOfTheRest stands for Gemini's denial of all that a list does not name.
func banOfTheRest(key, tool string, rank int) *permission {
	p := &permission{original: key, decision: abi.Forbidden, tools: []string{tool}, rank: rank}
	p.lose("its ban on all that it does not name")
	return p
}
