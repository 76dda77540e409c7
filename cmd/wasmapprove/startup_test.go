package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// imports returns the packages that a package of this module links.
func imports(t *testing.T, pkg string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "github.com/wasmapprove/wasmapprove/"+pkg).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func TestFrontDoorsStayLight(t *testing.T) {
	for _, pkg := range []string{"policy", "approval", "journal"} {
		linked := imports(t, pkg)
		for _, heavy := range []string{"go.starlark.net/starlark", "net/http", "os/exec", "github.com/spf13/cobra"} {
			if slices.Contains(linked, heavy) {
				t.Errorf("%s links %s", pkg, heavy)
			}
		}
	}
}

// Every call of a hook pays for the initialization of every package. Allocations
// stand in for the time, which a test cannot measure.
func TestStartUpBudget(t *testing.T) {
	const maxAllocations, maxOwn = 1500, 20
	program := filepath.Join(t.TempDir(), "wasmapprove.exe")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), program, "--version")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, trace)
	}
	total := 0
	for _, line := range regexp.MustCompile(`init (\S+) .* (\d+) allocs`).FindAllStringSubmatch(string(trace), -1) {
		n, _ := strconv.Atoi(line[2])
		own := line[1] == "main" || strings.Contains(line[1], "wasmapprove")
		skipsHeap := strings.HasSuffix(line[1], "/headstart") // by as much as chance has it
		if total += n; n > maxOwn && own && !skipsHeap {
			t.Errorf("%s makes %d allocations at start-up", line[1], n)
		}
	}
	if total == 0 || total > maxAllocations {
		t.Errorf("start-up makes %d allocations, and the budget is %d", total, maxAllocations)
	}
	if first := bytes.Index(trace, []byte("/headstart ")); first < 0 || first > bytes.Index(trace, []byte("init os ")) {
		t.Error("headstart is not initialized before os, and so before most packages")
	}
	t.Log(total, "allocations")
}
