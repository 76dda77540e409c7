package shell

import (
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

var anyHost = abi.Word{Text: "*", Glob: true}

// cutScheme returns the two sides of the :// in a URL.
func cutScheme(w word) (scheme string, rest word, ok bool) {
	scheme, text, ok := strings.Cut(w.text, "://")
	if !ok || scheme == "" || strings.ContainsAny(scheme, "/"+blanks) {
		return "", w, false
	}
	return strings.ToLower(scheme), w.with(text), true
}

// hostOf returns the host of a URL, or of an address such as user@host:22.
func hostOf(w word) abi.Word {
	_, w, _ = cutScheme(w)
	if w.split || w.open() && strings.IndexAny(w.text, "/"+unknownText) == strings.Index(w.text, unknownText) {
		return anyHost // unknown text may put an @ after any name
	}
	authority := w.spelled("")
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	if strings.Count(host, ":") == 1 {
		host, _, _ = strings.Cut(host, ":")
	}
	host = abi.CleanHost(host)
	if host == "" || strings.Contains(authority, `\`) || strings.ContainsAny(host, "*{}[]%,"+blanks) {
		return anyHost // programs differ on these
	}
	return abi.Word{Text: host}
}

// remoteHost returns the host of a place such as user@host:dir, or of a URL.
func remoteHost(w word) (abi.Word, bool) {
	if scheme, _, ok := cutScheme(w); ok {
		return hostOf(w), scheme != "file"
	}
	end := strings.IndexAny(w.text, ":/")
	if bracket := strings.Index(w.text, "]:"); bracket > 0 && !strings.Contains(w.text[:bracket], "/") {
		end = bracket + 1
	}
	if end <= 0 || w.text[end] != ':' {
		return abi.Word{}, false
	}
	return hostOf(w.with(w.text[:end])), true
}

// socketHost returns the host that bash connects to for /dev/tcp/host/port.
func socketHost(w word) (abi.Word, bool) {
	if !strings.HasPrefix(w.text, "/dev/tcp/") && !strings.HasPrefix(w.text, "/dev/udp/") {
		return abi.Word{}, false
	}
	return hostOf(w.with(w.text[len("/dev/tcp/"):])), true
}
