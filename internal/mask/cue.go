package mask

import "strings"

// cued masks the secret that s[i:end] introduces as a word of SQL, of expect or of a
// call. It returns 0 if there is none.
func (sc *scanner) cued(i, end int) int {
	switch name := sc.s[i:end]; {
	case hasAnySuffix(name, "send", "sendline"):
		return sc.sent(i, end)
	case at(sc.s, end) == '(':
		return sc.called(i, end)
	case isBlank(at(sc.s, end)):
		return sc.inSQL(i, end)
	}
	return 0
}

func (sc *scanner) inSQL(i, end int) int {
	s, name := sc.s, sc.s[i:end]
	is := func(word, keyword string) bool { return len(word) == len(keyword) && strings.EqualFold(word, keyword) }
	next := span(s, end, isBlank)
	quoted := isQuote(at(s, next)) && at(s, next) != sc.quote || at(s, next) == '\\'
	switch {
	case is(name, "by") && is(sc.prior, "identified") && (quoted || name == "BY" || distinctive(s[next:span(s, next, isName)])),
		is(name, "by") && is(sc.earlier, "with") && quoted,
		is(name, "password") && quoted && (sc.quote != 0 || name == "PASSWORD" || is(sc.prior, "with")):
		return sc.value(wantSecret, i, next)
	case is(name, "for") && is(sc.prior, "password") && is(sc.earlier, "set"):
		if sign := strings.IndexByte(nearby(s, end), '='); sign >= 0 {
			return sc.assigned(i, end, end+sign)
		}
	}
	return 0
}

// sent masks what a script of expect's sends, if it has just waited for a password.
func (sc *scanner) sent(i, end int) int {
	const lookback = 128
	s := sc.s
	before := s[max(0, i-lookback):i]
	awaited := strings.ToLower(before[max(0, strings.LastIndex(before, "expect"), strings.LastIndex(before, "send")):])
	if !strings.Contains(awaited, "assword") && !strings.Contains(awaited, "assphrase") && !strings.Contains(awaited, "asscode") {
		return 0
	}
	start := span(s, end, func(c byte) bool { return isBlank(c) || c == '(' || c == '-' })
	if start == end || !strings.Contains(before, "expect") && !isQuote(at(s, start)) {
		return 0
	}
	return sc.value(wantSecret, i, start)
}

// called masks the first argument of setPassword("a") and the second of login("a", "b").
func (sc *scanner) called(i, end int) int {
	s, start := sc.s, end+1
	function := s[i+strings.LastIndexByte(s[i:end], '.')+1 : end]
	switch lower := strings.ToLower(function); {
	case lower == "getconnection":
		start = nextArgument(s, nextArgument(s, start))
	case lower == "password", (strings.HasPrefix(lower, "set") || strings.HasPrefix(lower, "with")) && secretName(function):
	case hasAnySuffix(lower, "login", "auth", "authenticate", "credential", "credentials"), oneOf(s[i:end], " jwt.sign jwt.verify jwt.encode jwt.decode "):
		start = nextArgument(s, start)
	default:
		return 0
	}
	if c := at(s, start); !isQuote(c) && c != '\\' {
		return 0
	}
	sc.pass(end, start)
	stop := sc.value(wantSecret, i, start)
	if next := span(s, stop+1, isBlank); hasAnySuffix(function, "BasicAuth") && at(s, stop) == ',' && isQuote(at(s, next)) {
		return sc.value(wantSecret, i, next) // either of its two may be the secret
	}
	return stop
}

// nextArgument returns where the argument after the one at i starts, or len(s).
func nextArgument(s string, i int) int {
	if comma := strings.IndexAny(nearby(s, i), ",)"); comma >= 0 && s[i+comma] == ',' {
		return span(s, i+comma+1, isBlank)
	}
	return len(s)
}
