package diff

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/policytest"
	"github.com/wasmapprove/wasmapprove/policy"
)

var pairs = flag.Int("pairs", 80, "how many pairs of random rule sets to compare")

func compare(t testing.TB, old, next *policy.Policy) *Report {
	t.Helper()
	r, err := Compare(old, next)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func summary(r *Report) string {
	var b strings.Builder
	for i, changes := range [][]Change{r.Looser, r.Stricter, r.MaybeLooser, r.MaybeStricter} {
		title := []string{"looser", "stricter", "maybe looser", "maybe stricter"}[i]
		for _, c := range changes {
			if len(c.Witnesses) == 0 {
				fmt.Fprintf(&b, "%s: %s %s\n", title, map[bool]string{true: "added", false: "removed"}[c.Added], c.Rule.Name())
			}
			for _, w := range c.Witnesses {
				fmt.Fprintf(&b, "%s: %s%s: %s -> %s%s\n", title, strings.Join(w.Command, " "), w.Host, w.Old, w.New,
					map[bool]string{true: " (strict)"}[w.Strict])
			}
		}
	}
	return b.String()
}

// Each case has the old rules, the new ones and the report, parted by "=>" lines.
func TestCases(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/cases.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range archive.Files {
		t.Run(f.Name, func(t *testing.T) {
			parts := strings.Split(string(f.Data), "=>\n")
			if got := summary(compare(t, policytest.Load(t, parts[0]), policytest.Load(t, parts[1]))); got != parts[2] {
				t.Errorf("got\n%swant\n%s", got, parts[2])
			}
		})
	}
}

func TestAlternativesAreNotExpanded(t *testing.T) {
	const words = "W = [\"w%d\" % i for i in range(200)]\n"
	whole := policytest.Load(t, words+`prefix_rule(["p", W, W, W, W, W], "prompt")`)
	const split = words + "for w in W[1:]:\n  prefix_rule([\"p\", W, W, w, W, W], \"prompt\")\n"
	if got := summary(compare(t, whole, policytest.Load(t, split+`prefix_rule(["p", W, W, "w0", W, W], "prompt")`))); got != "" {
		t.Errorf("a rule cut in 200 differs:\n%s", got)
	}
	const allButOne = `
prefix_rule(["p", W[1:], W, "w0", W, W], "prompt")
prefix_rule(["p", "w0", W[:-1], "w0", W, W], "prompt")
prefix_rule(["p", "w0", "w199", "w0", W[1:], W], "prompt")
prefix_rule(["p", "w0", "w199", "w0", "w0", W[:-1]], "prompt")`
	want := "looser: p w0 w199 w0 w0 w199: prompt -> unmatched\n"
	if got := summary(compare(t, whole, policytest.Load(t, split+allButOne))); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

type prefixRule struct {
	pattern  [][]string
	decision string
}

var programs, arguments = []string{"p", "q"}, []string{"a", "b", "-x", "-y"}

func randomRule(rng *rand.Rand) prefixRule {
	r := prefixRule{decision: []string{"allow", "prompt", "forbidden"}[rng.IntN(3)]}
	for i, words := 1+rng.IntN(3), programs; i > 0; i, words = i-1, arguments {
		var alternatives []string
		for _, k := range rng.Perm(len(words))[:1+rng.IntN(2)] {
			alternatives = append(alternatives, words[k])
		}
		r.pattern = append(r.pattern, alternatives)
	}
	return r
}

// rewrite returns rules with edits that often leave their meaning as it is.
func rewrite(rng *rand.Rand, rules []prefixRule) []prefixRule {
	rules = slices.Clone(rules)
	for range 1 + rng.IntN(2) {
		i := rng.IntN(len(rules))
		r := prefixRule{slices.Clone(rules[i].pattern), rules[i].decision}
		switch at := rng.IntN(len(r.pattern)); rng.IntN(5) {
		case 0: // split
			rest := prefixRule{slices.Clone(r.pattern), r.decision}
			r.pattern[at], rest.pattern[at] = r.pattern[at][:1], r.pattern[at][len(r.pattern[at])-1:]
			rules = append(rules, rest)
			rules[i] = r
		case 1: // narrow
			r.pattern = append(r.pattern[:min(2, len(r.pattern))], []string{arguments[rng.IntN(len(arguments))]})
			rules = append(rules, r)
		case 2: // swap
			slices.Reverse(r.pattern[1:])
			rules = append(rules, r)
		case 3:
			rules[i].decision = randomRule(rng).decision
		case 4:
			rules[i] = randomRule(rng)
		}
	}
	rng.Shuffle(len(rules), func(i, j int) { rules[i], rules[j] = rules[j], rules[i] })
	return rules
}

func source(rules []prefixRule) string {
	var text []byte
	for _, r := range rules {
		text = append(text, "prefix_rule(["...)
		for _, words := range r.pattern {
			text = append(abi.AppendStrings(text, words), ',')
		}
		text = fmt.Appendf(text, "], %q)\n", r.decision)
	}
	return string(text)
}

// everyCommand has a word that no rule names, and a place more than any rule.
func everyCommand() [][]string {
	all := [][]string{{"p"}, {"q"}}
	for i := 0; len(all[i]) < 4; i++ {
		for _, word := range append([]string{"other"}, arguments...) {
			all = append(all, append(slices.Clone(all[i]), word))
		}
	}
	return all
}

func decide(t *testing.T, p *policy.Policy, argv []string, strict bool) Outcome {
	s := side{policy: p}
	o, _, err := s.evaluate(Witness{Command: argv})
	if strict && err == nil {
		o, err = s.matchArgv(argv, "")
	}
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestEmptyExactlyWhenRandomSetsDecideAlike(t *testing.T) {
	commands, alike := everyCommand(), 0
	for seed := range *pairs {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(uint64(seed), 9))
			rules := make([]prefixRule, 1+rng.IntN(5))
			for i := range rules {
				rules[i] = randomRule(rng)
			}
			before, after := source(rules), source(rewrite(rng, rules))
			old, next := policytest.Load(t, before), policytest.Load(t, after)
			var looser, stricter bool
			for _, argv := range commands {
				for _, strict := range []bool{false, true} {
					a, b := decide(t, old, argv, strict), decide(t, next, argv, strict)
					looser, stricter = looser || b.looserThan(a), stricter || a.looserThan(b)
				}
			}
			r := compare(t, old, next)
			if r.Loosens() != looser || (len(r.Stricter) > 0) != stricter || len(r.MaybeLooser)+len(r.MaybeStricter) > 0 {
				t.Errorf("looser is %t and stricter %t for\n%s=>\n%s=>\n%s", looser, stricter, before, after, summary(r))
			}
			for _, c := range slices.Concat(r.Looser, r.Stricter) {
				for _, w := range c.Witnesses {
					if decide(t, old, w.Command, w.Strict) != w.Old || decide(t, next, w.Command, w.Strict) != w.New {
						t.Errorf("false witness %+v", w)
					}
				}
			}
			if r.Empty() {
				alike++
			}
		})
	}
	if alike < *pairs/5 || alike > *pairs*4/5 {
		t.Errorf("%d of %d pairs are alike, so one half of the claim is hardly tried", alike, *pairs)
	}
}
