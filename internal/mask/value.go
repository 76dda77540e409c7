package mask

import "strings"

// named masks what follows the name s[i:end], if the name says that it is secret.
func (sc *scanner) named(i, end int) int {
	const longestName = 128
	s, name := sc.s, sc.s[i:end]
	if len(name) > longestName {
		return end
	}
	// In code and JSON, a quote or a bracket may close the name.
	after := span(s, end, func(c byte) bool { return isQuote(c) || c == '\\' || c == ']' })
	sign := span(s, after, isBlank)
	switch c := at(s, sign); {
	case c == '=' && (at(s, sign+1) != '=' || sc.program.query) || in(c, ":+") && at(s, sign+1) == '=':
		if sc.holdsSecret(i, end) || in(at(s, i-1), "?&") && secretParameter(name, s[sign+1:span(s, sign+1, isName)]) {
			return sc.assigned(i, end, sign)
		}
	case c == ':' && at(s, sign+1) == '-' && at(s, i-1) == '{': // ${TOKEN:-default}
		if secretName(name) {
			return sc.hideText(sign+2, span(s, sign+2, func(c byte) bool { return c != '}' && c != '\n' }))
		}
	case c == ':' && !in(at(s, sign+1), ":/"):
		if (at(s, i-2) != '$' || at(s, i-1) != '{') && sc.holdsSecret(i, end) {
			return sc.labelled(i, end, sign)
		}
		if password := span(s, end+1, isName); setsName(sc.earlier) && strings.Contains(sc.prior, ".") && distinctive(s[end+1:password]) {
			return sc.value(wantSecret, i, end+1) // config HOST user:password
		}
		return sc.dataSource(end)
	case c == '>' && (at(s, i-1) == '<' || after > end && sign == after && sc.prior == "name") && secretName(name): // an element of XML
		return sc.element(sign + 1)
	case c == ',' && after > end && (at(s, i-2) == '(' || at(s, i-1) == '#') && secretName(name): // set("name", "value")
		if start := span(s, sign+1, isBlank); at(s, start) == s[end] {
			sc.pass(end, start)
			return sc.value(wantSecret, i, start)
		}
	case after == end && (sign > end || end == len(s)):
		return sc.spaced(i, end)
	}
	return end
}

// element masks the text that follows a tag of XML. Where no end tag comes next, or
// a quote closes right after the tag, that may be the rest of a script.
func (sc *scanner) element(start int) int {
	s := sc.s
	stop := span(s, start, func(c byte) bool { return c != '<' && c != '\n' })
	if isQuote(at(s, start)) && at(s, start+1) <= ' ' || !strings.HasPrefix(s[span(s, stop, func(c byte) bool { return c <= ' ' }):], "</") {
		stop = sc.bareEnd(start)
	}
	return sc.hideText(start, stop)
}

// holdsSecret is secretName, but also for a "value" that follows such a name, and for
// the key of an SQLite database.
func (sc *scanner) holdsSecret(i, end int) bool {
	switch name := sc.s[i:end]; {
	case strings.EqualFold(name, "value"):
		before := strings.TrimRightFunc(sc.s[:i], func(r rune) bool { return r < 128 && !isName(byte(r)) })
		return secretName(before[strings.LastIndexFunc(before, func(r rune) bool { return r >= 128 || !isName(byte(r)) })+1:])
	case sc.program.assigns && name[0] != '-':
		return true
	case strings.EqualFold(sc.prior, "pragma"):
		return hasAnySuffix(name, "key", "KEY")
	default:
		return secretName(name)
	}
}

// assigned masks the value after the =, := or += at sign.
func (sc *scanner) assigned(i, end, sign int) int {
	start := span(sc.s, sign, func(c byte) bool { return c != '=' }) + 1
	if at(sc.s, start) == '>' && sign > end {
		start++
	}
	if next := span(sc.s, start, isBlank); sign > end || isQuote(at(sc.s, next)) {
		start = next // but "TOKEN= command" sets nothing
	}
	sc.pass(end, start)
	if sign > end && isExpression(sc.s, start) {
		return start
	}
	if at(sc.s, start) == '(' { // an array or a tuple
		return max(start, sc.hideText(start+1, start+max(1, strings.IndexByte(nearby(sc.s, start), ')'))))
	}
	return sc.value(wantSecret, i, start)
}

// nearby returns the rest of the line at i, up to a length that keeps the work linear.
func nearby(s string, i int) string { return s[i:lineEnd(s, i, min(len(s), i+reach))] }

const reach = 512

// labelled masks the value of a header, or of a key in YAML or JSON.
func (sc *scanner) labelled(i, end, colon int) int {
	s := sc.s
	sc.pass(end, colon)
	start := span(s, colon+1, isBlank)
	if colon == end && start == colon+1 && isQuote(at(s, start)) && in(at(s, start+1), ");, \n") { // a prompt
		return start
	}
	if c := at(s, start); isQuote(c) || c == '\\' {
		return sc.value(wantSecret, i, start)
	}
	if next := span(s, start+1, func(c byte) bool { return in(c, "+-\r") }); in(at(s, start), "|>") && at(s, next) == '\n' {
		return max(start, sc.blockScalar(i, next))
	}
	if in(at(s, start), "{[|") || s[i:end] == "PASS" { // a structure, or the output of a test
		return start
	}
	scheme := span(s, start, isLetter)
	if oneOf(strings.ToLower(s[start:scheme]), " bearer basic token digest negotiate bot apikey ") && isBlank(at(s, scheme)) {
		start = span(s, scheme, isBlank)
	}
	switch header := hasAnySuffix(strings.ToLower(s[i:end]), "cookie", "authorization"); {
	case isQuote(sc.quote) && at(s, start) == sc.quote: // "name: Bearer "value
		sc.quote = 0
		return sc.joined(start + 1)
	case colon > end:
	case isQuote(at(s, i-1)):
		return sc.hideText(start, phraseEnd(s, start, s[i-1]))
	case startsLine(s, i), header && (sc.quote != 0 || start > colon+1):
		return sc.hideText(start, phraseEnd(s, start, sc.quote))
	}
	stop := sc.bareEnd(start)
	if n := strings.IndexAny(s[start:stop], ",}"); n >= 0 && colon > end { // a number in JSON
		stop = start + n
	}
	return sc.hideText(start, stop)
}

func startsLine(s string, i int) bool {
	before := strings.TrimRight(s[:i], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// phraseEnd returns where the text at i ends: with its line, at a quote, or at a
// command that a shell would run.
func phraseEnd(s string, i int, quote byte) int {
	for ; i < len(s) && s[i] != '\n' && s[i] != '\r' && (s[i] != quote || !isQuote(quote)); i++ {
		if next := at(s, i+1); s[i] == '$' && next == '(' || s[i] == '\\' && next == quote {
			break
		}
	}
	return i
}

// dataSource masks the password of user:password@tcp(host) and of
// user:password@host:port, from its colon.
func (sc *scanner) dataSource(colon int) int {
	const longest = 128
	s := sc.s[:min(len(sc.s), colon+longest)]
	rest := s[colon:span(s, colon, func(c byte) bool { return c > ' ' && !isQuote(c) })]
	if n := strings.Index(rest, "@tcp("); n > 0 {
		return sc.hideText(colon+1, colon+n)
	}
	if n := strings.IndexByte(rest, '@'); n > 0 && !strings.Contains(rest[:n], "/") {
		host := span(rest, n+1, isName)
		if port := span(rest, host+1, isDigit); at(rest, host) == ':' && port > host+1 && !isName(at(rest, port)) {
			return sc.hideText(colon+1, colon+n)
		}
	}
	return colon
}

// spaced masks the next word, if the name s[i:end] takes a secret with no sign.
func (sc *scanner) spaced(i, end int) int {
	s, name := sc.s, sc.s[i:end]
	next := span(s, end, isBlank)
	switch {
	case name == "Bearer" || name == "bearer" || name == "Basic":
		stop := span(s, next, func(c byte) bool { return isName(c) || in(c, "+/=~") })
		if token := s[next:stop]; distinctive(token) || len(token) >= 12 && strings.ToLower(token[1:]) != token[1:] {
			return sc.hide(next, stop)
		}
	case name == "echo" || name == "printf" || name == "yes":
		return sc.printed(i, next)
	case name == "is" && distinctive(s[next:span(s, next, isName)]) && secretName(sc.prior):
		return sc.value(wantSecret, i, next)
	case name[0] == '-', name == "requirepass", setsName(sc.prior), sc.earlier == "login" && at(s, i-2) != ',', sc.earlier == "set" && at(s, i-1) == ':':
		if secretName(name) && !strings.EqualFold(s[next:span(s, next, isName)], "for") { // as in SQL
			return sc.operand(wantSecret, i, end)
		}
	}
	return end
}

// setsName reports whether a name and its value may follow word.
func setsName(word string) bool {
	switch word {
	case "set", "SET", "config", "setenv", "setx", "ENV", "-x", "-gx", "--global", "--local":
		return true
	}
	return false
}

// operand masks the word after the flag s[i:end], which may be the next argument.
func (sc *scanner) operand(w want, i, end int) int {
	start := span(sc.s, end, isBlank)
	if strings.HasPrefix(sc.s[start:], "\\\n") {
		start = span(sc.s, start+2, isBlank)
	}
	switch {
	case end == len(sc.s):
		sc.wanted = w
	case at(sc.s, start) != '-':
		return sc.value(w, i, start)
	}
	return end
}

// value masks the value at start, whose name is at i.
func (sc *scanner) value(w want, i, start int) int {
	s := sc.s
	start = sc.literal(start)
	escaped := at(s, start) == '\\' && isQuote(at(s, start+1))
	if escaped {
		start++
	}
	quote := at(s, start)
	switch {
	case !isQuote(quote):
		end := sc.unquotedEnd(i, start)
		if w == wantPair && at(s, end-1) == ':' && isQuote(at(s, end)) && sc.quote == 0 { // user:'password'
			return sc.value(wantSecret, i, end)
		}
		if stop := sc.hideAs(w, start, end); stop < end || !isQuote(at(s, end)) {
			return stop
		}
		return sc.joined(end)
	case quote == sc.quote && !escaped && (at(s, start+1) <= ' ' || in(at(s, start+1), ";|&),")):
		return start // it closes the text that the name is in
	case quote == sc.quote && !escaped && isQuote(at(s, start+1)): // 'name='"value"
		sc.quote = 0
		return sc.value(w, i, start+1)
	}
	end := closing(s, start+1, quote, escaped)
	if end == len(s) {
		end = lineEnd(s, start, end)
	}
	if w == wantPair && at(s, end+1) == ':' { // "user":"password"
		return sc.value(wantSecret, i, end+2)
	}
	if stop := sc.hideAs(w, start+1, end); stop < end {
		if sc.quote == 0 && !escaped {
			sc.quote = quote
		}
		return stop
	}
	if escaped {
		end++
	}
	return sc.joined(min(end+1, len(s)))
}

// literal skips what may stand before the quote of a literal, as in b'a' or PASSWORD('a').
func (sc *scanner) literal(start int) int {
	s := sc.s
	quote := span(s, start, isLetter)
	switch prefix := s[start:quote]; {
	case at(s, start) == '$' && at(s, start+1) == '\'':
		return start + 1
	case strings.EqualFold(prefix, "password") && in(at(s, quote), "( "):
		quote++
	case !oneOf(prefix, " b f r u N E "):
		return start
	}
	if isQuote(at(s, quote)) && at(s, quote) != sc.quote {
		return quote
	}
	return start
}

// joined masks what a shell would add to the value that ends before i, as
// it does in 'it'\”s'.
func (sc *scanner) joined(i int) int {
	for sc.quote == 0 {
		switch c := at(sc.s, i); {
		case c == '\\' && isQuote(at(sc.s, i+1)):
			i += 2
		case isQuote(c):
			end := closing(sc.s, i+1, c, false)
			if end == len(sc.s) || sc.hideText(i+1, end) < end {
				return i
			}
			i = end + 1
		case isAlnum(c):
			return sc.hide(i, sc.bareEnd(i))
		default:
			return i
		}
	}
	return i
}

// unquotedEnd returns the end of a value that has no quotes of its own. Where
// quotes start at its name, it runs to their end, unless they may hold a script.
func (sc *scanner) unquotedEnd(i, start int) int {
	s, end := sc.s, sc.bareEnd(start)
	if sc.quote == 0 || i > 0 && s[i-1] != sc.quote {
		return end
	}
	whole := closing(s, start, sc.quote, false)
	if s[i] == '-' && at(s, start-1) != ' ' || !strings.ContainsAny(s[start:whole], " \t\n") && !isScriptFlag(sc.prior) ||
		oneOf(sc.prior, " -e --env env export echo --build-arg --set --from-literal ") {
		return whole
	}
	return end
}

// bareEnd returns the end of the unquoted word at i.
func (sc *scanner) bareEnd(i int) int {
	s, stops := sc.s, ";&|<>()\"'"
	for ; i < len(s) && s[i] > ' ' && !in(s[i], stops); i++ {
		switch c, next := s[i], at(s, i+1); {
		case c == '$' && next == '(', c == '`', c == '\\' && (isQuote(next) || next == '\n'), c == ',' && next <= ' ':
			return i
		case c == '\\' && next != 0:
			i++
		}
	}
	return i
}

// pass follows the quotes of s[from:to].
func (sc *scanner) pass(from, to int) {
	for from < to {
		from = sc.mark(from)
	}
}

// closing returns where a quoted text that goes on at i ends, or len(s). escaped
// says that its quotes have a backslash before them.
func closing(s string, i int, quote byte, escaped bool) int {
	for ; i < len(s); i++ {
		switch {
		case s[i] == '\\' && escaped && at(s, i+1) == quote, s[i] == quote && isQuote(quote):
			return i
		case s[i] == '\\' && quote == '"':
			i++
		}
	}
	return len(s)
}

// lineEnd returns the first line break in s[i:limit], or limit.
func lineEnd(s string, i, limit int) int {
	if n := strings.IndexAny(s[i:limit], "\r\n"); n >= 0 {
		return i + n
	}
	return limit
}
