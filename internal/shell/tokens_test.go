//go:build bash

package shell

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// frames are scripts in each of the parser's states, and tokens what may change the state.
// Neither has a slash, so that a redirect stays in the directory of the test.
var (
	frames = []string{
		"p a; q b\nno c", "( p 'a' b; q \"c\"\n)", "p $(q \"a\" $x; no\n) b", "p \"$(q a\n)\" \"${x:-a}\"\nq", "p `q a` b\nno", "p <(q 'a'\n) b",
		"case a in a) p 'a'; q\n;; esac; no", "[[ a == 'a' && ( b ) ]] && p\nq", "[[ a =~ (a|\"b\") ]] || p; q", "x=(a 'b'\n); p", "let x=1; p\nq",
		"p <<E; q\n$x a\n'$(no)'\nE\nq '$(no a)'\nE", "p <<-'E' && (q\n)\n\tno a\n\tE\nq", "p $(q <<E\na\nE\n) b\nno", "p <<E <<F\nE\nno\nF\nq",
		"for x in a 'b'; do p $x; done; q", "if p; then q a; fi 2>&1 <&- | no", "f() { p; } && q a", "time p a | q; ! no", "export x=a; x=b p $((1 + 2))",
		"p ${x#a} ${x%b} $'a' {a,b}; q", "coproc p a; wait",
	}
	tokens = []string{
		" ", "\t", "\n", "\\\n", `\`, `\\`, "#", " #", "'", `"`, "''", `""`, "`", "$", "$x", "${x}", "${x:-", "$(", "$((", "$[", "$'", "(", ")", "((", "))", "{", "}", "[", "]",
		";", "&", "|", "&&", "<", ">", "<<", "<(", "<&", "-", "=", "!", "@(", "*", "E", "\nE\n", "2", "[[ ", " ]]", "; no z;", "\nno z\n", "$(no z)", "<<E ", "time ", "let ",
	}
)

// TestTokensAgainstBash strews tokens over scripts, to find where the parser and
// bash cut them differently. It compares as TestAgainstBash does.
func TestTokensAgainstBash(t *testing.T) {
	compareWithBash(t, func(random *rand.Rand) string {
		pieces := strings.Split(frames[random.IntN(len(frames))], "")
		for range 1 + random.IntN(3) {
			pieces = slices.Insert(pieces, random.IntN(len(pieces)+1), tokens[random.IntN(len(tokens))])
		}
		return strings.Join(pieces, "")
	})
}
