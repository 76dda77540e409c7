package suggest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A rule is one line of a rules file.
type rule struct {
	source string
	bypass bool
}

// A drafter makes rules for the needs of prompts.
type drafter struct {
	*Survey
	shared map[string][]string // by the key of a prefix: the words that all needs with it start with
}

func prefixKey(n *need, length int) string {
	return strconv.FormatBool(n.bypass) + "\x00" + strings.Join(n.words[:length], "\x00")
}

// longestPrefix bounds the prefixes that are tried.
const longestPrefix = 6

func newDrafter(s *Survey, prompts []*prompt) *drafter {
	d := &drafter{Survey: s, shared: map[string][]string{}}
	for _, p := range prompts {
		for i := range p.needs {
			n := &p.needs[i]
			for length := 1; length <= min(len(n.words), longestPrefix) && n.exempt == ""; length++ {
				key := prefixKey(n, length)
				d.shared[key] = commonPrefix(n.words, d.shared[key])
			}
		}
	}
	return d
}

// commonPrefix returns all of a if b is nil.
func commonPrefix(a, b []string) []string {
	if b == nil {
		return a
	}
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

// draft returns the widest rule for n that is safe and covers no denial. It is no
// wider than it takes to cover the needs that are like n.
func (d *drafter) draft(n *need) (rule, bool) {
	if len(n.words) == 0 {
		a := n.amendment
		source, err := a.Source()
		return rule{source: source}, err == nil && !d.deniedNames[cmp.Or(a.Host, a.Tool)] && safeTool(a.Tool)
	}
	for length := shortest(n.words); 0 < length && length <= min(len(n.words), longestPrefix) && n.exempt == ""; length++ {
		if words := d.shared[prefixKey(n, length)]; n.safe(words, true) && !d.deniedCommands.cover(words, true) {
			return commandRule(n, words, true), true
		}
	}
	if !n.whole || !n.safe(n.words, false) || d.deniedCommands.cover(n.words, false) {
		return rule{}, false
	}
	return commandRule(n, n.words, false), true
}

// commandRule names a command, or with more all that start with its words.
func commandRule(n *need, words []string, more bool) rule {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	list, extra := strings.Join(quoted, ", "), ""
	switch {
	case n.exempt != "":
		return rule{source: fmt.Sprintf("exempt(%s, when = argv(%s))", quote(n.exempt), list)}
	case more && n.bypass:
		return rule{fmt.Sprintf(`prefix_rule(pattern = [%s], decision = "allow")`, list), true}
	case more:
		list += ", more = True"
	case n.bypass:
		extra = ", bypass_sandbox = True"
	}
	return rule{fmt.Sprintf(`rule(id = %s, when = argv(%s), decision = "allow"%s)`, quote(idOf(words, list+extra)), list, extra), n.bypass}
}

// idOf returns an id that tells of the words, and differs as the rules do.
func idOf(words []string, text string) string {
	parts := strings.FieldsFunc(strings.ToLower(strings.Join(words, " ")), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	return fmt.Sprintf("allow.%s-%04x", strings.Join(parts[:min(3, len(parts))], "-"), uint16(crc32.ChecksumIEEE([]byte(text))))
}

func quote(s string) string { return string(abi.AppendString(nil, s)) }
