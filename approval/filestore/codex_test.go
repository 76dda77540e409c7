//go:build codex

package filestore

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/approval"
)

func TestCodexLoadsAmendments(t *testing.T) {
	codex := os.Getenv("WASMAPPROVE_CODEX")
	if codex == "" {
		t.Fatal("set WASMAPPROVE_CODEX to the codex binary")
	}
	dir, home := t.TempDir(), t.TempDir()
	awkward := append([]string{"echo"}, awkwardWords...)
	save(t, dir, prefix("cargo", "test"), prefix(awkward...), prefix(wideWord), approval.Amendment{Tool: "mcp__db__list"})
	for _, protocol := range []string{"http", "https", "socks5_tcp", "socks5_udp"} {
		save(t, dir, approval.Amendment{Host: "example.com", Protocol: protocol}, approval.Amendment{Host: "::1", Protocol: protocol, Deny: true})
	}
	for _, tt := range []struct {
		argv []string
		want string
	}{{[]string{"cargo", "test", "-q"}, "allow"}, {awkward, "allow"}, {[]string{wideWord}, "allow"}, {[]string{"cargo", "run"}, ""}} {
		check := exec.Command(codex, append([]string{"execpolicy", "check", "--rules", filepath.Join(dir, "default.rules"), "--"}, tt.argv...)...)
		check.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "CODEX_HOME=" + home}
		out, err := check.Output()
		if err != nil || gjson.GetBytes(out, "decision").Str != tt.want {
			t.Errorf("%q: got %s, %v; want %q", tt.argv, out, err, tt.want)
		}
	}
}
