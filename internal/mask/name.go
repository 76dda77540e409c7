package mask

import "strings"

// secretName reports whether a variable, a flag, a header or a key that is called
// name is likely to hold a secret.
func secretName(name string) bool {
	const (
		secrets = " pass pw pwd psk pat pin otp auth authorization bearer jwt cookie cookies creds credential credentials" +
			" apikey authkey accesskey privatekey secretkey sessionid phpsessid jsessionid mnemonic masterauth "
		keys = " api access private priv license licence signing encryption master account shared subscription" +
			" app application client service session consumer deploy auth admin functions ssh gpg certificate preshared "
		aboutOne = " file files path dir url uri endpoint host port name names id ids arn stdin fd env var type kind format" +
			" mode method provider helper command cmd length len size count limit max ttl timeout expiry expires" +
			" user username email sock socket enabled required policy usage field header jar prompt" +
			" go py js ts rs rb java c h txt md json yaml yml toml sh "
	)
	var buf [8]string
	parts := splitName(buf[:0], name)
	if len(parts) == 0 || name == "PWD" {
		return false
	}
	if len(parts) > 1 && isConstant(name) && oneOf(parts[len(parts)-1], " json b base ") {
		parts = parts[:len(parts)-1] // CREDENTIALS_JSON and KEY_B64 say only how it is written
	}
	if len(parts) > 1 && (oneOf(parts[len(parts)-1], aboutOne) && parts[len(parts)-2] != "session" ||
		oneOf(parts[0], " no ask with show use skip max num has is ")) {
		return false
	}
	for i, part := range parts {
		last := i == len(parts)-1
		switch {
		case hasAnySuffix(part, "password", "passwords", "passwd", "passphrase", "passcode", "secret", "token"),
			last && strings.HasSuffix(part, "pass") && !hasAnySuffix(part, "bypass", "compass", "askpass"),
			last && isConstant(name) && oneOf(part, " secrets tokens webhook salt pk "),
			last && i > 0 && part == "session" && oneOf(parts[0], " bw op "),
			i > 0 && (part == "phrase" && oneOf(parts[i-1], " seed recovery ") || part == "login" && strings.HasSuffix(parts[i-1], "sonar")),
			last && oneOf(part, secrets),
			part == "key" && i > 0 && oneOf(parts[i-1], keys), part == "keys" && last && i > 0 && parts[i-1] == "api",
			part == "key" && last && isConstant(name) && (i == 0 || !oneOf(parts[i-1], " public pub primary sort cache ")):
			return true
		}
	}
	return false
}

// splitName appends the words of a name in lower case: "x-apiKey2" has x, api, key.
func splitName(parts []string, name string) []string {
	for i := 0; i < len(name); {
		if !isLetter(name[i]) {
			i++
			continue
		}
		end := span(name, i, isUpper)
		if end-i > 1 && isLetter(at(name, end)) {
			end-- // APIKey
		} else {
			end = span(name, end, func(c byte) bool { return isLetter(c) && !isUpper(c) })
		}
		parts, i = append(parts, strings.ToLower(name[i:end])), end
	}
	return parts
}

// isConstant reports whether name is spelled like a variable of the environment.
func isConstant(name string) bool {
	return span(name, 0, func(c byte) bool { return isUpper(c) || isDigit(c) || c == '_' }) == len(name)
}

func hasAnySuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}
