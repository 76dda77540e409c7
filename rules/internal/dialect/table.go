package dialect

import (
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// tabular are the functions whose calls most files consist of.
var tabular = [...]string{"prefix_rule", "network_rule", "host_executable"}

// A table is top-level statements, one after another, that each call the same
// tabular function with nothing but plain strings and lists of them. There is
// nothing in it to evaluate, and the library would take several times as long to
// parse and compile it as the calls themselves take. So it is masked as one call,
// and its rows are read as that runs.
type table struct {
	name string
	text string // from the first name to the end of the last line
	pos  syntax.Position
}

// OnlyTables reports whether a file holds nothing but tables and comments. To run
// such a file takes time and memory in step with its length.
func OnlyTables(text []byte) bool {
	r := rowReader{src: plainLines(text)}
	for r.space(); r.off < len(r.src); r.space() {
		name, _, _ := strings.Cut(r.src[r.off:], "(")
		if !slices.Contains(tabular[:], name) || !r.row(name) {
			return false
		}
	}
	return true
}

// table masks the table that starts with name at start, if one does.
func (m *masker) table(start int, name string) bool {
	if !m.findsTables || !slices.Contains(tabular[:], name) ||
		start > 0 && m.src[start-1] != '\n' || strings.HasSuffix(m.src[:start], "\\\n") {
		return false
	}
	r, end := rowReader{src: m.src, off: start}, start
	for r.row(name) {
		end = r.off
		if r.space(); r.src[r.off-1] != '\n' {
			break
		}
	}
	if end == start {
		return false
	}
	text := m.src[start:end]
	m.tables = append(m.tables, table{name, text, syntax.MakePosition(&m.file, m.place(start).line, 1)})
	m.keep(start + len(name))
	m.text = append(m.text, "()"...)
	for range strings.Count(text, "\n") {
		m.text = append(m.text, '\n')
	}
	m.off, m.copied = end, end
	return true
}

// A tableRunner has the tables of a file that are still to run. They are at the
// top level, so each runs once, and in order.
type tableRunner struct {
	tables []table
	row    syntax.Position // of the call in progress, if it is a row
}

const runnerKey = "tables" // of a thread's local

// Row returns the position of the builtin's call that thread is in, if that is a
// row of a table. The thread's frames know only where the table starts.
func Row(thread *starlark.Thread) (syntax.Position, bool) {
	pos := thread.Local(runnerKey).(*tableRunner).row
	return pos, pos.IsValid()
}

// runTable calls its argument with each row of the next table.
func runTable(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	runner := thread.Local(runnerKey).(*tableRunner)
	t := runner.tables[0]
	runner.tables, runner.row = runner.tables[1:], t.pos
	r := rowReader{src: t.text, keeps: true}
	for start := 0; r.row(t.name); start = r.off {
		if _, err := starlark.Call(thread, args[0], r.values, r.named); err != nil {
			if e, ok := errors.AsType[*starlark.EvalError](err); ok {
				e.CallStack[0].Pos = runner.row
			}
			return nil, err
		}
		r.space()
		runner.row.Line += int32(strings.Count(t.text[start:r.off], "\n"))
	}
	runner.row = syntax.Position{}
	return starlark.None, nil
}
