// Package diff compares what two policies decide.
//
// A rule that both have cannot be the cause of a difference, so only the others
// are examined. Where the policies differ, one of them has a rule that decides
// there, and the other has nothing as strong. A prefix rule that matches a command
// also matches every longer one, so such a difference shows in a command made of
// just that rule's words. The search for one asks the modules themselves, and from
// each answer rules out a whole block of alternatives at once.
//
// Conditions and hook modules are only listed, with the way in which they can
// move a decision. The package reads no file, and builds for js/wasm.
package diff

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A Report is what changed. It is empty only if the policies decide alike.
type Report struct {
	// Looser and Stricter are proven: each change has a witness.
	Looser   []Change `json:"looser"`
	Stricter []Change `json:"stricter"`

	// The others have none. Each can move decisions that way, or not at all.
	MaybeLooser   []Change `json:"maybe_looser"`
	MaybeStricter []Change `json:"maybe_stricter"`
}

// Empty reports whether there is no change.
func (r *Report) Empty() bool { return !r.Loosens() && len(r.Stricter)+len(r.MaybeStricter) == 0 }

// Loosens reports whether anything is looser, or may be.
func (r *Report) Loosens() bool { return len(r.Looser)+len(r.MaybeLooser) > 0 }

// A Change is a rule that only one of the policies has.
type Change struct {
	Rule  *abi.Rule `json:"rule"`
	Added bool      `json:"added"` // or else it is removed

	// Module is the digest of a hook's module.
	Module string `json:"module,omitempty"`

	// Witnesses has a few of the actions that are decided otherwise, and More
	// says that the search stopped short of all.
	Witnesses []Witness `json:"witnesses,omitempty"`
	More      bool      `json:"more,omitempty"`

	// Note says why there is no witness.
	Note string `json:"note,omitempty"`
}

// A Witness is a command or a host, and what the two modules said of it.
type Witness struct {
	Command []string `json:"command,omitempty"`
	Host    string   `json:"host,omitempty"`
	Old     Outcome  `json:"old"`
	New     Outcome  `json:"new"`

	// Strict says that the answers are those of Codex's strict matching, as in
	// `execpolicy check`, and that no other front end sees a difference.
	Strict bool `json:"strict,omitempty"`
}

// An Outcome is a decision, with the two kinds of allow told apart. Where rules
// with different outcomes match, the greatest holds.
type Outcome uint8

// The outcomes.
const (
	Unmatched Outcome = iota
	Allow
	Unsandboxed
	Prompt
	Forbidden
)

func (o Outcome) String() string {
	return [...]string{"unmatched", "allow", "allow without sandbox", "prompt", "forbidden"}[o]
}

// MarshalText implements [encoding.TextMarshaler].
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// looserThan puts a restriction below no rule at all, and an allow above.
func (o Outcome) looserThan(other Outcome) bool {
	freedom := [...]int{Forbidden: 0, Prompt: 1, Unmatched: 2, Allow: 3, Unsandboxed: 4}
	return freedom[o] > freedom[other]
}

func outcome(d abi.Decision, bypass bool) Outcome {
	switch {
	case d == abi.Allow && bypass:
		return Unsandboxed
	case d == abi.Allow:
		return Allow
	case d == abi.Prompt:
		return Prompt
	case d == abi.Forbidden:
		return Forbidden
	}
	return Unmatched
}

func outcomeOf(r *abi.Rule) Outcome { return outcome(r.Decision, r.BypassSandbox) }

// Compare reports what changes if after takes the place of before.
func Compare(before, after *policy.Policy) (*Report, error) {
	old, next, err := readSides(before, after)
	if err != nil {
		return nil, err
	}
	of := map[*side]*comparison{old: {spareSteps: sharedSteps}, next: {spareSteps: sharedSteps}}
	if err := both(old, next, func(s *side) error { return of[s].examineAll(s) }); err != nil {
		return nil, err
	}
	removed, added := &of[old].report, &of[next].report
	join := func(a, b []Change) []Change { return append(append(make([]Change, 0, len(a)+len(b)), a...), b...) }
	return &Report{
		join(removed.Looser, added.Looser), join(removed.Stricter, added.Stricter),
		join(removed.MaybeLooser, added.MaybeLooser), join(removed.MaybeStricter, added.MaybeStricter),
	}, nil
}

// A comparison examines the rules of one side.
type comparison struct {
	report     Report
	spareSteps int
}

func (c *comparison) examineAll(s *side) error {
	for _, r := range s.changed() {
		if err := c.examine(s, r); err != nil {
			return err
		}
	}
	return nil
}

// examine reports on a rule that s has, and the other side does not.
func (c *comparison) examine(s *side, r *abi.Rule) error {
	change := Change{Rule: r, Added: s.isNew, Module: s.module(r)}
	switch r.Kind {
	case abi.PrefixRule, abi.NetworkRule:
		return c.prove(s, change)
	case abi.HostExecutable:
		return c.provePin(s, change)
	}
	c.list(change)
	return nil
}

// prove looks for witnesses to a prefix rule or a network rule.
func (c *comparison) prove(s *side, change Change) error {
	q := search{comparison: c, side: s, rule: change.Rule}
	if err := q.run(change.Rule.Pattern); err != nil {
		return err
	}
	if change.Witnesses, change.More = q.found, q.more; len(q.found) > 0 {
		c.addProven(change)
	} else if change.Note = q.doubt; q.doubt != "" {
		c.list(change)
	}
	return nil
}

// provePin tries the rules for a program under each path that a change to its
// host executable may have let in or shut out.
func (c *comparison) provePin(s *side, change Change) error {
	name := change.Rule.ID
	rival := s.other.pins[name]
	if rival != nil && !s.isNew {
		return nil // the new one is examined for both
	}
	for _, path := range pathsAtStake(name, change.Rule, rival) {
		found, doubt, err := c.tryPath(s, name, path)
		if err != nil {
			return err
		}
		for _, w := range found {
			change.Witnesses = []Witness{w}
			c.addProven(change)
		}
		if len(found) == 0 && doubt != "" {
			c.report.MaybeLooser = append(c.report.MaybeLooser, Change{Rule: change.Rule, Added: change.Added, Note: doubt})
			break
		}
	}
	return nil
}

// tryPath returns at most one witness for each direction.
func (c *comparison) tryPath(s *side, name, path string) (found []Witness, doubt string, err error) {
	for _, s := range []*side{s, s.other} {
		if s.conditionsAllow {
			doubt = "a condition may allow this program"
		}
		for _, r := range s.byProgram()[name] {
			q := search{comparison: c, side: s, rule: r, path: path}
			if err := q.run(slices.Concat([][]string{{path}}, r.Pattern[1:])); err != nil {
				return nil, "", err
			}
			for _, w := range q.found {
				if !slices.ContainsFunc(found, func(v Witness) bool { return v.looser() == w.looser() }) {
					found = append(found, w)
				}
			}
			if q.doubt != "" {
				doubt = q.doubt
			}
		}
	}
	return found, doubt, nil
}

// pathsAtStake returns the paths that only one of two pins lists. Where there is
// no rival, any path may count, and two that pin does not list stand for them.
func pathsAtStake(name string, pin, rival *abi.Rule) []string {
	paths := slices.Concat(pin.Pattern...)
	if rival != nil {
		others := slices.Concat(rival.Pattern...)
		slices.Sort(paths)
		slices.Sort(others)
		return append(without(paths, others), without(others, paths)...)
	}
	for _, dirs := range [][]string{{"/usr/bin/", "/bin/", "/usr/local/bin/", "/usr/sbin/", "/sbin/"}, {"/opt/other/", "/opt/another/"}} {
		if i := slices.IndexFunc(dirs, func(dir string) bool { return !slices.Contains(paths, dir+name) }); i >= 0 {
			paths = append(paths, dirs[i]+name)
		}
	}
	return paths
}

func (w *Witness) looser() bool { return w.New.looserThan(w.Old) }

// addProven relies on all the witnesses of one rule pointing the same way.
func (c *comparison) addProven(change Change) {
	if change.Witnesses[0].looser() {
		c.report.Looser = append(c.report.Looser, change)
	} else {
		c.report.Stricter = append(c.report.Stricter, change)
	}
}

// list files a change that has no witness, by the worst that it can do.
func (c *comparison) list(change Change) {
	r := change.Rule
	hasModule := r.Kind == abi.Hook && r.Decision == abi.Unmatched
	permits := r.Kind == abi.Exemption || r.Decision == abi.Allow || hasModule && r.Event != abi.PreToolUse
	restricts := r.Decision.Restricts() || hasModule
	if change.Added && permits || !change.Added && restricts {
		c.report.MaybeLooser = append(c.report.MaybeLooser, change)
	} else {
		c.report.MaybeStricter = append(c.report.MaybeStricter, change)
	}
}
