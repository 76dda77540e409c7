package mask

import "strings"

// userinfo returns the secret of the URL whose authority starts at s[i]: its
// password, or a user name that looks like a token.
func userinfo(s string, i int) (start, end int) {
	const longestName, longestUserinfo = 19, 1024
	s = s[:min(len(s), i+longestUserinfo)]
	inURL := func(c byte) bool { return c > ' ' && !in(c, "\"'`<>") }
	authority := s[i:span(s, i, func(c byte) bool { return c != '/' && inURL(c) })]
	user, after, hasPassword := strings.Cut(authority, ":")
	sign := strings.LastIndexByte(authority, '@')
	if sign < 0 && hasPassword && span(after, 0, isDigit) == 0 && !in(at(user, 0), "[$") && at(after, 0) != '$' && after != "" {
		sign = strings.IndexByte(s[i:span(s, i, inURL)], '@') // no port follows the colon, so the password has a slash
	}
	if start = i + len(authority); hasPassword && after == "" && isQuote(at(s, start)) { // user:'password'@host
		quoted, _, found := strings.Cut(s[start:span(s, start, func(c byte) bool { return c > ' ' })], "@")
		if password := strings.Trim(quoted, `"'`); found {
			start = span(s, start, isQuote)
			return start, start + len(password)
		}
	}
	if sign < 0 {
		return i, i
	}
	user, password, _ := strings.Cut(s[i:i+sign], ":")
	web := hasAnySuffix(s[:i], "http://", "https://") // where a name alone is of no use
	switch {
	case password == "", password == "x-oauth-basic":
		if len(user) > longestName || web && opaque(user) {
			return i, i + len(user)
		}
		return i, i
	case len(user) > longestName && !strings.ContainsAny(user, "@.-$"):
		return i, i + sign
	}
	return i + len(user) + 1, i + sign
}

// opaque reports whether a part of a URL looks made by a machine.
func opaque(s string) bool {
	return distinctive(s) && strings.ContainsAny(s, "0123456789") && span(s, 0, isToken) == len(s)
}

// escaped takes the escape at i, such as %3D, and masks the secret that it would
// introduce if it were not one: a URL may be the value of another's parameter.
func (sc *scanner) escaped(i int) int {
	const scheme = "%3A%2F%2F"
	line, start := nearby(sc.s, i), i+len("%3D")
	switch {
	case strings.EqualFold(sc.s[i:start], "%3D") && secretName(sc.prior):
		value, _, _ := strings.Cut(sc.s[start:span(sc.s, start, func(c byte) bool { return isName(c) || c == '%' })], "%26")
		return sc.hide(start, start+len(value))
	case strings.HasPrefix(line, scheme):
		userinfo, _, found := strings.Cut(line[len(scheme):], "%40")
		if user, password, _ := strings.Cut(userinfo, "%3A"); found && span(user, 0, isName) == len(user) && !strings.Contains(password, " ") {
			end := i + len(scheme) + len(userinfo)
			return sc.hide(end-len(password), end)
		}
	}
	return start
}

// secretParameter reports whether a parameter of a URL holds a secret, though its
// name would not say so elsewhere.
func secretParameter(name, value string) bool {
	const longestID = 15
	name = strings.ToLower(name)
	return oneOf(name, " key sig signature code x-amz-signature x-goog-signature tk tok hmac sid session ticket appid ") ||
		opaque(value) && (len(name) <= 2 && name != "id" && name != "v" || oneOf(name, " hash access invite nonce ") ||
			len(value) > longestID && !hasAnySuffix(name, "id", "sha", "ref", "commit", "version", "name", "date", "branch", "tag"))
}

// inPath masks the segment s[i:end] of a URL, if the one before it says that it is
// a secret. It returns 0 if not.
func (sc *scanner) inPath(i, end int) int {
	if !sc.inURL || at(sc.s, i-1) != '/' || !opaque(sc.s[i:end]) ||
		!secretName(sc.prior) && !oneOf(sc.prior, " tokens key keys hook hooks webhook webhooks trigger invite reset ") {
		return 0
	}
	return sc.hide(i, end)
}

// webhooks has the services in whose URLs all after some path is a secret.
var webhooks = [...]struct{ host, path string }{
	{"hooks.slack.com", "/services/"}, {"hooks.slack.com", "/triggers/"}, {"hooks.slack.com", "/workflows/"},
	{"discord.com", "/api/webhooks/"}, {"discordapp.com", "/api/webhooks/"}, {"api.telegram.org", "/bot"},
	{"hooks.zapier.com", "/hooks/catch/"}, {"webhook.office.com", "/webhookb2/"}, {"hc-ping.com", "/"},
	{"infura.io", "/v3/"}, {"alchemy.com", "/v2/"},
}

// webhook returns the secret path after the host name that is s[i:end].
func webhook(s string, i, end int) (start, stop int) {
	for _, w := range &webhooks {
		if strings.HasSuffix(s[i:end], w.host) && strings.HasPrefix(s[end:], w.path) {
			start = end + len(w.path)
			return start, span(s, start, func(c byte) bool { return isToken(c) || in(c, "/:@") })
		}
	}
	return end, end
}
