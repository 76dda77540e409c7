//go:build limits

package diff

import (
	"fmt"
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/policytest"
)

// Every rule of a large policy changes, and each is proven.
func TestLimitOfChanges(t *testing.T) {
	const n = 20_000
	for _, body := range []string{
		`prefix_rule(["git", "s%%d" %% i, %q], "prompt")`,
		`prefix_rule(["t%%d" %% i]); host_executable("t%%d" %% i, ["/%s/t%%d" %% i])`,
	} {
		rules := func(word string) string { return fmt.Sprintf("for i in range(%d): "+body, n, word) }
		r := compare(t, policytest.Load(t, rules("a")), policytest.Load(t, rules("b")))
		if len(r.Looser) != n || len(r.Stricter) != n || len(r.MaybeLooser)+len(r.MaybeStricter) > 0 {
			t.Errorf("%s: %d looser, %d stricter, %d and %d maybe", body, len(r.Looser), len(r.Stricter), len(r.MaybeLooser), len(r.MaybeStricter))
		}
	}
}
