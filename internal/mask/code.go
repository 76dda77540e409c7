package mask

import "strings"

// inCode masks the literal that source code gives to the secret name s[i:end] from
// some way off, as in `token: string = "a"`, `token[] = "a"`, `env.TOKEN || "a"` and
// `#define TOKEN "a"`. It returns 0 if there is none.
func (sc *scanner) inCode(i, end int) int {
	const longestType = 32
	s := sc.s[:min(len(sc.s), end+longestType)]
	if !mayLeadToLiteral(s[end:]) {
		return 0
	}
	start := span(s, end, func(c byte) bool { return isName(c) || in(c, " :&[]<>?|=") })
	if c := at(s, start); !isQuote(c) && (c != '\\' || !isQuote(at(s, start+1))) {
		return 0
	}
	switch name, between := s[i:end], s[end:start]; {
	case isType(between), between == " || " && strings.Contains(name, ".") && strings.ToLower(name) != name, between == " ?? ":
	case between == " " && (sc.prior == "define" || startsLine(s, i) && strings.ToLower(name) != name):
	default:
		return 0
	}
	if !secretName(s[i:end]) {
		return 0
	}
	return sc.value(wantSecret, i, start)
}

// mayLeadToLiteral spares most words a closer look.
func mayLeadToLiteral(s string) bool {
	return len(s) > 2 && (s[0] == ':' || s[0] == '[' || s[0] == ' ' && (!isName(s[1]) || strings.HasPrefix(s, " string")))
}

// isType reports whether s is what a declaration has between its name and its value.
func isType(s string) bool {
	s, ok := strings.CutSuffix(s, " = ")
	return ok && s != "" && (in(s[0], ":[") && !strings.Contains(s, "=") || s == " string")
}

// isExpression reports whether a call or a lookup starts at i, as in lexer.Next() or form["a"].
func isExpression(s string, i int) bool {
	end := span(s, i, func(c byte) bool { return isLetter(c) || c == '_' || c == '.' })
	return end > i && (at(s, end) == '[' && isQuote(at(s, end+1)) || strings.HasPrefix(s[end:], "()") && (at(s, end+2) <= ' ' || in(at(s, end+2), ";,.)'\"")))
}

// blockScalar masks the lines of a YAML value, which follow the line break at next.
// The name of the value is at key. It returns 0 if that is no key.
func (sc *scanner) blockScalar(key, next int) int {
	s := sc.s
	if !startsLine(s, key) {
		return 0
	}
	indent := key - len(strings.TrimRight(s[:key], " \t"))
	start, end := span(s, next+1, isBlank), next
	for at(s, end) == '\n' && span(s, end+1, isBlank)-(end+1) > indent {
		end = span(s, end+1, func(c byte) bool { return c != '\n' && c != sc.quote })
	}
	return sc.hideText(min(start, end), end)
}
