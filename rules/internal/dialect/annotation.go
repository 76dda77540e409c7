package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A statement is as much of the grammar as it takes to find annotations.
type statement struct {
	begun   bool
	depth   int   // open brackets
	bracket int   // offset of the first of them
	word    int   // offset of the last word
	lambdas []int // depth of each lambda whose colon is still to come
	inDef   bool  // between "def" and its colon
	def     place
}

func (m *masker) firstWord(s *statement, word string) {
	switch next := m.skipSpaces(m.off); {
	case word == "def":
		s.inDef, s.def = true, m.place(s.word)
	case word == "load":
		m.bareLoad(s.word)
	case word != "else" && strings.HasPrefix(m.src[next:], ":"):
		m.off = next
		m.annotation(m.place(s.word), ":", "=\n;")
	}
}

func (m *masker) punctuation(s *statement, c byte) {
	s.begun = true
	switch last := len(s.lambdas) - 1; {
	case c == '(' || c == '[' || c == '{':
		if s.depth++; s.depth == 1 {
			s.bracket = m.off
		}
	case c == ')' || c == ']' || c == '}':
		s.depth--
	case c == ':' && last >= 0 && s.lambdas[last] == s.depth:
		s.lambdas = s.lambdas[:last]
	case c == ':' && s.inDef && s.depth == 1:
		m.annotation(m.place(s.word), ":", "=,")
		return
	case s.inDef && s.depth == 0 && m.peek("->"):
		m.annotation(s.def, "->", ":\n")
		return
	case s.depth == 0 && c == '\n':
		*s = statement{}
		m.off++
		m.endLine()
		return
	case s.depth == 0 && (c == ';' || c == ':'):
		*s = statement{}
	}
	m.off++
}

// annotation masks a type, from its opener to one of stops or a closing bracket.
func (m *masker) annotation(of place, opener, stops string) {
	start := m.off
	m.off += len(opener)
	at := m.skipSpaces(m.off)
	for depth := 0; m.off < len(m.src); {
		c := m.src[m.off]
		if depth == 0 && strings.IndexByte(stops+")]#", c) >= 0 {
			break
		}
		switch m.off++; c {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		case '#':
			m.comment()
		}
	}
	a, err := parseAnnotation(strings.TrimSpace(m.src[at:m.off]))
	if err != nil {
		m.fail(at, "remove it, or use str, int, float, bool, None, list[T], dict[K, V], tuple and |", "%v", err)
		return
	}
	m.types[of] = a
	m.keep(start)
	m.blank()
}

// An annotation is a type that is enforced as the program runs.
type annotation struct {
	text string
	fits func(starlark.Value) bool
}

func parseAnnotation(text string) (*annotation, error) {
	const maxLength = 200
	if len(text) <= maxLength {
		if e, err := new(syntax.FileOptions).ParseExpr("", "("+text+")", 0); err == nil {
			if fits := typeTest(e); fits != nil {
				return &annotation{text, fits}, nil
			}
		}
	}
	return nil, errors.New("unsupported type annotation")
}

// typeTest returns nil if e is no type that we know.
func typeTest(e syntax.Expr) func(starlark.Value) bool {
	switch e := e.(type) {
	case *syntax.ParenExpr:
		return typeTest(e.X)
	case *syntax.Ident:
		types := map[string]string{
			"None": "NoneType", "str": "string", "int": "int", "float": "float", "bool": "bool",
			"list": "list", "dict": "dict", "tuple": "tuple", "range": "range",
		}
		if want, ok := types[e.Name]; ok {
			return func(v starlark.Value) bool { return v.Type() == want }
		}
	case *syntax.BinaryExpr:
		if x, y := typeTest(e.X), typeTest(e.Y); e.Op == syntax.PIPE && x != nil && y != nil {
			return func(v starlark.Value) bool { return x(v) || y(v) }
		}
	case *syntax.IndexExpr:
		if name, ok := e.X.(*syntax.Ident); ok {
			return containerTest(name.Name, e.Y)
		}
	}
	return nil
}

func containerTest(name string, of syntax.Expr) func(starlark.Value) bool {
	if item := typeTest(of); name == "list" && item != nil {
		return func(v starlark.Value) bool {
			list, ok := v.(*starlark.List)
			return ok && !slices.ContainsFunc(slices.Collect(list.Elements()), func(v starlark.Value) bool { return !item(v) })
		}
	}
	pair, ok := of.(*syntax.TupleExpr)
	if name != "dict" || !ok || len(pair.List) != 2 {
		return nil
	}
	key, value := typeTest(pair.List[0]), typeTest(pair.List[1])
	if key == nil || value == nil {
		return nil
	}
	return func(v starlark.Value) bool {
		dict, ok := v.(*starlark.Dict)
		return ok && !slices.ContainsFunc(dict.Items(), func(kv starlark.Tuple) bool { return !key(kv[0]) || !value(kv[1]) })
	}
}

// check is a builtin that returns its argument if it has the type.
func (a *annotation) check(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	if !a.fits(args[0]) {
		return nil, fmt.Errorf("this %s does not match the type annotation %s", args[0].Type(), a.text)
	}
	return args[0], nil
}
