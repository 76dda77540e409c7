package abi

import "strings"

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
