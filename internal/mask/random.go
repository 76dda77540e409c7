package mask

import "strings"

const shortestRandom = 10

// random masks the word that starts with the name s[i:end], if it looks drawn at random
// and stands where a secret may. That finds them in places that nothing else here
// knows. It returns 0 if it masks nothing.
func (sc *scanner) random(i, end int) int {
	s := sc.s
	if c := at(s, end); end-i < shortestRandom && c != '/' && c != '+' {
		return 0
	}
	if c := at(s, i-1); c == '/' || c == '+' || c == '$' || s[i] == '-' { // the rest of a path, a variable or an option
		return 0
	}
	end = span(s, i, isBase64)
	if !isRandom(s[i:end]) || at(s, end) == '(' || at(s, end) == '.' && isAlnum(at(s, end+1)) || !sc.expectsSecret(i) {
		return 0
	}
	return sc.hide(i, span(s, end, func(c byte) bool { return c == '=' }))
}

// expectsSecret reports whether the word at i follows a flag of one letter, a "user:",
// or text that speaks of secrets.
func (sc *scanner) expectsSecret(i int) bool {
	const lookback = 128
	return len(sc.prior) == 2 && sc.prior[0] == '-' || at(sc.s, i-1) == ':' && isAlnum(at(sc.s, i-2)) ||
		speaksOfSecrets(sc.s[max(0, i-lookback):i]) || speaksOfSecrets(sc.prior) || speaksOfSecrets(sc.earlier)
}

func speaksOfSecrets(text string) bool {
	text = strings.ToLower(text)
	for _, sign := range [...]string{"pass", "pw", "secret", "token", "key", "auth", "cred", "login", "session", "crypt", "jwt"} {
		if strings.Contains(text, sign) {
			return true
		}
	}
	return false
}

func isBase64(c byte) bool { return isToken(c) || c == '+' || c == '/' }

// isRandom reports whether s changes between small letters, capitals and digits more
// often than a name does. A digest has one case only, and so is not random here.
func isRandom(s string) bool {
	const longestPiece, perSeparator = 3, 8
	if len(s) < shortestRandom || span(s, 0, isBase64) < len(s) {
		return false
	}
	var small, capitals, digits, pieces int
	for i := range len(s) {
		switch c, before := s[i], at(s, i-1); {
		case isDigit(c):
			if digits++; !isDigit(before) {
				pieces++
			}
		case isUpper(c):
			if capitals++; !isUpper(before) {
				pieces++
			}
		case isLetter(c):
			if small++; !isLetter(before) {
				pieces++
			}
		}
	}
	separators := len(s) - small - capitals - digits
	return small > 1 && capitals > 1 && digits > 0 && pieces*longestPiece > len(s) && separators*perSeparator <= len(s)
}
