package policy

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A cover is how a part stands with one kind of allow.
type cover struct {
	covered bool

	// An allow for the part must name more words than these, of its Argv or of
	// its Words, to take in the commands that it runs and that have none.
	argv, words int
}

// nothingLeft is the cover of a part whose commands, if any, are all covered.
var nothingLeft = cover{argv: -1, words: -1}

func isAllow(r *abi.Rule) bool { return r.Decision == abi.Allow && r.Kind != abi.Hook }

// cover works out, from the innermost command outwards, which parts are covered
// by the rules that count. It reports whether all are.
func (j *judge) cover(counts func(*abi.Rule) bool) bool {
	j.covers = j.covers[:0]
	for range j.Parts {
		j.covers = append(j.covers, nothingLeft)
	}
	all := true
	for i := len(j.Parts) - 1; i >= 0; i-- {
		p, s, c := &j.script.Parts[i], &j.states[i], &j.covers[i]
		c.covered = p.Lent || p.Transparent && s.children > 0 && *c == nothingLeft && p.Unproven == "" && !s.uncertain
		for k := 0; k < len(s.hits) && !c.covered; k++ {
			c.covered = counts(s.hits[k].rule) && j.obstacle(&s.hits[k]) == ""
		}
		switch {
		case c.covered:
		case p.Parent < 0:
			all = false
		default:
			parent := &j.covers[p.Parent]
			parent.argv, parent.words = max(parent.argv, p.ArgvAt), max(parent.words, p.WordsAt)
		}
	}
	return all
}

// obstacle returns why an allow does not apply to the part that it hit, or "".
func (j *judge) obstacle(h *hit) string {
	p, s := &j.script.Parts[h.part], &j.states[h.part]
	left := j.covers[h.part].words
	if h.rule.Kind == abi.PrefixRule {
		left = j.covers[h.part].argv
	}
	switch {
	case p.Unreadable != "":
		return p.Unreadable
	case p.Unproven != "" && !j.namesAll(h.part, h.rule.Length):
		return p.Unproven
	case h.Truth < abi.Yes, h.Reading != p.Readings[0] && !j.trustsPath(h):
		return "the allow is for another spelling of the command, or another path to its program"
	case s.doubt != nil:
		return "an unknown word could complete the restriction " + s.doubt.Name()
	case s.uncertain, h.rule.Length <= left:
		return "it runs a command that is not allowed"
	}
	return ""
}

// namesAll reports whether so many words are the whole action, script included.
// Whoever allowed those has seen all that could stand in the way.
func (j *judge) namesAll(part, words int) bool {
	return part == 0 && words > 0 && words >= len(j.Parts[0].Reading.Argv)
}

// trustsPath reports whether an allow for a program's name applies to the path
// that it is run by.
func (j *judge) trustsPath(h *hit) bool {
	p := &j.script.Parts[h.part]
	if !p.ByName || h.Reading != p.Readings[0]+1 {
		return false
	}
	trusted := p.InSystemDir
	for _, pin := range j.states[h.part].hits {
		if pin.rule.Kind == abi.HostExecutable && pin.Reading == h.Reading {
			if pin.Truth != abi.Yes {
				return false
			}
			trusted = trusted || pin.layer == h.layer
		}
	}
	return trusted
}

// allow applies the allows, and reports whether they cover every part.
func (j *judge) allow() bool {
	all := j.cover(isAllow)
	for i := range j.Parts {
		p := &j.Parts[i]
		covered := j.covers[i].covered || p.Parent >= 0 && j.covers[p.Parent].covered
		j.covers[i].covered = covered
		if note := j.listAllows(i); !covered {
			p.Note = note
		}
		if p.Decision != abi.Unmatched {
			continue
		}
		if covered {
			p.Decision = abi.Allow
		} else {
			p.Amendable = j.amendable(i)
		}
	}
	return all
}

// listAllows adds the allows that apply to a part to the matches. It returns why
// one that hit did not apply, or else why none could.
func (j *judge) listAllows(part int) (note string) {
	var listed *abi.Rule
	for i := range j.states[part].hits {
		h := &j.states[part].hits[i]
		if !isAllow(h.rule) || h.rule == listed {
			continue
		}
		if why := j.obstacle(h); why == "" {
			j.Matches, listed = append(j.Matches, j.match(h)), h.rule
		} else if note == "" {
			note = why
		}
	}
	if p := &j.script.Parts[part]; note == "" {
		if note = p.Unreadable; note == "" {
			note = p.Unproven
		}
	}
	return note
}

func (j *judge) amendable(part int) bool {
	argv := j.Parts[part].Reading.Argv
	return len(argv) > max(0, j.covers[part].argv) && !j.states[part].uncertain &&
		(j.script.Parts[part].Unproven == "" || j.namesAll(part, len(argv))) &&
		!slices.ContainsFunc(argv, func(w abi.Word) bool { return w.Glob })
}
