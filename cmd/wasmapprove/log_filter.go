package main

import (
	"encoding"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/journal"
)

// An entryFilter is the flags that choose entries. Those that are empty pass all.
type entryFilter struct {
	since, until, session, source    string
	by, status, decision, rule, text string
}

func (f *entryFilter) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.since, "since", "", "only from `TIME` on: 90m, 7d, 2026-01-31 or RFC 3339")
	flags.StringVar(&f.until, "until", "", "only before `TIME`")
	flags.StringVar(&f.session, "session", "", "only of the session whose id starts with `ID`")
	flags.StringVar(&f.source, "source", "", "only written by `NAME`: codex, claude, gemini, run or serve")
	flags.StringVar(&f.by, "by", "", "only decided by `WHO`: policy, hook, guardian, user, cache or first_approval")
	flags.StringVar(&f.status, "status", "", "only with `STATUS`: approved, forbidden, denied, unanswered, failed...")
	flags.StringVar(&f.decision, "decision", "", "only with the rules' `DECISION`: allow, prompt, forbidden or unmatched")
	flags.StringVar(&f.rule, "rule", "", "only where a rule or a hook named like `GLOB` applied")
	flags.StringVar(&f.text, "grep", "", "only if the command, file, host or tool has `TEXT`")
}

// compile returns the test that the flags amount to.
func (f *entryFilter) compile(now time.Time) (func(*journal.Entry) bool, error) {
	var (
		by       approval.Source
		status   approval.Status
		decision abi.Decision
	)
	since, sinceErr := parseTime("since", f.since, now)
	until, untilErr := parseTime("until", f.until, now)
	err := errors.Join(sinceErr, untilErr,
		parseFlag("by", f.by, &by), parseFlag("status", f.status, &status), parseFlag("decision", f.decision, &decision))
	if err != nil {
		return nil, usageError{err}
	}
	return func(e *journal.Entry) bool {
		return (f.since == "" || !e.Time.Before(since)) && (f.until == "" || e.Time.Before(until)) &&
			strings.HasPrefix(e.SessionID, f.session) && (f.source == "" || e.Source == f.source) &&
			(f.by == "" || e.Outcome.By == by) && (f.status == "" || e.Outcome.Status == status) &&
			(f.decision == "" || e.Decision == decision) && (f.rule == "" || f.hasRule(e)) &&
			(f.text == "" || strings.Contains(e.Subject(), f.text))
	}, nil
}

func (f *entryFilter) hasRule(e *journal.Entry) bool {
	named := func(name string) bool {
		ok, _ := path.Match(f.rule, name)
		return name != "" && (ok || name == f.rule)
	}
	return named(e.Outcome.Hook) || slices.ContainsFunc(e.Matches, func(m journal.Match) bool { return named(m.Rule) })
}

func parseFlag(flag, text string, v encoding.TextUnmarshaler) error {
	if text == "" {
		return nil
	}
	if err := v.UnmarshalText([]byte(text)); err != nil {
		return fmt.Errorf("--%s: %w", flag, err)
	}
	return nil
}

// parseTime reads a time, or how long ago one was.
func parseTime(flag, text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if days, ok := strings.CutSuffix(text, "d"); ok {
		if n, err := strconv.ParseUint(days, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(n)), nil
		}
	}
	if ago, err := time.ParseDuration(text); err == nil {
		return now.Add(-ago), nil
	}
	for _, layout := range [...]string{time.DateOnly, time.DateTime, "2006-01-02 15:04", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, usagef("--%s: %q is no time: want one like 90m, 7d, 2026-01-31 or 2026-01-31T12:00:00Z", flag, text)
}
