package mask

import (
	"path"
	"strings"
)

// printed masks what echo prints at start, if a program reads it as a password, or
// it goes to a file that is named like one.
func (sc *scanner) printed(i, start int) int {
	line := nearby(sc.s, start)
	if !strings.ContainsAny(line, "|>") || !pipedToReader(line) && !savedAsSecret(line) {
		return start
	}
	if word, _, _ := strings.Cut(line, " "); word == "-n" || word == "-e" || strings.Contains(word, "%s") {
		start = span(sc.s, start+len(word), isBlank)
	}
	return sc.value(wantSecret, i, start)
}

func pipedToReader(line string) bool {
	printed, reader, ok := strings.Cut(line, "| ")
	if !ok {
		printed, reader, _ = strings.Cut(line, "|")
	}
	reader, _, _ = strings.Cut(reader, ";")
	reader, _, _ = strings.Cut(reader, "&&")
	if grouped := hasAnySuffix(printed, ") ", "} "); !grouped && (strings.Contains(printed, "&&") || strings.Contains(printed, "; ")) {
		return false
	}
	basicAuth := strings.HasPrefix(reader, "base64") && strings.Count(printed, ":") == 1 && !strings.Contains(printed, ": ")
	return basicAuth || readsSecret(" "+reader)
}

func savedAsSecret(line string) bool {
	printed, file, _ := strings.Cut(line, "> ")
	file = path.Base(file[:span(file, 0, func(c byte) bool { return c > ' ' && !in(c, ";&|)") })])
	return !strings.Contains(printed, "; ") && !strings.Contains(printed, "&&") && secretName(strings.TrimSuffix(file, ".txt"))
}

// hereString masks the word after the <<< at i, if its command reads it as a password.
func (sc *scanner) hereString(i int) int {
	before, start := sc.s[max(0, i-reach):i], span(sc.s, i+len("<<<"), isBlank)
	if !readsSecret(before[strings.LastIndexAny(before, ";|&\n")+1:]) {
		return start
	}
	return sc.value(wantSecret, i, start)
}

// readsSecret reports whether a command takes a password on its standard input.
func readsSecret(command string) bool {
	for _, sign := range [...]string{"-stdin", "--with-token", "sudo -S", "passwd", "secret set", "secret put", "--passphrase-fd",
		"cryptsetup ", "kinit", " su ", "ftp -", "vault login", "secret create", "secrets create", "secret-tool store"} {
		if n := strings.Index(command, sign); n >= 0 && !strings.HasSuffix(command[:n], "etc/") {
			return true
		}
	}
	return false
}
