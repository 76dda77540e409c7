package policy

import (
	"cmp"
	"slices"
	"sync"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/internal/slab"
)

// A judge merges what the modules say about one action. It matches nothing
// itself. Judges are pooled for their buffers.
type judge struct {
	Verdict
	script  *shell.Script
	carrier []string // the action, if it is a shell that only carries a script

	hits     []hit      // by part
	states   []state    // for each part
	covers   []cover    // likewise
	partOf   []int      // for each reading
	commands [][]string // likewise, its words if a match has needed them

	reader        shell.Reader
	hidden        []abi.Reading // what writeQuery has taken out, to put back
	query, answer []byte
	fuel          int64 // what the modules may still spend

	// What a verdict keeps is taken from these.
	partSlab  slab.Of[Part]
	matchSlab slab.Of[Match]
	wordSlab  slab.Of[string]
}

// A hit is an abi.Hit with its rule looked up.
type hit struct {
	abi.Hit
	rule        *abi.Rule
	layer       *Layer
	part, order int // order is that of the layer
}

// state is what is known of a part.
type state struct {
	hits       []hit
	exemptions []hit // those of them
	children   int
	exposed    bool // only transparent commands stand above it
	runsRm     bool // it is, or runs, a forced rm

	// doubt is a restriction that an unknown word could complete. It is set for
	// the part that has the word, and uncertain for all parts above it too.
	doubt     *abi.Rule
	uncertain bool
}

var judges = sync.Pool{New: func() any { return new(judge) }}

func (j *judge) start(a *abi.Action, script *shell.Script, facts abi.Facts) {
	j.script, j.Facts = script, facts
	if argv := a.Command; len(argv) == 3 && (argv[1] == "-c" || argv[1] == "-lc") && script.Parts[0].Transparent {
		j.carrier = argv
	}
	j.states = append(j.states, make([]state, len(script.Parts))...)
	j.commands = append(j.commands, make([][]string, len(script.Readings))...)
	j.Parts = j.partSlab.Take(len(script.Parts))
	for i := range script.Parts {
		p, part := &script.Parts[i], &j.Parts[i]
		part.Parent, part.Text, part.Reading = p.Parent, p.Text, &script.Readings[p.Readings[0]]
		part.Transparent, part.Unknown = p.Transparent, p.Unknown
		for range p.Readings[1] - p.Readings[0] {
			j.partOf = append(j.partOf, i)
		}
		j.states[i].exposed = !p.Lent
		if p.Parent >= 0 {
			above := &j.states[p.Parent]
			above.children++
			j.states[i].exposed = above.exposed && j.Parts[p.Parent].Transparent
			j.Parts[p.Parent].Segment = above.exposed && !j.Parts[p.Parent].Transparent
		}
		part.Segment = j.states[i].exposed
	}
}

func (j *judge) release() {
	const keep = 1 << 16 // a judge that met a huge action is not worth its memory
	if cap(j.query) <= keep && cap(j.answer) <= keep && cap(j.partOf) <= keep {
		clear(j.hits)
		j.Verdict, j.script, j.carrier = Verdict{}, nil, nil
		j.hits, j.states, j.partOf, j.commands = j.hits[:0], j.states[:0], j.partOf[:0], j.commands[:0]
		judges.Put(j)
	}
}

// decide turns the hits into the verdict.
func (j *judge) decide(modules []*module) Verdict {
	if len(j.hits) > 0 {
		j.Matches = j.matchSlab.Take(min(len(j.hits), len(j.Parts)))[:0]
	}
	for i := range j.Parts {
		j.restrict(i)
		j.askIfUnreadable(i, modules)
	}
	for i, p := range slices.Backward(j.Parts) {
		if p.Parent >= 0 {
			j.Parts[p.Parent].Decision = max(j.Parts[p.Parent].Decision, j.Parts[i].Decision)
			j.states[p.Parent].uncertain = j.states[p.Parent].uncertain || j.states[i].uncertain
		}
		j.Decision = max(j.Decision, j.Parts[i].Decision)
	}
	restrictions := len(j.Matches)
	if j.allow() && j.Decision == abi.Unmatched {
		j.Decision = abi.Allow
		j.BypassSandbox = !slices.ContainsFunc(j.Parts, func(p Part) bool { return p.Unknown }) &&
			j.cover(func(r *abi.Rule) bool { return isAllow(r) && r.BypassSandbox })
	}
	if restrictions > 0 {
		slices.SortStableFunc(j.Matches, func(a, b Match) int { return cmp.Or(a.Part-b.Part, cmp.Compare(a.order, b.order)) })
	}
	j.markDangerous()
	j.findHooks()
	return j.Verdict
}

// markDangerous marks each forced rm that no rule covers, and what runs it. An
// allow for the rm alone does not cover it under sudo or the like.
func (j *judge) markDangerous() {
	for i := len(j.Parts) - 1; i >= 0; i-- {
		p, s := &j.Parts[i], &j.states[i]
		s.runsRm = s.runsRm || j.script.Parts[i].ForcedRm
		p.Dangerous = p.Decision == abi.Unmatched && (p.Dangerous || s.runsRm && !p.Transparent)
		if p.Parent >= 0 {
			j.Parts[p.Parent].Dangerous = j.Parts[p.Parent].Dangerous || p.Dangerous
			j.states[p.Parent].runsRm = j.states[p.Parent].runsRm || s.runsRm
		}
	}
}

// findHooks lists the hooks that apply.
func (j *judge) findHooks() {
	var found []hit
	for _, h := range j.hits {
		if h.rule.Kind == abi.Hook && (h.rule.Decision == abi.Allow || j.concerns(&h)) {
			found = append(found, h)
		}
	}
	slices.SortStableFunc(found, func(a, b hit) int {
		return cmp.Or(a.order-b.order, cmp.Compare(a.Rule, b.Rule), int(b.Truth)-int(a.Truth))
	})
	for _, h := range slices.CompactFunc(found, func(a, b hit) bool { return a.rule == b.rule }) {
		switch {
		case h.rule.Decision == abi.Allow && !j.cover(func(r *abi.Rule) bool { return r == h.rule }):
		case h.rule.Decision == abi.Forbidden && h.Truth == abi.Maybe && h.rule.Event == abi.PreToolUse:
			// Like a restriction, it only keeps allows away.
		default:
			m := j.match(&h)
			m.Decision = h.rule.Decision
			j.Hooks = append(j.Hooks, m)
		}
	}
}

func (j *judge) match(h *hit) Match {
	m := Match{
		Rule: h.rule, Decision: h.rule.Decision, Doubtful: h.Truth < abi.Yes,
		Part: h.part, Layer: h.layer, order: uint64(h.order)<<32 | uint64(h.Rule),
	}
	if m.Doubtful {
		m.Decision = abi.Prompt
	}
	if h.rule.Kind == abi.PrefixRule {
		m.Command = spell(h.rule.Pattern, j.Facts.Readings[h.Reading].Argv)
	} else {
		m.Command = j.command(h.Reading)
	}
	return m
}

// command returns the words of a reading, which all its matches share.
func (j *judge) command(reading int) []string {
	if argv := j.Facts.Readings[reading].Argv; j.commands[reading] == nil && len(argv) > 0 {
		j.commands[reading] = j.wordSlab.Take(len(argv))
		for i, word := range argv {
			j.commands[reading][i] = word.Text
		}
	}
	return j.commands[reading]
}

// spell returns a pattern in the words of a command that it has matched.
func spell(pattern [][]string, argv []abi.Word) []string {
	words := make([]string, len(pattern))
	for i, alternatives := range pattern {
		if len(alternatives) == 0 {
			continue
		}
		words[i] = alternatives[0]
		for _, word := range argv[min(i, len(argv)):] {
			if slices.Contains(alternatives, word.Text) {
				words[i] = word.Text
				break
			}
		}
	}
	return words
}
