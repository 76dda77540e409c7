package main

import (
	"bytes"
	"fmt"
)

// A rule is a prefix rule of three words, which every peer can express.
type rule struct {
	words                   [3]string
	decision, justification string
}

// makeRules returns n distinct rules, twenty for each program.
func makeRules(n int) []rule {
	nouns := []string{"cluster", "volume", "secret", "release", "user"}
	verbs := []string{"list", "create", "update", "delete"}
	decisions := []string{"allow", "prompt", "prompt", "forbidden"}
	rules := make([]rule, n)
	for i := range rules {
		rules[i] = rule{
			words:         [3]string{fmt.Sprintf("tool%d", i/20), nouns[i/4%5], verbs[i%4]},
			decision:      decisions[i%4],
			justification: fmt.Sprintf("See item %d of the team's handbook.", i),
		}
	}
	return rules
}

// argv returns a command that only r matches.
func (r *rule) argv() []string { return append(r.words[:], "--verbose") }

// source returns rules as a rules file.
func source(rules []rule) []byte {
	var b bytes.Buffer
	for _, r := range rules {
		fmt.Fprintf(&b, "prefix_rule(pattern = [%q, %q, %q], decision = %q, justification = %q)\n",
			r.words[0], r.words[1], r.words[2], r.decision, r.justification)
	}
	return b.Bytes()
}
