package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/policy"
)

// An env is what sections share.
type env struct {
	time                 time.Duration // to spend on each comparison
	dir                  string        // for scratch files; it is removed at the end
	codexPath, corpusDir string
	built                string
	inputs               int // files that fed has written
}

// wasmapprove builds the program as the README says, once, and returns its path.
func (e *env) wasmapprove() (string, error) {
	if e.built == "" {
		path := filepath.Join(e.dir, "wasmapprove")
		cmd := exec.Command("go", "build", "-o", path, "./cmd/wasmapprove")
		cmd.Dir, cmd.Stderr, cmd.Env = "..", os.Stderr, append(os.Environ(), "CGO_ENABLED=0")
		if err := cmd.Run(); err != nil {
			return "", fmt.Errorf("building wasmapprove: %w", err)
		}
		e.built = path
	}
	return e.built, nil
}

// codex returns the path of Codex's native program. What npm puts on PATH is a
// Node script that starts it, and Node's start-up is not Codex's to answer for.
func (e *env) codex() (string, error) {
	if e.codexPath == "" {
		return "", errors.New("set -codex or WASMAPPROVE_CODEX (npm install @openai/codex@0.150.0)")
	}
	path, err := exec.LookPath(e.codexPath)
	if err == nil {
		e.codexPath, err = filepath.Abs(path) // commands run in another directory
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(e.codexPath)
	}
	if err != nil || filepath.Ext(path) != ".js" {
		return path, err
	}
	for _, scope := range []string{"../../..", "../../node_modules/@openai"} { // a local install, a global one
		if native, _ := filepath.Glob(filepath.Join(path, scope, "codex-*/vendor/*/bin/codex")); len(native) == 1 {
			return native[0], nil
		}
	}
	return "", fmt.Errorf("no native program found for %s", path)
}

// command returns a command that has a home, and so a cache, in the scratch
// directory. It runs in an empty project there.
func (e *env) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = e.project()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + e.dir, "CODEX_HOME=" + e.dir}
	_ = os.MkdirAll(filepath.Join(cmd.Dir, ".git"), 0o700) // if this fails, so does the command
	return cmd
}

func (e *env) project() string { return filepath.Join(e.dir, "project") }

// fed returns a command that reads input from a file. A pipe would add the waking
// of our goroutines to its time.
func (e *env) fed(input []byte, program string, args ...string) func() *exec.Cmd {
	e.inputs++
	path := filepath.Join(e.dir, "input"+strconv.Itoa(e.inputs))
	writeErr := os.WriteFile(path, input, 0o600)
	return func() *exec.Cmd {
		cmd := e.command(program, args...)
		stdin, err := os.Open(path) // the collector closes it
		cmd.Stdin, cmd.Err = stdin, errors.Join(cmd.Err, writeErr, err)
		return cmd
	}
}

// readCorpus decodes a JSON Lines file of the public data.
func readCorpus[T any](e *env, name string) (rows []T, err error) {
	if e.corpusDir == "" {
		return nil, errors.New("set -corpus or WASMAPPROVE_CORPUS")
	}
	data, err := os.ReadFile(filepath.Join(e.corpusDir, name))
	for d := json.NewDecoder(bytes.NewReader(data)); err == nil && d.More(); {
		var row T
		err = d.Decode(&row)
		rows = append(rows, row)
	}
	return rows, err
}

// builtinPolicy returns the policy of built-in packs, such as "std".
func builtinPolicy(names ...string) (*policy.Policy, error) {
	var sources []compile.Source
	for _, name := range names {
		packs, err := compile.Builtin(name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, packs...)
	}
	result, err := compile.Bundle(compile.Options{}, sources...)
	if err != nil {
		return nil, err
	}
	return policy.Load(result.Bundle)
}
