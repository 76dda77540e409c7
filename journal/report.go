package journal

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/wasmapprove/wasmapprove/internal/term"
)

// A Report is what a replay found. It does not grow with the journal.
type Report struct {
	// Entries is the sum of the next four. Same and Different were replayed.
	// Masked ones cannot be, and Incomplete ones differ and depend on an earlier
	// entry that the inputs lack. A refusal before any session counts as Same.
	Entries    int `json:"entries"`
	Same       int `json:"same"`
	Different  int `json:"different"`
	Masked     int `json:"masked"`
	Incomplete int `json:"incomplete"`

	// OtherPolicy counts the entries that were replayed under another policy than
	// their own, and OtherAnalyser those whose scripts another version had read.
	OtherPolicy   int `json:"other_policy"`
	OtherAnalyser int `json:"other_analyser"`

	// Torn and Malformed count the lines that are no entry. Problems has the errors
	// of the first few.
	Torn      int      `json:"torn"`
	Malformed int      `json:"malformed"`
	Problems  []string `json:"problems"`

	// Differences has the first of the Different entries.
	Differences []Example `json:"differences"`

	// Of the Different entries, these fare otherwise. The rest differ only in what
	// is said of them. Groups has them by change, and then the largest first.
	NewlyForbidden int     `json:"newly_forbidden"`
	NewlyAsked     int     `json:"newly_asked"`
	NewlyAllowed   int     `json:"newly_allowed"`
	OtherChanges   int     `json:"otherwise_changed"`
	Groups         []Group `json:"changes"`
}

// A Group is the entries that one rule changes in one way.
type Group struct {
	Change   Change    `json:"change"`
	Rule     string    `json:"rule"` // empty if no rule is the cause
	Count    int       `json:"count"`
	Examples []Example `json:"examples"`
}

// An Example is an entry that differs. It has the agent's text: escape that.
type Example struct {
	Place
	Time        time.Time    `json:"time,omitzero"`
	CallID      string       `json:"call_id,omitempty"`
	Subject     string       `json:"subject"`
	Was         Effect       `json:"was"`
	Now         Effect       `json:"now"`
	Differences []Difference `json:"differences"`
}

// Changed returns how many entries fare otherwise than they did.
func (r *Report) Changed() int {
	return r.NewlyForbidden + r.NewlyAsked + r.NewlyAllowed + r.OtherChanges
}

// A tally makes a report of steps.
type tally struct {
	Report
	examples int
	groups   map[groupKey]int // index in Groups
}

type groupKey struct {
	change Change
	rule   string
}

func newTally(examples int) *tally {
	return &tally{
		Report:   Report{Problems: []string{}, Differences: []Example{}, Groups: []Group{}},
		examples: examples, groups: map[groupKey]int{},
	}
}

func (t *tally) problem(err error) {
	const maxProblems = 5
	if errors.Is(err, ErrTorn) {
		t.Torn++
	} else {
		t.Malformed++
	}
	if len(t.Problems) < maxProblems {
		t.Problems = append(t.Problems, err.Error())
	}
}

func (t *tally) add(s *Step) {
	t.Entries++
	if s.Was.Analyser != analyser {
		t.OtherAnalyser++
	}
	if !slices.EqualFunc(s.Was.Policy, s.Now.Policy, func(a, b Layer) bool { return a.Digest == b.Digest }) {
		t.OtherPolicy++
	}
	switch {
	case s.Was.Inexact:
		t.Masked++
	case s.Differences == nil:
		t.Same++
	case s.Incomplete:
		t.Incomplete++
	default:
		if t.Different++; len(t.Differences) < t.examples {
			t.Differences = append(t.Differences, exampleOf(s))
		}
		t.change(s)
	}
}

func (t *tally) change(s *Step) {
	switch s.Change {
	case NoChange:
		return
	case NewlyForbidden:
		t.NewlyForbidden++
	case NewlyAsked:
		t.NewlyAsked++
	case NewlyAllowed:
		t.NewlyAllowed++
	default:
		t.OtherChanges++
	}
	key := groupKey{s.Change, s.Rule}
	i, ok := t.groups[key]
	if !ok {
		i = len(t.Groups)
		t.groups[key], t.Groups = i, append(t.Groups, Group{Change: s.Change, Rule: s.Rule, Examples: []Example{}})
	}
	g := &t.Groups[i]
	if g.Count++; len(g.Examples) < t.examples {
		g.Examples = append(g.Examples, exampleOf(s))
	}
}

func exampleOf(s *Step) Example {
	const subjectBytes = 400
	return Example{
		Place: s.Was.Place, Time: s.Was.Time, CallID: s.Was.CallID, Subject: term.Shorten(s.Was.Subject(), subjectBytes),
		Was: s.Was.Effect(), Now: s.Now.Effect(), Differences: s.Differences,
	}
}

func (t *tally) finish() *Report {
	order := []Change{NewlyForbidden, NewlyAsked, NewlyAllowed, OtherChange}
	slices.SortFunc(t.Groups, func(a, b Group) int {
		return cmp.Or(slices.Index(order, a.Change)-slices.Index(order, b.Change), b.Count-a.Count, strings.Compare(a.Rule, b.Rule))
	})
	return &t.Report
}
