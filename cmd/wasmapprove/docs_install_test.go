//go:build install

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestInstall does what a stranger does, with the real go. It needs Linux on amd64,
// git, make, zip, unzip, shasum and wat2wasm.
//
// $ORIGIN is a repository of the checkout's files as they are now, and git takes it
// for the one on GitHub. The modules that it needs come from this machine's cache.
func TestInstall(t *testing.T) {
	origin := snapshot(t)
	gitConfig := filepath.Join(t.TempDir(), "gitconfig")
	writeTestFile(t, gitConfig, "[url \"file://"+origin+"\"]\ninsteadOf = https://github.com/wasmapprove/wasmapprove\n")
	goEnv := strings.Split(outputOf(t, checkout, "go", "env", "GOCACHE", "GOMODCACHE", "GOPROXY"), "\n")
	modules := t.TempDir()
	followPages(t, "install", func(env *testscript.Env) error {
		bin := filepath.Join(env.Getenv("HOME"), "go/bin")
		env.Vars = append(env.Vars, "ORIGIN="+origin, "CHECKOUT="+checkout, "GIT_CONFIG_GLOBAL="+gitConfig,
			"PATH="+bin+":"+env.Getenv("PATH"), "GOPRIVATE=github.com/wasmapprove", "GOSUMDB=off",
			"GOCACHE="+goEnv[0], "GOMODCACHE="+modules, "GOPROXY=file://"+goEnv[1]+"/cache/download,"+goEnv[2],
			"GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0") // so that all builds share their work
		for _, name := range []string{"HTTPS_PROXY", "https_proxy", "SSL_CERT_FILE"} {
			env.Setenv(name, os.Getenv(name))
		}
		return nil
	})
}

// snapshot returns a new repository with one commit, tagged v0.1.0.
func snapshot(t *testing.T) string {
	dir := t.TempDir()
	git := func(args ...string) {
		outputOf(t, checkout, "git", append([]string{"--git-dir", dir, "--work-tree=."}, args...)...)
	}
	outputOf(t, dir, "git", "init", "--bare", "--initial-branch=main")
	git("add", "--all")
	git("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false", "commit", "-m", "Snapshot")
	git("update-ref", "refs/tags/v0.1.0", "HEAD")
	return dir
}

func outputOf(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v", program, args, err)
	}
	return string(out)
}
