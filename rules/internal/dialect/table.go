package dialect

import (
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A table is rows, one after another. A row is a top-level call of a builtin whose
// arguments are only plain strings, lists, and more such calls. Large files consist
// of these, and the library would take several times the time and memory to compile
// them that the calls themselves take. So a table is masked as one name, and its
// rows are read as that runs.
type table struct {
	text string // from the first name to the end of the last line
	at   place
}

// OnlyCalls reports whether a file has nothing but comments, and calls of the named
// functions on plain data.
func OnlyCalls(text []byte, names ...string) bool {
	r := rowReader{src: plainLines(text), knows: func(name string) bool { return slices.Contains(names, name) }}
	for r.space(); r.off < len(r.src); r.space() {
		if !r.row() {
			return false
		}
	}
	return true
}

// table masks the table at start, if there is one.
func (m *masker) table(start int) bool {
	if start > 0 && m.src[start-1] != '\n' || strings.HasSuffix(m.src[:start], "\\\n") {
		return false
	}
	r, end := rowReader{src: m.src, off: start, knows: m.knows}, start
	for r.row() {
		end = r.off
		if r.space(); r.src[r.off-1] != '\n' {
			break
		}
	}
	if end == start {
		return false
	}
	t := table{m.src[start:end], m.place(start)}
	m.tables = append(m.tables, t)
	m.put(start, 'T')
	for range strings.Count(t.text, "\n") {
		m.text = append(m.text, '\n')
	}
	m.off, m.copied = end, end
	return true
}

// knows reports whether a row may call name, and notes that one may have.
func (m *masker) knows(name string) bool {
	known := m.builtins.Has(name)
	if known && !slices.Contains(m.called, name) {
		m.called = append(m.called, name)
	}
	return known
}

// A tableRunner runs the tables of a file. They are at the top level, so each runs
// once, and in order.
type tableRunner struct {
	*program
	thread *starlark.Thread
	next   int

	row     cursor // at the start of the row that is running
	calling int    // the offset of the call in progress, or -1
}

const runnerKey = "tables" // of a thread's local

// Row returns the position of the builtin's call that thread is in, if that is in
// a table. The thread's frames know only where the table starts.
func Row(thread *starlark.Thread) (syntax.Position, bool) {
	t := thread.Local(runnerKey).(*tableRunner)
	if t.calling < 0 {
		return syntax.Position{}, false
	}
	c := t.row
	at := c.place(t.calling)
	return syntax.MakePosition(&t.file, at.line, at.col), true
}

// runTable is the builtin that runs the next table.
func runTable(thread *starlark.Thread, _ *starlark.Builtin, _ starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	t := thread.Local(runnerKey).(*tableRunner)
	table := t.tables[t.next]
	t.next, t.row = t.next+1, newCursor(table.text, table.at)
	r := rowReader{src: table.text, knows: func(string) bool { return true }, call: t.call}
	for r.row() {
		r.space()
		t.row.place(r.off)
	}
	t.calling = -1
	return starlark.None, r.err
}

func (t *tableRunner) call(off int, name string, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	t.calling = off
	v, err := starlark.Call(t.thread, t.predeclared[name], args, named)
	if e, ok := errors.AsType[*starlark.EvalError](err); ok {
		e.CallStack[0].Pos, _ = Row(t.thread)
	}
	return v, err
}
