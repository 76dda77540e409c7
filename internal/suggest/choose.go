package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A Result is what a survey suggests.
type Result struct {
	Prompts     int          `json:"prompts"` // in the journal
	Saved       int          `json:"saved"`   // by all the suggestions together
	Suggestions []Suggestion `json:"suggestions"`

	// Untried counts the prompts that came after too many distinct ones to be replayed.
	Untried int `json:"untried,omitempty"`
}

// A Suggestion is one rule, or the few that a script needs together.
type Suggestion struct {
	Rules []string `json:"rules"` // lines of a rules file

	// Saves counts the prompts that the rules remove, and earlier suggestions do not.
	Saves   int    `json:"saves"`
	Example string `json:"example"`

	LiftsSandbox bool `json:"lifts_sandbox"`
}

const (
	leastSaved = 2  // a rule for one prompt is no simpler than answering it
	mostRules  = 3  // in one suggestion
	mostTrials = 16 // in a round; the first that saves enough ends it
)

// A move is a suggestion that has not been measured yet.
type move struct {
	rules    []rule
	estimate int
}

func (m *move) text() (lines []string) {
	for _, r := range m.rules {
		lines = append(lines, r.source)
	}
	return lines
}

// Suggest returns at most so many suggestions, the best first.
func (s *Survey) Suggest(most int) (*Result, error) {
	result := &Result{Prompts: s.total, Untried: s.untried, Suggestions: []Suggestion{}}
	_, open := ask(s.session, s.prompts)
	var chosen []string
	for len(result.Suggestions) < most {
		next, rest, err := s.round(chosen, open)
		if next == nil || err != nil {
			return result, err
		}
		chosen, open = append(chosen, next.Rules...), rest
		result.Saved += next.Saves
		result.Suggestions = append(result.Suggestions, *next)
	}
	return result, nil
}

// round returns the next suggestion, if there is one, and the prompts that it leaves.
func (s *Survey) round(chosen []string, open []*prompt) (*Suggestion, []*prompt, error) {
	moves := s.moves(open)
	for _, m := range moves[:min(len(moves), mostTrials)] {
		next := Suggestion{Rules: m.text(), LiftsSandbox: slices.ContainsFunc(m.rules, func(r rule) bool { return r.bypass })}
		if slices.ContainsFunc(next.Rules, func(line string) bool { return slices.Contains(chosen, line) }) {
			continue
		}
		saved, rest, err := s.try(slices.Concat(chosen, next.Rules), open)
		if err != nil {
			return nil, nil, err
		}
		for _, p := range saved {
			next.Saves += p.count
		}
		if next.Saves >= leastSaved {
			next.Example = slices.MaxFunc(saved, func(a, b *prompt) int { return a.count - b.count }).subject
			return &next, rest, nil
		}
	}
	return nil, nil, nil
}

// moves returns the sets of rules that would each end some prompt, the most
// promising for their size first.
func (s *Survey) moves(open []*prompt) []move {
	d, index := newDrafter(s, open), map[string]int{}
	var moves []move
	for _, p := range open {
		m, ok := d.moveFor(p)
		if !ok {
			continue
		}
		key := strings.Join(m.text(), "\n")
		if _, ok := index[key]; !ok {
			index[key], moves = len(moves), append(moves, m)
		}
		moves[index[key]].estimate += p.count
	}
	moves = slices.DeleteFunc(moves, func(m move) bool { return m.estimate < leastSaved })
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(b.estimate*len(a.rules), a.estimate*len(b.rules)) })
	return moves
}

func (d *drafter) moveFor(p *prompt) (m move, ok bool) {
	for i := range p.needs {
		r, ok := d.draft(&p.needs[i])
		if !ok {
			return m, false
		}
		m.rules = append(m.rules, r)
	}
	slices.SortFunc(m.rules, func(a, b rule) int { return strings.Compare(a.source, b.source) })
	m.rules = slices.Compact(m.rules)
	return m, 0 < len(m.rules) && len(m.rules) <= mostRules
}

// try replays prompts with more rules.
func (s *Survey) try(lines []string, prompts []*prompt) (saved, open []*prompt, err error) {
	built, err := compile.Bundle(compile.Options{}, compile.Source{Name: "suggested.rules", Text: []byte(strings.Join(lines, "\n"))})
	if err != nil {
		return nil, nil, err
	}
	b, err := bundle.Open(built.Bundle)
	if err != nil {
		return nil, nil, err
	}
	p, err := s.policy.With(policy.Layer{Name: "suggested", Level: policy.User, Bundle: b})
	if err != nil {
		return nil, nil, err
	}
	saved, open = ask(approval.NewSession(approval.Config{Policy: p}), prompts)
	return saved, open, p.Close()
}

// ask replays prompts. It returns those that go ahead unasked, and copies of
// those that still ask, with their needs.
func ask(session *approval.Session, prompts []*prompt) (saved, open []*prompt) {
	for _, p := range prompts {
		switch o := session.Replay(p.record).Outcome; o.Status {
		case approval.StatusApproved:
			saved = append(saved, p)
		case approval.StatusUnanswered:
			left := *p
			left.needs = needsOf(p, &o)
			open = append(open, &left)
		}
	}
	return saved, open
}
