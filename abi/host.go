package abi

import (
	"fmt"
	"strings"
	"unicode"
)

// CleanHost returns a host as rules see it: in lower case, with no port, no
// brackets and no final dot.
func CleanHost(host string) string {
	host = strings.TrimSpace(host)
	if inside, ok := strings.CutPrefix(host, "["); ok {
		host, _, _ = strings.Cut(inside, "]")
	} else if name, port, _ := strings.Cut(host, ":"); name != "" && port != "" && strings.Trim(port, "0123456789") == "" {
		host = name
	}
	return strings.ToLower(strings.TrimSpace(strings.TrimRight(host, ".")))
}

// CleanProtocol returns "http", "https", "socks5_tcp" or "socks5_udp" for any
// spelling that Codex has for one of them, and "https" for none at all. Other
// text it returns as it is.
func CleanProtocol(protocol string) string {
	switch strings.ToLower(protocol) {
	case "http":
		return "http"
	case "", "https", "https_connect", "http-connect":
		return "https"
	case "socks5_tcp", "socks5-tcp", "socks5tcp":
		return "socks5_tcp"
	case "socks5_udp", "socks5-udp", "socks5udp":
		return "socks5_udp"
	}
	return protocol
}

// checkConnection refuses what is more or less than a host, such as a URL, since
// that would match no rule about the host in it.
func checkConnection(host, protocol string) error {
	foreign := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`/\?#@`, r)
	}
	if CleanHost(host) == "" || strings.ContainsFunc(strings.TrimSpace(host), foreign) {
		return fmt.Errorf("host: %.64q is not a host name or an address", host)
	}
	switch CleanProtocol(protocol) {
	case "http", "https", "socks5_tcp", "socks5_udp":
		return nil
	}
	return fmt.Errorf("protocol: unknown value %.64q (want http, https, socks5_tcp or socks5_udp)", protocol)
}
