package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// substitute adds the value of a part of a word that is not plain text.
func (e *expansion) substitute(part syntax.WordPart, quoted bool) {
	v := unknown
	switch p := part.(type) {
	case *syntax.ParamExp:
		if isSimple(p) && (p.Param.Value == "@" || p.Param.Value == "*" && !quoted) && !e.whole {
			e.arguments(quoted)
			return
		}
		if v = e.parameter(p); e.dialect == zsh && p.Short && isZshSuffix(e.after(p)) {
			e.unproven("zsh takes what follows $" + p.Param.Value + " for an index or a modifier")
			v = unknown
		}
		quoted = quoted && p.Index == nil && p.Names == 0 // "${a[@]}" is many words
	case *syntax.CmdSubst:
		v = e.commandOutput(p)
	case *syntax.ProcSubst:
		in := e.in
		if p.Op == syntax.CmdOut {
			in = &input{text: unknown, fed: true}
		}
		e.enclosedList(p.Stmts, e.state, in, false)
		v = pipeFile
	case *syntax.ArithmExp:
		if p.X == nil || strings.Trim(e.text(p.X), "0123456789+-*/%() ") != "" { // a variable may hold a command
			e.opaque(p, "arithmetic", e.state, e.in)
		}
		if v = number; strings.Contains(e.text(p), "-") {
			v = signedNumber
		}
	case *syntax.ExtGlob:
		e.unproven("the script has an extended glob")
		if p.Op == syntax.GlobExcept && !e.started && len(e.stack) == e.base {
			e.misread("!( ) may be a subshell")
		}
		if strings.ContainsAny(p.Pattern.Value, `'"\`) {
			e.misread("a shell may find the end of an extended glob elsewhere")
		}
		e.evaluated(p.Pattern.Value)
		v, quoted, e.next.many = word{text: "*", glob: true}, true, true
	default:
		e.misread("a word has syntax that is not understood")
	}
	if quoted {
		e.add(v)
	} else {
		e.addSplit(v)
	}
}

// arguments adds the words of $@.
func (e *expansion) arguments(quoted bool) {
	if e.state.args == nil {
		e.addSplit(unknown)
		return
	}
	for i, arg := range e.state.args[1:] {
		if i > 0 {
			e.endWord()
		}
		if quoted && !arg.split {
			e.add(arg)
			e.next.many = e.next.many || arg.many
		} else {
			e.addSplit(arg)
		}
	}
}

// isSimple reports whether an expansion is only $x or ${x}.
func isSimple(p *syntax.ParamExp) bool { return isOfValue(p) && p.Exp == nil }

// isOfValue reports whether it is that, or that and an operator such as :-.
func isOfValue(p *syntax.ParamExp) bool {
	return p.Param != nil && !p.Excl && !p.Length && p.Index == nil && p.Slice == nil && p.Repl == nil && p.Names == 0
}

func (e *expansion) parameter(p *syntax.ParamExp) word {
	if isSimple(p) {
		return e.variable(e.state, p.Param.Value)
	}
	v := unknown
	if isOfValue(p) {
		switch p.Exp.Op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
			if set := e.variable(e.state, p.Param.Value); set.text != "" {
				v = set
			}
			if (v == unknown || !v.glob) && (p.Exp.Word == nil || isPlainText(e.text(p.Exp.Word))) {
				e.guesses++
				return v
			}
		}
	}
	e.opaque(p, "an expansion that is more than $x", e.state, e.in)
	return v
}

// isPlainText reports whether no shell finds anything to expand or unquote in text.
func isPlainText(text string) bool {
	return !strings.ContainsAny(text, escapedInQuotes+globBytes+"'<>(){}\n")
}

// commandOutput reads a command substitution, and returns what is known of its value.
func (e *expansion) commandOutput(p *syntax.CmdSubst) word {
	e.guesses++
	if p.TempFile || p.ReplyVar {
		e.misread("${ } runs its commands in the script's own shell, or not at all")
	}
	if p.Backquotes {
		e.unproven("the script has backticks")
		// A shell ends them at the next backtick, even one in quotes or a comment.
		if strings.Count(strings.ReplaceAll(strings.ReplaceAll(e.text(p), `\\`, ""), "\\`", ""), "`") > 2 {
			e.misread("a backtick is quoted within backticks")
		}
		if strings.Contains(e.text(p), `\\`+continuation) {
			e.misread("a line within backticks ends in three backslashes")
		}
	}
	e.enclosedList(p.Stmts, e.state, e.in, p.Backquotes)
	v := unknown
	if len(p.Stmts) == 1 {
		v = e.printed(p.Stmts[0])
	}
	if v.split {
		v = unknown
	}
	v.text, v.computed = strings.TrimRight(v.text, "\n"), true
	return v
}

// enclosedList reads the commands of a substitution.
func (r *reader) enclosedList(stmts []*syntax.Stmt, s *state, in *input, backquoted bool) {
	outer := r.frame
	r.tested, r.enclosed, r.backquoted = true, true, r.backquoted || backquoted
	if r.enter() {
		r.subshell(func() { r.list(stmts, s, in.shared()) })
	}
	r.leave()
	outer.misparsed = r.misparsed
	r.frame = outer
}

// opaque reads a construct whose effect is not followed: it finds the commands
// within, and the text that the shell may take for more of them.
func (r *reader) opaque(root syntax.Node, what string, s *state, in *input) {
	r.unproven("the script has " + what)
	r.guesses++
	for n := range nodes(root, isSubstitution) {
		switch n := n.(type) {
		case *syntax.Word, *syntax.ArrayExpr:
			r.checkEnd(n)
		case *syntax.ParamExp:
			if n.Exp != nil && strings.HasSuffix(n.Exp.Op.String(), "=") {
				_, known := s.lookup(n.Param.Value)
				r.blind = r.blind || known
			}
		case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ExtGlob:
			e := expansion{reader: r, state: s, in: in, whole: true}
			e.substitute(n.(syntax.WordPart), true)
		case *syntax.SglQuoted:
			r.evaluated(n.Value)
		case *syntax.Lit:
			r.evaluated(n.Value)
			if v, ok := s.lookup(n.Value); ok && r.spend(len(v.text)) {
				r.evaluated(v.text)
			}
		case *syntax.BinaryArithm:
			r.blind = r.blind || strings.HasSuffix(n.Op.String(), "=") && s.knowsOperand(n.X)
		case *syntax.UnaryArithm:
			r.blind = r.blind || s.knowsOperand(n.X)
		}
	}
}

// knowsOperand reports whether an operand is a variable with a known value.
func (s *state) knowsOperand(x syntax.ArithmExpr) bool {
	w, ok := x.(*syntax.Word)
	if ok {
		_, ok = s.lookup(w.Lit())
	}
	return ok
}

func isWord(n syntax.Node) bool {
	_, ok := n.(*syntax.Word)
	return ok
}

func isSubstitution(n syntax.Node) bool {
	switch n.(type) {
	case *syntax.CmdSubst, *syntax.ProcSubst:
		return true
	}
	return false
}

// evaluated checks text that looks like data, but that the shell may expand.
func (r *reader) evaluated(text string) {
	if strings.Contains(text, "$(") || strings.Contains(text, "`") || strings.Contains(text, "<(") || strings.Contains(text, ">(") {
		r.misread("the shell may run a command that is written as quoted text")
	}
}

// test reads [[ ]]. It runs nothing, unless it takes an operand for arithmetic
// or for the name of a variable.
func (r *reader) test(c *syntax.TestClause, s *state, in *input) {
	var operands []*syntax.Word
	evaluates := r.dialect == posix
	for n := range nodes(c, isWord) {
		switch n := n.(type) {
		case *syntax.Word:
			r.checkTestOperand(n)
			operands = append(operands, n)
		case *syntax.UnaryTest:
			evaluates = evaluates || n.Op == syntax.TsVarSet || n.Op == syntax.TsRefVar
		case *syntax.BinaryTest:
			evaluates = evaluates || listed("-eq -ne -lt -le -gt -ge", n.Op.String())
		}
	}
	if evaluates {
		r.opaque(c, "a [[ ]] that may evaluate its operands", s, in)
		return
	}
	for _, w := range operands {
		r.value(w, s, in)
	}
}
