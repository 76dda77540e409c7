package dialect

import (
	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// The library needs thirty times a file's size in memory to compile it whole. So
// a large file is parsed a portion at a time, and each long run of plain calls
// becomes a program of its own at once. What stays in the file's tree is a call of
// that program, with the names that it uses.

// Variables only so that tests can divide small files.
var (
	portionBytes = 64 << 10
	minDetached  = 8 // statements
)

// detachedName is the builtin that runs such a program. With the program's own top
// level it makes detachedFrames on the call stack, of which the source knows nothing.
const (
	detachedName   = "$detached"
	detachedFrames = 2
)

var options = syntax.FileOptions{TopLevelControl: true, GlobalReassign: true, Recursion: true}

// A cut is the start of a line at which a statement of the top level begins.
type cut struct {
	off  int // in the masked text
	line int32
}

// endLine is called past each newline that ends a statement, and may cut there.
func (m *masker) endLine() {
	last := m.cuts[len(m.cuts)-1]
	if off := len(m.text) + m.off - m.copied; off-last.off >= portionBytes &&
		m.nested == 0 && m.off < len(m.src) && isWordByte(m.src[m.off]) && !m.peek("else") && !m.peek("elif") {
		m.cuts = append(m.cuts, cut{off, m.place(m.off).line})
	}
}

// parse returns the statements of one portion.
func (m *masked) parse(portion int) ([]syntax.Stmt, error) {
	start, end := m.cuts[portion], len(m.text)
	if portion+1 < len(m.cuts) {
		end = m.cuts[portion+1].off
	}
	text := syntax.FilePortion{Content: m.text[start.off:end], FirstLine: start.line, FirstCol: 1}
	tree, err := options.Parse(m.file, text, 0)
	if err == nil {
		return tree.Stmts, nil
	}
	text.Content = m.text[start.off:] // so that the error does not take the cut for the end
	if _, whole := options.Parse(m.file, text, 0); whole != nil {
		err = whole
	}
	return nil, m.relocate(err)
}

// portion rewrites the statements of a portion, and appends what is left of them to tree.
func (r *rewriter) portion(tree *syntax.File, stmts []syntax.Stmt) {
	var run []syntax.Stmt
	var names []*syntax.Ident
	for _, stmt := range stmts {
		r.names, r.branches = names, false
		stmt = r.statement(stmt)
		if _, ok := stmt.(*syntax.ExprStmt); ok && !r.branches {
			run, names = append(run, stmt), r.names
			continue
		}
		tree.Stmts = append(append(tree.Stmts, r.detach(run, names)...), stmt)
		run, names = run[:0], names[:0]
	}
	tree.Stmts = append(tree.Stmts, r.detach(run, names)...)
}

// detach returns what stands for run, whose statements bind no name and always
// evaluate those that they use. Names has all of their identifiers.
func (r *rewriter) detach(run []syntax.Stmt, names []*syntax.Ident) []syntax.Stmt {
	if len(r.cuts) == 1 || len(run) < minDetached || r.err != nil {
		return run
	}
	p, err := starlark.FileProgram(&syntax.File{Path: r.file, Stmts: run, Options: &options}, func(string) bool { return true })
	if err != nil {
		return run // to fail again, in its turn
	}
	d, pos := &detached{Program: p}, syntax.Start(run[0])
	values := &syntax.ListExpr{Lbrack: pos, Rbrack: pos}
	seen := map[*resolve.Binding]bool{}
	for _, id := range names {
		if b, ok := id.Binding.(*resolve.Binding); ok && !seen[b] {
			seen[b], d.names, values.List = true, append(d.names, id.Name), append(values.List, id)
		}
	}
	return []syntax.Stmt{&syntax.ExprStmt{X: call(r.declare(detachedName, d.run), pos, values)}}
}

// A detached is a run of statements that was compiled apart from its file.
type detached struct {
	*starlark.Program
	names []string
}

// run is a builtin that takes a list with the value of each name. It runs only once.
func (d *detached) run(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	values := make(starlark.StringDict, len(d.names))
	for i, name := range d.names {
		values[name] = args[0].(*starlark.List).Index(i)
	}
	_, err := d.Init(thread, values)
	d.Program = nil
	return starlark.None, err
}

// sourceFrames returns a call stack as it would be had nothing been detached.
func sourceFrames(stack starlark.CallStack) starlark.CallStack {
	if len(stack) > detachedFrames && stack[1].Name == detachedName {
		return stack[detachedFrames:]
	}
	return stack
}
