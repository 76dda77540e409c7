package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// TestDocs follows the pages with no program on PATH but wasmapprove. What needs
// more is in the other directories of testdata/docs, each under its build tag.
func TestDocs(t *testing.T) {
	followPages(t, "plain", func(env *testscript.Env) error {
		env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])
		return nil
	})
}

// followPages runs the scripts in one directory of testdata/docs. Each starts in a
// project with a copy of the examples. $HOME is empty, and $ETC is the managed layer.
//
//	page PATH          is the page on which the next commands find their blocks
//	replace OLD NEW    stands in for a place or a name of the reader's, in all blocks
//	[!] follow TEXT    runs the block with TEXT; after each "$ " line, its output must follow
//	save TEXT FILE     writes the block to FILE, or in place of BLOCK if FILE exists
//	shows TEXT         wants the block in the last command's output
func followPages(t *testing.T, dir string, setup func(*testscript.Env) error) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata/docs", dir),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"page": onPage(1, (*reader).open), "replace": onPage(2, (*reader).replace), "follow": onPage(1, (*reader).follow),
			"save": onPage(2, (*reader).save), "shows": onPage(1, (*reader).shows),
			"exits": exits, "keygen": keygen, "await": await, "expand": expand,
		},
		Setup: func(env *testscript.Env) error {
			outside := t.TempDir()
			home, etc := filepath.Join(outside, "home"), filepath.Join(outside, "etc")
			env.Vars = append(env.Vars, "HOME="+home, "USERPROFILE="+home, "ETC="+etc)
			env.Values["reader"] = &reader{standIns: []string{"/etc/wasmapprove", filepath.ToSlash(etc)}}
			examples := os.DirFS(filepath.Join(checkout, "examples"))
			return errors.Join(os.Mkdir(home, 0o755), os.Mkdir(etc, 0o755),
				os.CopyFS(filepath.Join(env.WorkDir, "examples"), examples), setup(env))
		},
	})
}

// A reader is the state of one script.
type reader struct {
	*testscript.TestScript
	negated  bool
	page     string
	standIns []string
}

func onPage(arity int, command func(*reader, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if len(args) != arity {
			ts.Fatalf("want %d arguments", arity)
		}
		r := ts.Value("reader").(*reader)
		r.TestScript, r.negated = ts, negated
		command(r, args)
	}
}

func (r *reader) open(args []string)    { r.page = args[0] }
func (r *reader) replace(args []string) { r.standIns = append(args, r.standIns...) }

func (r *reader) block(text string) block {
	b := docBlock(r, r.page, text)
	b.text = strings.NewReplacer(r.standIns...).Replace(b.text)
	return b
}

func (r *reader) follow(args []string) {
	text := r.block(args[0]).text
	if !strings.HasPrefix(text, "$ ") {
		r.run("set -e\n" + text)
		return
	}
	for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
		command, want, _ := strings.Cut(step, "\n")
		r.run("exec 2>&1\n" + command)
		if got := r.ReadFile("stdout"); strings.TrimSpace(got) != strings.TrimSpace(want) {
			r.Fatalf("%s shows:\n%s", r.page, want)
		}
	}
}

func (r *reader) run(script string) {
	r.Logf("%s", script)
	if err := r.Exec("gosh", script); (err != nil) != r.negated {
		r.Fatalf("%s: unexpected result: %v", r.page, err)
	}
}

// save writes JSON as JSON Lines, since pages break long lines.
func (r *reader) save(args []string) {
	b, path := r.block(args[0]), r.MkAbs(args[1])
	text := []byte(b.text)
	if b.language == "json" {
		text = bytes.ReplaceAll(text, []byte("\n "), nil)
	}
	if frame, err := os.ReadFile(path); err == nil {
		if !bytes.Contains(frame, []byte("BLOCK\n")) {
			r.Fatalf("%s exists, and has no BLOCK", path)
		}
		text = bytes.Replace(frame, []byte("BLOCK\n"), text, 1)
	}
	r.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	r.Check(os.WriteFile(path, text, 0o644))
}

func (r *reader) shows(args []string) {
	b, got := r.block(args[0]), r.ReadFile("stdout")+r.ReadFile("stderr")
	if !strings.Contains(got, b.text) && (b.language != "json" || !abridges(b.text, got)) {
		r.Fatalf("%s shows:\n%s", r.page, b.text)
	}
}

// abridges reports whether the JSON shown is the real one, less some keys.
func abridges(shown, actual string) bool {
	var within func(part, whole any) bool
	within = func(part, whole any) bool {
		switch part := part.(type) {
		case map[string]any:
			whole, _ := whole.(map[string]any)
			for key := range part {
				if !within(part[key], whole[key]) {
					return false
				}
			}
			return whole != nil
		case []any:
			whole, _ := whole.([]any)
			return slices.EqualFunc(part, whole, within)
		}
		return part == whole
	}
	var part, whole any
	return json.Unmarshal([]byte(shown), &part) == nil && json.Unmarshal([]byte(actual), &whole) == nil && within(part, whole)
}

// gosh is the program "gosh SCRIPT": a shell for machines that have only Go.
func gosh() {
	script, err := syntax.NewParser().Parse(strings.NewReader(os.Args[1]), "")
	if err == nil {
		shell, _ := interp.New(interp.StdIO(os.Stdin, os.Stdout, os.Stderr))
		err = shell.Run(context.Background(), script)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
