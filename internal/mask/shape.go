package mask

import "strings"

// A shape is a kind of token that is known by how it starts.
type shape struct {
	prefix string
	least  int    // bytes after the prefix
	also   string // what it may have besides letters, digits, _ and -
}

// shapes has the tokens of well-known services.
var shapes = [...]shape{
	{"ghp_", 16, ""}, {"gho_", 16, ""}, {"ghu_", 16, ""}, {"ghs_", 16, ""}, {"ghr_", 16, ""}, {"github_pat_", 16, ""},
	{"glpat-", 16, "."}, {"glrt-", 16, "."}, {"gldt-", 16, ""}, {"glptt-", 16, ""}, {"glsa_", 24, ""}, {"glc_", 24, "+/="},
	{"sk-", 16, ""}, {"sk_live_", 10, ""}, {"sk_test_", 10, ""}, {"rk_live_", 10, ""}, {"rk_test_", 10, ""}, {"whsec_", 16, "+/="},
	{"xoxb-", 10, ""}, {"xoxp-", 10, ""}, {"xoxa-", 10, ""}, {"xoxr-", 10, ""}, {"xoxs-", 10, ""}, {"xoxe-", 10, ""}, {"xapp-", 10, ""},
	{"AKIA", 16, ""}, {"ASIA", 16, ""}, {"AIza", 30, ""}, {"ya29.", 20, "."}, {"GOCSPX-", 20, ""},
	{"npm_", 30, ""}, {"pypi-", 40, ""}, {"rubygems_", 40, ""}, {"dckr_pat_", 20, ""}, {"hf_", 30, ""},
	{"gsk_", 30, ""}, {"xai-", 30, ""}, {"pplx-", 30, ""}, {"r8_", 30, ""}, {"nvapi-", 30, ""},
	{"dop_v1_", 30, ""}, {"doo_v1_", 30, ""}, {"hvs.", 20, ""}, {"hvb.", 20, ""}, {"dp.pt.", 30, ""}, {"dp.st.", 30, "."},
	{"SG.", 40, "."}, {"shpat_", 24, ""}, {"shpss_", 24, ""}, {"sq0atp-", 20, ""}, {"sq0csp-", 20, ""},
	{"lin_api_", 30, ""}, {"ntn_", 30, ""}, {"sbp_", 30, ""}, {"sntrys_", 30, "+/="}, {"tskey-", 20, ""}, {"dapi", 32, ""},
	{"ATATT", 40, "="}, {"PMAK-", 40, ""}, {"pul-", 40, ""}, {"AGE-SECRET-KEY-1", 40, ""},
	{"eyJ", 24, ".="}, // JSON in base64, as a JWT starts
}

// shortestToken is the length of the shortest token of any shape.
const shortestToken = 15

// tokenAt returns the end of the token that starts at s[i], or i if none does.
func tokenAt(s string, i int) int {
	for k := range shapes {
		sh := &shapes[k]
		if s[i] != sh.prefix[0] || !strings.HasPrefix(s[i:], sh.prefix) {
			continue
		}
		start := i + len(sh.prefix)
		end := span(s, start, func(c byte) bool { return isToken(c) || in(c, sh.also) })
		end = start + len(strings.TrimRight(s[start:end], "."))
		if end-start >= sh.least && !isPhrase(s[start:end]) {
			return end
		}
	}
	return i
}

// isPhrase reports whether s is short words in lower case, as in the variable
// npm_config_fetch_retry_maxtimeout.
func isPhrase(s string) bool {
	words := 0
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == '_' || r == '-' || r == '.' }) {
		if words++; len(word) > 14 || span(word, 0, func(c byte) bool { return c-'a' < 26 }) < len(word) {
			return false
		}
	}
	return words > 2
}

// keyBlock returns the body of the private key whose first line starts at s[i].
// One with no last line runs as far as it looks like a key.
func keyBlock(s string, i int) (start, end int) {
	const begin, dashes, longestLabel = "-----BEGIN ", "-----", 48
	if !strings.HasPrefix(s[i:], begin) {
		return i, i
	}
	i += len(begin)
	label, _, ok := strings.Cut(s[i:min(len(s), i+longestLabel)], dashes)
	if !ok || !strings.Contains(label, "PRIVATE KEY") {
		return i, i
	}
	start = i + len(label) + len(dashes)
	end = span(s, start, func(c byte) bool { return !isQuote(c) })
	if n := strings.Index(s[start:], dashes); n >= 0 && strings.HasPrefix(s[start+n:], "-----END") {
		return start, start + n
	}
	return start, end
}
