//go:build unix

package xdg

import "testing"

func TestDirs(t *testing.T) {
	t.Setenv("HOME", "/home/u")
	t.Setenv("XDG_CACHE_HOME", "/cache")
	t.Setenv("XDG_CONFIG_HOME", "relative")
	t.Setenv("XDG_STATE_HOME", "")
	want := [3]string{"/cache/wasmapprove", "/home/u/.config/wasmapprove", "/home/u/.local/state/wasmapprove"}
	if got := [3]string{Cache(), Config(), State()}; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	t.Setenv("HOME", "")
	if got := State(); got != "" {
		t.Errorf("with no home, got %q", got)
	}
}
