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
	after := span(s, end, func(c byte) bool { return in(c, `"'\]`) })
	sign := span(s, after, isBlank)
	switch c := at(s, sign); {
	case c == '=' && at(s, sign+1) != '=' || c == ':' && at(s, sign+1) == '=':
		if secretName(name) || in(at(s, i-1), "?&") && oneOf(strings.ToLower(name), " key sig signature code x-amz-signature x-goog-signature ") {
			return sc.assigned(i, end, sign)
		}
	case c == ':' && at(s, sign+1) == '-' && at(s, i-1) == '{': // ${TOKEN:-default}
		if secretName(name) {
			return sc.hideText(sign+2, span(s, sign+2, func(c byte) bool { return c != '}' && c != '\n' }))
		}
	case c == ':' && !in(at(s, sign+1), ":/"):
		if (at(s, i-2) != '$' || at(s, i-1) != '{') && secretName(name) {
			return sc.labelled(i, end, sign)
		}
		return sc.dataSource(end)
	case c == '>' && at(s, i-1) == '<' && secretName(name): // an element of XML
		return sc.hideText(sign+1, span(s, sign+1, func(c byte) bool { return c != '<' && c != '\n' }))
	case after == end && (sign > end || end == len(s)):
		return sc.spaced(i, end)
	}
	return end
}

// assigned masks the value after the = or := at sign.
func (sc *scanner) assigned(i, end, sign int) int {
	start := span(sc.s, sign, func(c byte) bool { return c == ':' }) + 1
	if at(sc.s, start) == '>' && sign > end {
		start++
	}
	if next := span(sc.s, start, isBlank); sign > end || isQuote(at(sc.s, next)) {
		start = next // but "TOKEN= command" sets nothing
	}
	sc.pass(end, start)
	return sc.value(wantSecret, i, start)
}

// labelled masks the value of a header, or of a key in YAML or JSON.
func (sc *scanner) labelled(i, end, colon int) int {
	s := sc.s
	sc.pass(end, colon)
	start := span(s, colon+1, isBlank)
	if c := at(s, start); isQuote(c) || c == '\\' {
		return sc.value(wantSecret, i, start)
	}
	if in(at(s, start), "{[|") || s[i:end] == "PASS" { // a structure, or the output of a test
		return start
	}
	scheme := span(s, start, isLetter)
	if oneOf(strings.ToLower(s[start:scheme]), " bearer basic token digest negotiate bot apikey ") && isBlank(at(s, scheme)) {
		start = span(s, scheme, isBlank)
	}
	switch header := hasAnySuffix(strings.ToLower(s[i:end]), "cookie", "authorization"); {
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

// dataSource masks the password of user:password@tcp(host), from its colon.
func (sc *scanner) dataSource(colon int) int {
	const longest = 128
	s := sc.s[:min(len(sc.s), colon+longest)]
	rest := s[colon:span(s, colon, func(c byte) bool { return c > ' ' && !isQuote(c) })]
	if n := strings.Index(rest, "@tcp("); n > 0 {
		return sc.hideText(colon+1, colon+n)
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
	case name == "login" && sc.prior == "vault":
		return sc.operand(wantSecret, i, end)
	case name == "echo" || name == "printf":
		return sc.piped(i, next)
	case name[0] == '-', oneOf(sc.prior, " set config setenv setx ENV -x -gx --global --local "), sc.earlier == "login":
		if secretName(name) {
			return sc.operand(wantSecret, i, end)
		}
	case isQuote(at(s, next)) && at(s, next) != sc.quote:
		if strings.EqualFold(name, "by") && strings.EqualFold(sc.prior, "identified") ||
			strings.EqualFold(name, "password") && (sc.quote != 0 || name == "PASSWORD" || strings.EqualFold(sc.prior, "with")) {
			return sc.value(wantSecret, i, next)
		}
	}
	return end
}

// piped masks what echo prints at start, if a program reads it as a password.
func (sc *scanner) piped(i, start int) int {
	const longest = 512
	s := sc.s[:min(len(sc.s), start+longest)]
	line := s[start:lineEnd(s, start, len(s))]
	printed, reader, ok := strings.Cut(line, "| ")
	if !ok {
		printed, reader, _ = strings.Cut(line, "|")
	}
	reader, _, _ = strings.Cut(reader, ";")
	reader, _, _ = strings.Cut(reader, "&&")
	if strings.Contains(printed, "&&") || strings.Contains(printed, "; ") {
		return start
	}
	for _, sign := range [...]string{"-stdin", "--with-token", "sudo -S", "passwd", "secret set", "secret put", "--passphrase-fd"} {
		if strings.Contains(reader, sign) {
			for _, skipped := range [...]string{"-n ", "-e ", "'%s' ", `"%s" `, "%s "} {
				if strings.HasPrefix(s[start:], skipped) {
					start += len(skipped)
				}
			}
			return sc.value(wantSecret, i, start)
		}
	}
	return start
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
	if at(s, start) == '$' && at(s, start+1) == '\'' || in(at(s, start), "bfr") && isQuote(at(s, start+1)) && at(s, start+1) != sc.quote {
		start++
	}
	escaped := at(s, start) == '\\' && isQuote(at(s, start+1))
	if escaped {
		start++
	}
	quote := at(s, start)
	switch {
	case !isQuote(quote):
		return sc.hideAs(w, start, sc.unquotedEnd(i, start))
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

// joined masks what a shell would add to the quoted value that ends before i, as
// it does in 'it'\”s'.
func (sc *scanner) joined(i int) int {
	for sc.quote == 0 {
		switch c := at(sc.s, i); {
		case c == '\\' && isQuote(at(sc.s, i+1)):
			i += 2
		case isQuote(c) && isQuote(at(sc.s, i-1)):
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
