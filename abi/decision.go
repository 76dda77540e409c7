package abi

import (
	"fmt"
	"slices"
)

// A Decision is what rules say about an action. Decisions are ordered by
// strictness, so the strictest of two is their max.
type Decision uint8

// The decisions. The zero value allows nothing.
const (
	Unmatched Decision = iota
	Allow
	Prompt
	Forbidden
)

var decisionNames = [...]string{"unmatched", "allow", "prompt", "forbidden"}

func (d Decision) String() string {
	if int(d) >= len(decisionNames) {
		return fmt.Sprintf("Decision(%d)", d)
	}
	return decisionNames[d]
}

// Restricts reports whether d stands in the way of an action.
func (d Decision) Restricts() bool { return d >= Prompt }

// MarshalText implements [encoding.TextMarshaler].
func (d Decision) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Decision) UnmarshalText(text []byte) error {
	i := slices.Index(decisionNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown decision %q", text)
	}
	*d = Decision(i)
	return nil
}
