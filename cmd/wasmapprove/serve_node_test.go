//go:build node

package main

import (
	"path/filepath"
	"testing"
)

func TestNodeClient(t *testing.T) {
	examples, _ := filepath.Abs("../../examples")
	d := newDesk(t)
	d.env = append(d.env, "CLIENT="+examples+"/node/client.mjs", "RULES="+examples+"/team.rules")
	for script, want := range map[string]string{
		`node "$CLIENT"`: "approved by policy\n",
		`echo y | node "$CLIENT" 'git push origin main' --rules "$RULES"`: "approved by user\n",
		`node "$CLIENT" 'git push origin main' --rules "$RULES"`:          "denied by user: rejected by user\n",
	} {
		if got := d.sh(script); got.status != 0 || got.stdout != want {
			t.Errorf("%s: got %+v", script, got)
		}
	}
}
