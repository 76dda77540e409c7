package approval

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// An Amendment is a rule that a user adds by answering a prompt. It has a
// Prefix, a Host or a Tool.
type Amendment struct {
	// Prefix allows commands, with no prompt and no sandbox.
	Prefix []string `json:"prefix,omitempty"`

	// Host is allowed, or with Deny forbidden, on any port.
	Host     string `json:"host,omitempty"`
	Protocol string `json:"protocol,omitempty"`
	Deny     bool   `json:"deny,omitempty"`

	// Tool is allowed with any arguments. It is spelled mcp__SERVER__TOOL.
	Tool string `json:"tool,omitempty"`
}

// A Store keeps amendments for later sessions. Package filestore has one.
type Store interface {
	Save(a Amendment) error
}

// Source returns a as one line of a rules file, with no line end. Prefixes and
// hosts are in the form that Codex writes. It is an error if no rule can say a.
func (a Amendment) Source() (string, error) {
	if err := a.validate(); err != nil {
		return "", err
	}
	quote := func(s string) string { return string(abi.AppendString(nil, s)) }
	switch r := a.rule(); r.Kind {
	case abi.PrefixRule:
		words := make([]string, len(a.Prefix))
		for i, word := range a.Prefix {
			words[i] = quote(word)
		}
		return `prefix_rule(pattern=[` + strings.Join(words, ", ") + `], decision="allow")`, nil
	case abi.NetworkRule:
		action := AllowHost
		if a.Deny {
			action = DenyHost
		}
		return fmt.Sprintf(`network_rule(host=%s, protocol=%q, decision=%q, justification=%s)`,
			quote(a.Host), a.Protocol, action, quote(r.Justification)), nil
	default:
		return fmt.Sprintf(`rule(id=%s, when=tool(%s), decision="allow")`, quote(r.ID), quote(a.Tool)), nil
	}
}

// validate keeps out of a rules file what would break it, or mean more there.
func (a Amendment) validate() error {
	switch {
	case len(a.Prefix) > 0:
		if !utf8.ValidString(strings.Join(a.Prefix, " ")) {
			return errors.New("the prefix is not UTF-8")
		}
	case a.Host != "":
		if !onlyOf(a.Host, "-._:") || strings.Count(a.Host, ":") == 1 || a.Host != abi.CleanHost(a.Host) {
			return fmt.Errorf("%q is not a host name or address", a.Host)
		}
		_, err := lookup("protocol", []string{"http", "https", "socks5_tcp", "socks5_udp"}, a.Protocol)
		return err
	case a.Tool == "":
		return errors.New("the amendment is empty")
	case !onlyOf(a.Tool, "-._:/"):
		return fmt.Errorf("%q is not the name of a tool", a.Tool)
	}
	return nil
}

// onlyOf reports whether s has nothing but ASCII letters, digits and marks.
func onlyOf(s, marks string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(marks, r)
	})
}

// rule returns what the compiler would make of a's source.
func (a Amendment) rule() ruleset.Rule {
	r := ruleset.Rule{Rule: abi.Rule{Decision: abi.Allow, File: amendmentsName}}
	switch {
	case len(a.Prefix) > 0:
		r.Kind, r.BypassSandbox = abi.PrefixRule, true
		for _, word := range a.Prefix {
			r.Pattern = append(r.Pattern, []string{word})
		}
	case a.Host != "":
		verb, protocol := "Allow ", a.Protocol
		if a.Deny {
			verb, r.Decision = "Deny ", abi.Forbidden
		}
		if protocol == "https" {
			protocol = "https_connect"
		}
		r.Kind, r.Pattern, r.Justification = abi.NetworkRule, [][]string{{a.Host}}, verb+protocol+" access to "+a.Host
	default:
		r.Kind, r.ID = abi.ConditionRule, "always."+a.Tool
		r.Condition = &ruleset.Condition{Op: ruleset.Tool, Globs: []string{a.Tool}}
	}
	return r
}

const (
	amendmentsName = "amendments"
	networkWarning = "Failed to apply network policy amendment: "
)

// amend saves the call's amendment and puts it in force, or does neither. A
// failure is only a warning, but for an allowed host. session.mu is held.
func (c *call) amend() {
	o, a := &c.Outcome, c.amendment
	err := a.validate()
	if err == nil {
		err = c.session.rules.add(a.rule(), c.Seq, func() error { return c.save(*a) })
	}
	switch {
	case err == nil:
		o.Amendment = a
	case len(a.Prefix) > 0:
		o.Warning = "Failed to apply execpolicy amendment: " + err.Error()
	case a.Host == "":
		o.Warning = "Failed to apply MCP policy amendment: " + err.Error()
	default:
		if o.Warning = networkWarning + err.Error(); !a.Deny {
			c.conclude(o.By, ReviewDecision{Rejection: o.Warning})
		}
	}
}

func (c *call) save(a Amendment) error {
	if store := c.session.config.Store; store != nil && c.past == nil {
		if err := store.Save(a); err != nil {
			c.SaveError = "cannot save it: " + err.Error()
		}
	}
	if c.SaveError != "" {
		return errors.New(c.SaveError)
	}
	return nil
}
