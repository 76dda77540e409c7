package rules

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/internal/dialect"
)

// Codex's three builtins. Their checks are in its order, and in its words.

func prefixRule(c call) error {
	var (
		pattern, match, notMatch list
		justification            optional
		decision                 = "allow"
	)
	err := c.unpack("pattern", &pattern, "decision?", &decision, "match?", &match, "not_match?", &notMatch, "justification?", &justification)
	if err != nil {
		return err
	}
	r := abi.Rule{Justification: justification.text}
	if r.Decision, err = decide(decision, "allow", "prompt", "forbidden"); err != nil {
		return err
	}
	if err := justification.checkFilled("justification"); err != nil {
		return err
	}
	if r.Pattern, err = words(pattern); err != nil {
		return fmt.Errorf("invalid pattern element: %w", err)
	}
	if len(r.Pattern) == 0 {
		return errors.New("invalid pattern element: pattern cannot be empty")
	}
	if err := c.record(r, nil); err != nil {
		return err
	}
	return c.examples(&c.suite.Commands, match, notMatch, commandExample)
}

func hostExecutable(c call) error {
	var (
		name  string
		paths list
	)
	if err := c.unpack("name", &name, "paths", &paths); err != nil {
		return err
	}
	clean, err := executablePaths(name, paths)
	if err != nil {
		return fmt.Errorf("invalid rule: host_executable %w", err)
	}
	return c.record(abi.Rule{ID: name, Pattern: [][]string{clean}}, nil)
}

func executablePaths(name string, l list) ([]string, error) {
	switch {
	case name == "":
		return nil, errors.New("name cannot be empty")
	case name == "." || name == ".." || strings.Contains(name, "/"):
		return nil, fmt.Errorf("name must be a bare executable name (got %s)", name)
	}
	paths, err := l.strings("paths must be strings")
	if err != nil {
		return nil, err
	}
	for i, p := range paths {
		if !path.IsAbs(p) {
			return nil, fmt.Errorf("paths must be absolute (got %s)", p)
		}
		if paths[i] = path.Clean(p); path.Base(paths[i]) != name {
			return nil, fmt.Errorf("path `%s` must have basename `%s`", p, name)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

func networkRule(c call) error {
	var (
		host, protocol, decision string
		justification            optional
	)
	err := c.unpack("host", &host, "protocol", &protocol, "decision", &decision, "justification?", &justification)
	if err != nil {
		return err
	}
	if !slices.Contains([]string{"http", "https", "https_connect", "http-connect", "socks5_tcp", "socks5_udp"}, protocol) {
		return fmt.Errorf("invalid rule: network_rule protocol must be one of http, https, socks5_tcp, socks5_udp (got %s)", protocol)
	}
	r := abi.Rule{Justification: justification.text, Pattern: [][]string{{abi.CleanHost(host)}}}
	if r.Decision, err = decide(decision, "allow", "prompt", "forbidden", "deny"); err != nil {
		return err
	}
	if err := justification.checkFilled("justification"); err != nil {
		return err
	}
	if err := checkHost(strings.TrimSpace(host)); err != nil {
		return fmt.Errorf("invalid rule: network_rule host %w", err)
	}
	return c.record(r, nil)
}

func checkHost(host string) error {
	if strings.ContainsAny(host, "/?#") {
		return errors.New("must be a hostname or IP literal (without scheme or path)")
	}
	if strings.HasPrefix(host, "[") {
		_, suffix, closed := strings.Cut(host, "]")
		if !closed {
			return errors.New("has an invalid bracketed IPv6 literal")
		}
		if suffix != "" && !isPort(suffix) {
			return fmt.Errorf("contains an unsupported suffix: %s", host)
		}
	}
	switch host = abi.CleanHost(host); {
	case host == "":
		return errors.New("cannot be empty")
	case strings.Contains(host, "*"):
		return dialect.Hintf(`for a glob, use rule() with host("*.example.com")`, "must be a specific host; wildcards are not allowed")
	case strings.ContainsFunc(host, unicode.IsSpace):
		return errors.New("cannot contain whitespace")
	}
	return nil
}

// isPort reports whether s is a colon and digits.
func isPort(s string) bool { return len(s) > 1 && strings.TrimRight(s, "0123456789") == ":" }
