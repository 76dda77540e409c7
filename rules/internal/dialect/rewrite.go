package dialect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A rewriter gives the tree of a masked file the meaning that Codex gives the
// source. It deletes each mask that it finds where one may stand.
type rewriter struct {
	*masked
	predeclared starlark.StringDict
	path        []syntax.Node              // from the root to the node at hand
	results     map[*syntax.DefStmt]string // the check of each annotated result
	prints      []*syntax.Ident
	names       []*syntax.Ident // that have been visited,
	branches    bool            // and whether some may not be evaluated
	err         error
}

// tree parses and rewrites the file.
func (r *rewriter) tree() (*syntax.File, error) {
	tree := &syntax.File{Path: r.file, Options: &options}
	r.path, r.results = []syntax.Node{tree}, map[*syntax.DefStmt]string{}
	for i := range r.cuts {
		stmts, err := r.parse(i)
		if err != nil {
			return nil, err
		}
		r.portion(tree, stmts)
	}
	return tree, cmp.Or(r.err,
		leftOver(r.masked, r.templates, "unexpected string", "a comma may be missing"),
		leftOver(r.masked, r.types, "unsupported type annotation", "annotate only named parameters, results and assignments"),
		leftOver(r.masked, r.loads, "load is not at the top level of the file", ""))
}

// statement rewrites a statement of the top level.
func (r *rewriter) statement(stmt syntax.Stmt) syntax.Stmt {
	if e, ok := stmt.(*syntax.ExprStmt); ok {
		stmt = r.bareLoad(e)
	}
	syntax.Walk(stmt, r.visit)
	return stmt
}

// leftOver reports the first of masks, if there is any.
func leftOver[V any](m *masked, masks map[place]V, msg, hint string) error {
	if len(masks) == 0 {
		return nil
	}
	first := slices.MinFunc(slices.Collect(maps.Keys(masks)), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.col, b.col))
	})
	return m.errorAt(first, hint, msg)
}

// take removes the mask at pos from masks.
func take[V any](masks map[place]V, pos syntax.Position) (V, bool) {
	v, ok := masks[placeOf(pos)]
	delete(masks, placeOf(pos))
	return v, ok
}

// visit changes a node before its children are visited.
func (r *rewriter) visit(n syntax.Node) bool {
	switch {
	case n == nil:
		r.path = r.path[:len(r.path)-1]
		return true
	case r.err != nil:
		return false
	case len(r.path) > maxTreeDepth:
		r.tooDeep()
		return false
	}
	r.path = append(r.path, n)
	switch n := n.(type) {
	case syntax.Expr:
		r.expr(n)
	case *syntax.DefStmt:
		r.def(n)
	case *syntax.ReturnStmt:
		r.result(n)
	case *syntax.AssignStmt:
		r.assign(n)
	}
	return true
}

// tooDeep finds a position without Span, which would recurse.
func (r *rewriter) tooDeep() {
	var pos syntax.Position
	for _, n := range r.path {
		switch n := n.(type) {
		case *syntax.BinaryExpr:
			pos = n.OpPos
		case *syntax.DotExpr:
			pos = n.Dot
		case *syntax.CallExpr:
			pos = n.Lparen
		case *syntax.IfStmt:
			pos = n.If
		}
	}
	r.err = r.errorAt(placeOf(pos), "split it into several statements", fmt.Sprintf("code nests more than %d deep", maxTreeDepth))
}

func (r *rewriter) expr(e syntax.Expr) {
	switch e := e.(type) {
	case *syntax.Ident:
		if r.names = append(r.names, e); e.Name == "print" {
			r.prints = append(r.prints, e)
		}
	case *syntax.ParenExpr:
		if t, ok := take(r.templates, e.Lparen); ok {
			e.X = t.expr(e)
		}
	case *syntax.ListExpr:
		r.foldLists(e.List)
	case *syntax.CallExpr:
		if fn, ok := e.Fn.(*syntax.Ident); ok {
			e.Lparen = fn.NamePos // where errors and rules are said to be
		}
		r.foldLists(e.Args)
	case *syntax.IndexExpr:
		e.X = call(textName, e.Lbrack, e.X)
	case *syntax.SliceExpr:
		e.X = call(textName, e.Lbrack, e.X)
	case *syntax.DotExpr:
		if textMethod(e.Name.Name) != nil {
			e.X = call(textName, e.Dot, e.X)
		}
	case *syntax.BinaryExpr:
		if e.Op == syntax.PERCENT {
			e.X = call(textName, e.OpPos, e.X)
		}
		r.branches = r.branches || e.Op == syntax.AND || e.Op == syntax.OR
	case *syntax.CondExpr, *syntax.Comprehension:
		r.branches = true
	case *syntax.LambdaExpr: // the "or" makes it a branch
		e.Body = &syntax.BinaryExpr{X: call(enterName, e.Lambda), OpPos: e.Lambda, Op: syntax.OR, Y: e.Body}
	}
}

// minFolded is the length from which a list is worth a builtin of its own.
const minFolded = 16

// foldLists replaces each long list of strings among items with a call that makes
// it. To compile a string takes the library twenty times its size in memory.
func (r *rewriter) foldLists(items []syntax.Expr) {
	isOther := func(e syntax.Expr) bool {
		literal, ok := e.(*syntax.Literal)
		return !ok || literal.Token != syntax.STRING
	}
	for i, item := range items {
		list, ok := item.(*syntax.ListExpr)
		if !ok || len(list.List) < minFolded || slices.ContainsFunc(list.List, isOther) {
			continue
		}
		items[i] = call(r.declare("$list", listMaker(list.List)), list.Lbrack)
	}
}

// listMaker returns a builtin that makes a list of string literals. They are parts
// of one string, so that the collector has one thing to keep and not thousands.
func listMaker(literals []syntax.Expr) builtin {
	var all strings.Builder
	ends := make([]int32, len(literals))
	for i, e := range literals {
		all.WriteString(e.(*syntax.Literal).Value.(string))
		ends[i] = int32(all.Len())
	}
	return func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
		values, start := make([]starlark.Value, len(ends)), int32(0)
		for i, end := range ends {
			values[i], start = starlark.String(all.String()[start:end]), end
		}
		return starlark.NewList(values), nil
	}
}

// expr returns the string that was masked as e.
func (t *template) expr(e *syntax.ParenExpr) syntax.Expr {
	text := func(i int) syntax.Expr {
		return &syntax.Literal{Token: syntax.STRING, TokenPos: e.Lparen, Value: t.texts[i]}
	}
	tuple, ok := e.X.(*syntax.TupleExpr)
	if !ok {
		return text(0)
	}
	parts := []syntax.Expr{text(0)}
	for i, field := range tuple.List[1:] {
		convert := strName
		if t.quoted[i] {
			convert = reprName
		}
		parts = append(parts, call(convert, e.Lparen, field), text(i+1))
	}
	return call(concatName, e.Lparen, &syntax.ListExpr{Lbrack: e.Lparen, List: parts, Rbrack: e.Rparen})
}

func (r *rewriter) def(def *syntax.DefStmt) {
	start := []syntax.Stmt{&syntax.ExprStmt{X: call(enterName, def.Def)}}
	for _, param := range def.Params {
		if withDefault, ok := param.(*syntax.BinaryExpr); ok {
			param = withDefault.X
		}
		if id, ok := param.(*syntax.Ident); ok {
			if check := r.check(id.NamePos); check != "" {
				start = append(start, &syntax.ExprStmt{X: call(check, id.NamePos, ident(id.Name, id.NamePos))})
			}
		}
	}
	def.Body = append(start, def.Body...)
	if check := r.check(def.Def); check != "" {
		r.results[def] = check
		def.Body = append(def.Body, &syntax.ReturnStmt{Return: def.Def})
	}
}

func (r *rewriter) result(ret *syntax.ReturnStmt) {
	for _, n := range slices.Backward(r.path) {
		if def, ok := n.(*syntax.DefStmt); ok {
			if check := r.results[def]; check != "" {
				ret.Result = call(check, ret.Return, cmp.Or[syntax.Expr](ret.Result, ident("None", ret.Return)))
			}
			return
		}
	}
}

func (r *rewriter) assign(a *syntax.AssignStmt) {
	id, ok := a.LHS.(*syntax.Ident)
	if !ok {
		return
	}
	if check := r.check(id.NamePos); check != "" {
		a.RHS = call(check, id.NamePos, a.RHS)
	}
	if a.Op == syntax.PERCENT_EQ {
		a.Op, a.RHS = syntax.EQ, &syntax.BinaryExpr{X: ident(id.Name, id.NamePos), OpPos: a.OpPos, Op: syntax.PERCENT, Y: a.RHS}
	}
}

// check declares a builtin for the annotation at pos, if there is one, and
// returns its name.
func (r *rewriter) check(pos syntax.Position) string {
	a, ok := take(r.types, pos)
	if !ok {
		return ""
	}
	return r.declare("$check", a.check)
}

// declare makes fn a hidden builtin of the file, and returns the name to call it by.
func (r *rewriter) declare(kind string, fn builtin) string {
	name := "$" + strconv.Itoa(len(r.predeclared))
	r.predeclared[name] = starlark.NewBuiltin(kind, fn)
	return name
}

// bareLoad returns stmt, or the load that was masked as stmt.
func (r *rewriter) bareLoad(stmt *syntax.ExprStmt) syntax.Stmt {
	c, ok := stmt.X.(*syntax.CallExpr)
	if !ok || len(c.Args) != 1 {
		return stmt
	}
	fn, named := c.Fn.(*syntax.Ident)
	module, literal := c.Args[0].(*syntax.Literal)
	if !named || !literal {
		return stmt
	}
	if _, ok := take(r.loads, fn.NamePos); !ok {
		return stmt
	}
	return &syntax.LoadStmt{Load: fn.NamePos, Module: module, Rparen: c.Rparen}
}

func ident(name string, pos syntax.Position) *syntax.Ident {
	return &syntax.Ident{NamePos: pos, Name: name}
}

func call(name string, pos syntax.Position, args ...syntax.Expr) *syntax.CallExpr {
	return &syntax.CallExpr{Fn: ident(name, pos), Lparen: pos, Args: args, Rparen: pos}
}
