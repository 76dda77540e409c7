package shell

import (
	"cmp"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A loop over known words is read once for each, within these bounds.
const (
	maxLoopWords = 64
	maxCopies    = 256
)

// list reads statements that run one after the other.
func (r *reader) list(stmts []*syntax.Stmt, s *state, in *input) outcome {
	result := either(s)
	r.expect(len(stmts))
	for i, stmt := range stmts {
		if i > 0 {
			s = result.any()
		}
		result = r.statement(stmt, s, in)
		if _, simple := stmt.Cmd.(*syntax.CallExpr); simple && s.errexit && !r.tested && !stmt.Negated {
			result.failed = result.ok
		}
	}
	return result
}

// condition reads a list whose failure the script looks at.
func (r *reader) condition(stmts []*syntax.Stmt, s *state, in *input) outcome {
	outer := r.tested
	r.tested = true
	result := r.list(stmts, s, in)
	r.tested = outer
	return result
}

func (r *reader) statement(stmt *syntax.Stmt, s *state, in *input) outcome {
	if !r.spend(stepCost) {
		return either(s)
	}
	trail, tested, guesses := r.trail, r.tested, r.guesses
	r.tested = tested || stmt.Negated
	result := r.redirected(stmt, s, cmp.Or(in, r.stdin))
	r.tested = tested
	if r.guesses != guesses {
		r.parts[r.owner].Unknown = true
	}
	if len(stmt.Redirs) > 0 {
		result.failed = result.failed.or(s) // a redirect that fails keeps the command from running
	}
	switch {
	case stmt.Background:
		r.trail = trail
		return either(s)
	case stmt.Negated:
		return outcome{result.failed, result.ok}
	}
	return result
}

// redirected reads the command of a statement, with its redirects.
func (r *reader) redirected(stmt *syntax.Stmt, s *state, in *input) outcome {
	c := call{parent: r.owner, at: r.at, state: s, in: in, inShell: true}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return r.simple(stmt, cmd, &c)
	case *syntax.TimeClause:
		if inner := cmd.Stmt; inner != nil && !inner.Negated && len(stmt.Redirs) == 0 {
			if timed, ok := inner.Cmd.(*syntax.CallExpr); ok && len(timed.Args) > 0 {
				c.timed, c.text = true, r.text(cmd)
				return r.simple(inner, timed, &c)
			}
		}
	case *syntax.FuncDecl:
		detachFunction(stmt, cmd)
	case *syntax.DeclClause:
		c.text = r.text(cmd)
		r.redirects(stmt, &c)
		return r.declaration(cmd, &c)
	}
	r.redirects(stmt, &c)
	parts, result := len(r.parts), either(s)
	if stmt.Cmd != nil {
		result = r.compound(stmt.Cmd, s, c.in.shared())
	}
	if len(stmt.Redirs) > 0 {
		r.bareRedirects(stmt, &c, len(r.parts) > parts)
	}
	return result
}

func (r *reader) compound(cmd syntax.Command, s *state, in *input) outcome {
	if b, ok := cmd.(*syntax.BinaryCmd); ok {
		return r.chain(b, s, in)
	}
	defer r.leave()
	if !r.enter() {
		return either(s)
	}
	switch c := cmd.(type) {
	case *syntax.Block:
		return r.list(c.Stmts, s, in)
	case *syntax.Subshell:
		r.subshell(func() { r.list(c.Stmts, s, in) })
	case *syntax.IfClause:
		return r.ifClause(c, s, in)
	case *syntax.CaseClause:
		s = r.caseClause(c, s, in)
	case *syntax.ForClause:
		s = r.forClause(c, s, in)
	case *syntax.WhileClause:
		s = r.repeat(s, func(s *state) { r.list(c.Do, r.condition(c.Cond, s, in).any(), in) })
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return r.statement(c.Stmt, s, in)
		}
	case *syntax.TestClause:
		r.test(c, s, in)
	case *syntax.FuncDecl:
		r.defineFunction(c, s, in)
	case *syntax.CoprocClause:
		r.unproven("the script has a coprocess")
		switch r.value(c.Name, s, in); c.Stmt.Cmd.(type) {
		case *syntax.Block, *syntax.Subshell:
		default: // the parser may take the first word of a command for the name
			r.misread("a coprocess is not in braces")
		}
		r.subshell(func() { r.statement(c.Stmt, s, &input{text: unknown, fed: true}) })
	case *syntax.LetClause:
		r.checkLet(c)
		r.opaque(c, "arithmetic", s, in)
	case *syntax.ArithmCmd:
		r.opaque(c, "arithmetic", s, in)
	default:
		r.misread("the script has syntax that is not understood")
	}
	return either(s)
}

func isPipe(b *syntax.BinaryCmd) bool { return b.Op == syntax.Pipe || b.Op == syntax.PipeAll }

// chain reads a pipeline, or a list joined by && and ||. Its tree leans to the
// left and is as deep as the chain is long, so it is walked in a loop.
func (r *reader) chain(b *syntax.BinaryCmd, s *state, in *input) outcome {
	links := append(make([]*syntax.BinaryCmd, 0, 8), b)
	for {
		left, ok := b.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(b) || b.X.Negated || len(b.X.Redirs) > 0 {
			break
		}
		b, links = left, append(links, left)
	}
	slices.Reverse(links)
	r.expect(len(links) + 1)
	if isPipe(b) {
		return r.pipeline(links, s, in)
	}
	outer := r.tested
	r.tested = true
	result := r.statement(b.X, s, in)
	for _, link := range links {
		if link.Op == syntax.AndStmt {
			next := r.statement(link.Y, result.ok, in)
			result = outcome{next.ok, next.failed.or(result.failed)}
		} else {
			next := r.statement(link.Y, result.failed, in)
			result = outcome{result.ok.or(next.ok), next.failed}
		}
	}
	r.tested = outer
	return result
}

func (r *reader) pipeline(links []*syntax.BinaryCmd, s *state, in *input) outcome {
	first, trail := len(r.readings), r.trail
	if in != nil && in.piped[0] < in.piped[1] {
		first = in.piped[0]
	}
	stage := links[0].X
	result := r.statement(stage, s, in)
	for _, link := range links {
		r.trail = trail
		piped := [2]int{first, len(r.readings)}
		if first < len(r.readings) {
			piped = r.withDownloads(piped, r.readings[len(r.readings)-1].Reads)
		}
		first, in = piped[0], &input{text: r.printed(stage), fed: true, own: true, piped: piped}
		stage = link.Y
		result = r.statement(stage, s, in)
	}
	if r.dialect == zsh { // which runs the last stage itself
		return either(s.or(result.any()))
	}
	r.trail = trail
	return either(s)
}

func (r *reader) ifClause(c *syntax.IfClause, s *state, in *input) outcome {
	result := either(&state{exited: true, dirs: s.dirs})
	for ; c != nil; c = c.Else {
		if len(c.Cond) == 0 {
			return result.or(r.list(c.Then, s, in))
		}
		tested := r.condition(c.Cond, s, in)
		result, s = result.or(r.list(c.Then, tested.ok, in)), tested.failed
	}
	return result.or(either(s))
}

func (r *reader) caseClause(c *syntax.CaseClause, s *state, in *input) *state {
	r.value(c.Word, s, in)
	after := s
	for _, item := range c.Items {
		for _, pattern := range item.Patterns {
			r.value(pattern, s, in)
		}
		end := r.list(item.Stmts, s, in).any()
		if after = after.or(end); item.Op != syntax.Break {
			s = s.or(end)
		}
	}
	return after
}

func (r *reader) forClause(c *syntax.ForClause, s *state, in *input) *state {
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		r.opaque(c.Loop, "arithmetic", s, in)
		return r.repeat(s, func(s *state) { r.list(c.Do, s, in) })
	}
	base := len(r.stack)
	for _, item := range loop.Items {
		r.pushFields(item, s, in)
	}
	values := slices.Clone(r.stack[base:])
	r.stack = r.stack[:base]

	outer := r.copies
	if len(values) == 0 || len(values) > maxLoopWords || max(outer, 1)*len(values) > maxCopies || c.Select {
		values = []word{unknown}
	}
	r.copies = max(outer, 1) * len(values)
	s = r.repeat(s, func(s *state) {
		for _, value := range values {
			if value.split {
				value = unknown
			}
			r.list(c.Do, r.set(s, loop.Name.Value, value), in)
		}
	})
	r.copies = outer
	return s
}
