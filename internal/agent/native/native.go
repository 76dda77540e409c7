// Package native translates a client's own permissions into a rules file.
//
// Where a translation cannot be exact it errs on the strict side: an allow gets
// narrower or is left out, and a restriction gets wider. No translated allow
// lifts a sandbox that the original did not.
package native

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/rules"
)

// A File is a file of a client's that has permissions.
type File struct {
	Path string
	Text []byte

	// Project is the root of the project that the file is for, if it is for one.
	Project string

	// Managed says that it is an administrator's.
	Managed bool
}

// A Result is a translation.
type Result struct {
	Rules string

	// Inexact has a line for each permission that was changed or left out. Rules
	// has the same in comments.
	Inexact []string
}

// Import translates the files of a client.
func Import(c agent.Client, files []File) (*Result, error) {
	if c == agent.Codex {
		return importCodex(files)
	}
	read := readClaude
	if c == agent.Gemini {
		read = readGemini
	}
	var all []*permission
	for _, f := range files {
		list, err := read(f)
		if err != nil {
			return nil, err
		}
		for _, p := range list {
			p.file = f.Path
			p.confine(f.Project)
			p.check()
		}
		all = append(all, list...)
	}
	withhold(all)
	return write(c, all), nil
}

// A permission is one of the client's, and what becomes of it.
type permission struct {
	file, original string

	decision      abi.Decision
	justification string

	// tools has globs for the tools that it is about, by our names.
	tools []string

	// rank decides between permissions: a higher one wins, even if it is looser.
	rank int

	when    string     // the condition; empty if it is left out
	prefix  [][]string // what each command of when starts with, if that is known
	inexact string     // how the translation differs

	// lost marks a restriction that is left out though it may apply.
	lost bool
}

func (p *permission) leaveOut(why string) { p.when, p.inexact = "", "left out: "+why }

// lose leaves out what cannot be translated.
func (p *permission) lose(why string) {
	p.leaveOut(why)
	p.lost = p.decision.Restricts()
}

// confine keeps an allow of a project's within the project.
func (p *permission) confine(project string) {
	if project == "" || p.decision != abi.Allow || p.when == "" {
		return
	}
	root := escapeGlob(project)
	if p.tools[0] == abi.ShellTool {
		p.when = call("all_of", p.when, call("cwd", quote(root+"/**")))
	} else {
		p.when = call("all_of", p.when, call("not_", "command()"), call("field", `"cwd"`, "glob = "+list(root, root+"/*")))
	}
}

// check loses a condition that our language refuses, such as a glob with a range
// that runs backwards. One such would keep all the rules from loading.
func (p *permission) check() {
	if p.when == "" {
		return
	}
	if _, err := rules.Load(rules.Source{Name: "entry", Text: []byte(p.rule("id"))}); err != nil {
		problem, _, _ := strings.Cut(err.Error(), "\n")
		_, problem, _ = strings.Cut(problem, ": ") // its position is in no file
		p.lose(problem)
	}
}

// withhold leaves out each allow that a lost restriction would have narrowed.
func withhold(all []*permission) {
	seen := map[string]bool{}
	for _, lost := range all {
		if !lost.lost {
			continue
		}
		reach := fmt.Sprintf("%d %q %q", lost.rank, lost.tools, lost.prefix)
		if seen[reach] {
			continue
		}
		seen[reach] = true
		for _, p := range all {
			if p.decision == abi.Allow && p.when != "" && p.rank <= lost.rank && p.overlaps(lost) {
				p.leaveOut("it would allow what " + lost.original + " restricts")
			}
		}
	}
}

// overlaps reports whether one call may fall under both p and q.
func (p *permission) overlaps(q *permission) bool {
	tools := anyPair(p.tools, q.tools, func(a, b string) bool {
		a, _, wildA := strings.Cut(a, "*")
		b, _, wildB := strings.Cut(b, "*")
		return a == b || wildA && strings.HasPrefix(b, a) || wildB && strings.HasPrefix(a, b)
	})
	return tools && (p.prefix == nil || q.prefix == nil || anyPair(p.prefix, q.prefix, func(a, b []string) bool {
		n := min(len(a), len(b))
		return slices.Equal(a[:n], b[:n])
	}))
}

func anyPair[T any](as, bs []T, f func(a, b T) bool) bool {
	return slices.ContainsFunc(as, func(a T) bool { return slices.ContainsFunc(bs, func(b T) bool { return f(a, b) }) })
}

func write(c agent.Client, all []*permission) *Result {
	var r Result
	var b strings.Builder
	fmt.Fprintf(&b, "# Imported from %s.\n", c.Title())
	ranked := slices.SortedStableFunc(slices.Values(all), func(p, q *permission) int { return cmp.Compare(q.rank, p.rank) })
	for i, p := range all {
		if i == 0 || p.file != all[i-1].file {
			fmt.Fprintf(&b, "\n# From %s\n", term.Escape(p.file))
		}
		fmt.Fprintf(&b, "\n# %s\n", term.Escape(p.original))
		if p.inexact != "" {
			fmt.Fprintf(&b, "# Not exact: %s\n", term.Escape(p.inexact))
			r.Inexact = append(r.Inexact, p.original+": "+p.inexact)
		}
		if p.when != "" {
			p.write(&b, fmt.Sprintf("%s.%d", c, i+1), ranked)
		}
	}
	r.Rules = b.String()
	return &r
}

func (p *permission) rule(id string) string {
	args := []string{quote(id), p.when, quote(p.decision.String())}
	if p.justification != "" {
		args = append(args, "justification = "+quote(p.justification))
	}
	return call("rule", args...)
}

// write writes p as a rule, with an exemption for each looser one that outranks it.
// ranked has the highest first.
func (p *permission) write(b *strings.Builder, id string, ranked []*permission) {
	fmt.Fprintln(b, p.rule(id))
	var exceptions []string
	for _, q := range ranked {
		if q.rank <= p.rank || p.decision == abi.Allow {
			break
		}
		// A restriction that was made wider must not lift more than it did.
		if q.when != "" && q.decision < p.decision && q.overlaps(p) && (q.inexact == "" || q.decision == abi.Allow) {
			exceptions = append(exceptions, q.when)
		}
	}
	if len(exceptions) == 0 {
		return
	}
	if p.prefix == nil && slices.ContainsFunc(p.tools, coversShell) { // the script's commands are judged each on its own
		exceptions = append(exceptions, startsWith([]string{"bash", "-lc"}))
	}
	fmt.Fprintln(b, call("exempt", quote(id), anyOf(exceptions...)))
}

func coversShell(tool string) bool { return tool == abi.ShellTool || tool == "*" }

// onlyOurs reports whether a name that means nothing to c is that of a kind of
// action here.
func onlyOurs(c agent.Client, tool string) bool {
	switch abi.ActionKind(tool) {
	case abi.ApplyPatch, abi.NetworkAccess, abi.RequestPermissions:
		return true
	case abi.ReadFile:
		return c != agent.Gemini
	}
	return tool == abi.ShellTool && c != agent.Claude
}

// Our names for the tools that read and write files.
const (
	readTool  = string(abi.ReadFile)
	writeTool = string(abi.ApplyPatch)
)

func call(name string, args ...string) string { return name + "(" + strings.Join(args, ", ") + ")" }

func anyOf(conditions ...string) string {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return call("any_of", conditions...)
}

func quote(s string) string { return strconv.Quote(strings.ToValidUTF8(s, "\ufffd")) }

func quoteAll(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, s := range texts {
		quoted[i] = quote(s)
	}
	return quoted
}

func list(texts ...string) string { return "[" + strings.Join(quoteAll(texts), ", ") + "]" }

// escapeGlob returns the glob for just s.
func escapeGlob(s string) string { return escape(s, `\*?[{`) }

func escape(s, special string) string {
	var b strings.Builder
	for _, r := range s {
		if strings.ContainsRune(special, r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
