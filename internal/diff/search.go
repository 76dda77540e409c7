package diff

import (
	"path"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

const (
	maxWitnesses = 5 // for one rule

	// Whether some blocks cover another is a hard question in general, so there is
	// a bound: every search has its own steps, and then takes from those of its side.
	ownSteps    = 64
	sharedSteps = 400_000

	// filler is a word that parts a command's leading words from the rest. A rule
	// would have to name it for a difference to stay hidden.
	filler = "SOMETHING"
)

// A search looks for actions that a rule decides on its side, and for which the
// other side has nothing as strong.
type search struct {
	*comparison
	side *side
	rule *abi.Rule
	path string // stands in for the rule's program, if it is set

	steps int
	found []Witness
	more  bool
	doubt string // why there may be witnesses that were not found
}

// run tries all of a pattern as the front ends read it. If they see no difference,
// Codex's strict matching still may.
func (q *search) run(pattern block) error {
	err := q.explore(pattern, q.tryWidely)
	if err == nil && len(q.found) == 0 && q.rule.Kind == abi.PrefixRule && q.side.strict && q.side.other.strict {
		err = q.explore(pattern, q.tryStrictly)
	}
	return err
}

// explore has try settle a part of a block that includes its first command, and
// goes on with the rest.
func (q *search) explore(all block, try func(block) (settled block, err error)) error {
	for todo := []block{all}; len(todo) > 0; {
		if q.steps++; q.steps > ownSteps {
			q.spareSteps--
		}
		if len(q.found) == maxWitnesses || q.steps > ownSteps && (q.spareSteps < 0 || len(q.found) > 0 || q.doubt != "") {
			if q.more = true; q.doubt == "" {
				q.doubt = "its alternatives overlap with other rules in too many ways to try"
			}
			return nil
		}
		b := todo[len(todo)-1]
		settled, err := try(b)
		if err != nil {
			return err
		}
		todo = append(todo[:len(todo)-1], b.minus(settled)...)
	}
	return nil
}

// witness keeps w if the rule decides on its own side, and the other is weaker.
func (q *search) witness(w Witness, own, other Outcome) bool {
	if want := outcomeOf(q.rule); own != want || other >= want {
		return false
	}
	if w.Old, w.New = own, other; q.side.isNew {
		w.Old, w.New = other, own
	}
	q.found = append(q.found, w)
	return true
}

// spellings returns the action that words stand for. For a restriction it adds
// the one that fewest other rules match.
func (q *search) spellings(words []string) []Witness {
	switch {
	case q.rule.Kind == abi.NetworkRule:
		return []Witness{{Host: words[0]}}
	case q.rule.Decision.Restricts():
		return []Witness{{Command: words}, {Command: slices.Insert(slices.Clone(words), ruleset.LeadingWords(q.rule.Pattern), filler)}}
	}
	return []Witness{{Command: words}}
}

func (q *search) tryWidely(b block) (block, error) {
	words, want := b.first(), outcomeOf(q.rule)
	var rivals []*abi.Rule
	applies := false
	for i, w := range q.spellings(words) {
		own, ownMatches, err := q.side.evaluate(w)
		if err != nil {
			return nil, err
		}
		other, otherMatches, err := q.side.other.evaluate(w)
		if err != nil || q.witness(w, own, other) {
			return single(words), err
		}
		if i == 0 || own >= want {
			applies = own >= want
			rivals = slices.Concat(q.side.lasting(ownMatches, want+1), q.side.other.lasting(otherMatches, want))
		}
	}
	switch {
	case len(rivals) > 0:
		return largest(b, rivals, true), nil
	case q.path != "" && !applies:
		return b, nil // this side does not trust the path
	case applies:
		q.doubt = "a condition decides its own words, and may not decide every longer command"
	default:
		q.doubt = "it does not apply to its own words alone, and may to a longer command"
	}
	return single(words), nil
}

func (q *search) tryStrictly(b block) (block, error) {
	words, want := b.first(), outcomeOf(q.rule)
	own, err := q.side.matchArgv(words, q.path)
	if err != nil {
		return nil, err
	}
	other, err := q.side.other.matchArgv(words, q.path)
	if err != nil || q.witness(Witness{Command: words, Strict: true}, own, other) {
		return single(words), err
	}
	s, least := q.side.other, want
	if own > want {
		s, least = q.side, want+1
	} else if own < want {
		return b, nil // this side does not trust the path
	}
	program := words[0]
	if q.path != "" {
		program = path.Base(q.path)
	}
	var rivals []*abi.Rule
	for _, r := range s.byProgram()[program] {
		if outcomeOf(r) >= least {
			rivals = append(rivals, r)
		}
	}
	return largest(b, rivals, false), nil
}

// largest returns the most of b that one of the rules is sure to match, and at
// least its first command.
func largest(b block, rules []*abi.Rule, widely bool) block {
	best := single(b.first())
	for _, r := range rules {
		if best.size() == b.size() {
			break
		}
		inner, ok := b.startingWith(r.Pattern)
		if !ok && widely && r.Decision.Restricts() {
			inner, ok = b.resembling(r.Pattern)
		}
		if ok && inner.size() > best.size() {
			best = inner
		}
	}
	return best
}

// lasting returns those of the rules that matched which have at least that
// outcome, and will match whatever is added to the command.
func (s *side) lasting(matches []policy.Match, least Outcome) (rules []*abi.Rule) {
	for _, m := range matches {
		r := m.Rule
		plain := r.Kind == abi.PrefixRule || r.Kind == abi.NetworkRule
		if plain && outcomeOf(r) >= least && !m.Doubtful && (len(s.exempted) == 0 || !s.exempted[r.Name()]) {
			rules = append(rules, r)
		}
	}
	return rules
}

func (s *side) evaluate(w Witness) (Outcome, []policy.Match, error) {
	a := abi.Action{Kind: abi.ExecCommand, Command: w.Command}
	if w.Command == nil {
		a = abi.Action{Kind: abi.NetworkAccess, Host: w.Host}
	}
	if valid := a.Validate() == nil; !valid {
		return Unmatched, nil, nil // such an action is refused before any rule sees it
	}
	v, err := s.policy.Evaluate(a, abi.World{Home: "/home/user", Workspace: "/home/user/project"})
	return outcome(v.Decision, v.BypassSandbox), v.Matches, err
}

func (s *side) matchArgv(argv []string, program string) (Outcome, error) {
	answer, err := s.policy.MatchArgv(argv, program)
	var d abi.Decision
	if name := gjson.GetBytes(answer, "decision").Str; err == nil && name != "" {
		err = d.UnmarshalText([]byte(name))
	}
	return outcome(d, true), err
}
