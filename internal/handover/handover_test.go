package handover

import (
	"strings"
	"testing"
)

func TestPrefixes(t *testing.T) {
	for _, tt := range []struct {
		prefixes     string
		banned, open bool
	}{
		{"bash, /bin/sh -lc, python3 -, node -e, npm run, sudo, env, cmd /c, pwsh -ec, deno eval, bun", true, true},
		{"git, rm", true, false},
		{"python3 -u, /usr/bin/python3.12, Python.exe -c, bash -ec, sudo -n, sudo -u root, sudo bash, env A=1, timeout 5, " +
			"timeout 5 sh -c, uv run, uv run python, uv, npm, npx -y, xargs -I {}, ssh host, ssh host sudo, awk, .", false, true},
		{", ls, git status, python3 -m pytest, python3 -u x.py, python3 --version, bash build.sh, sudo ls, npm run test, npm test, " +
			"uv run pytest, uv sync, timeout 5 go test, ssh host uptime, 7z x", false, false},
	} {
		for prefix := range strings.SplitSeq(tt.prefixes, ",") {
			words := strings.Fields(prefix)
			if banned, open := Banned(words), Open(words); banned != tt.banned || open != tt.open {
				t.Errorf("%q: banned %t and open %t, want %t and %t", words, banned, open, tt.banned, tt.open)
			}
		}
	}
}
