package agent

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

const (
	maxURLs     = 100
	maxURLBytes = 256 << 10 // in free text, one may lie within another
)

// fetch returns network access to the host of each URL.
func (r *reader) fetch(urls ...string) (actions []abi.Action) {
	if len(urls) > maxURLs {
		r.fail(fmt.Errorf("it has more than the limit of %d URLs", maxURLs))
		return nil
	}
	for _, u := range urls {
		a, err := accessOf(u)
		r.fail(err)
		if !slices.ContainsFunc(actions, func(b abi.Action) bool { return b.Host == a.Host }) {
			actions = append(actions, r.one(a)...)
		}
	}
	return actions
}

// urlsIn returns the web addresses in free text, each to the end of its word. It
// stops at one too many.
func urlsIn(text string) (urls []string) {
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		for i := 0; i < len(word) && len(urls) <= maxURLs; i++ {
			if rest := word[i:]; strings.HasPrefix(rest, "http:") || strings.HasPrefix(rest, "https:") {
				if _, after, _ := strings.Cut(rest, ":"); strings.Trim(after, `/\`+punctuation) != "" {
					urls = append(urls, rest)
				}
			}
		}
	}
	return urls
}

// withRawGitHub adds the host from which Gemini gets a file that a URL shows on GitHub.
func withRawGitHub(urls []string) []string {
	if slices.ContainsFunc(urls, func(u string) bool {
		a, _ := accessOf(u)
		return a.Host == "github.com" && strings.Contains(u, "/blob/")
	}) {
		return append(urls, "https://raw.githubusercontent.com")
	}
	return urls
}

// punctuation ends a host in a sentence.
const punctuation = ",;!()]<>}\"'`*"

// accessOf finds the host of a URL where the clients' parser does, which is more
// forgiving than Go's. It refuses a spelling that only that parser would map to
// another, such as a number for an address.
func accessOf(rawURL string) (abi.Action, error) {
	if len(rawURL) > maxURLBytes {
		return abi.Action{}, fmt.Errorf("a URL is over the limit of %d KiB", maxURLBytes>>10)
	}
	clean := strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/").Replace(strings.TrimSpace(rawURL))
	scheme, rest, _ := strings.Cut(strings.ToLower(clean), ":")
	authority := strings.TrimLeft(rest, "/")
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	host, port := splitPort(authority[strings.LastIndexByte(authority, '@')+1:])
	host, err := url.PathUnescape(host)
	if host = abi.CleanHost(host); err != nil || !plainHost(host) {
		return abi.Action{}, fmt.Errorf("cannot tell the host of %.100q: write it in plain ASCII, or as a plain address", rawURL)
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		host = addr.Unmap().String()
	}
	a := abi.Action{Kind: abi.NetworkAccess, Host: host, Protocol: "https", Port: port}
	if scheme == "http" || scheme == "ws" {
		a.Protocol = "http"
	}
	return a, nil
}

func splitPort(authority string) (host string, port uint16) {
	end := strings.IndexAny(authority+":", ":"+punctuation)
	if strings.HasPrefix(authority, "[") {
		end = strings.IndexByte(authority, ']') + 1
	}
	// The clients take most punctuation for part of a name, so it ends none that goes on.
	if strings.Contains(strings.TrimRight(authority[end:], "."+punctuation), ".") {
		return authority, 0
	}
	n, _ := strconv.ParseUint(strings.Trim(authority[end:], ":."+punctuation), 10, 16)
	return authority[:end], uint16(n)
}

func plainHost(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	last := host[strings.LastIndexByte(host, '.')+1:]
	numeric := strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x")
	return !numeric && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}
