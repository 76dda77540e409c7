package main

// The manual is tested as it stands. Blocks of rules and of config, synopses, and
// lines that CI runs are checked here. Any other block must be named by a test,
// with a piece of its text: in a script below testdata/docs (see docs_script_test.go),
// or in a call of docBlock, in Go or in web/test.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/config"
)

// checkout is the root of the repository.
var checkout, _ = filepath.Abs("../..")

// filesOf returns the files of the checkout that the globs name.
func filesOf(globs ...string) []string {
	var paths []string
	for _, glob := range globs {
		matches, _ := filepath.Glob(filepath.Join(checkout, glob))
		for _, match := range matches {
			paths = append(paths, filepath.ToSlash(match[len(checkout)+1:]))
		}
	}
	return paths
}

func pages() []string {
	return filesOf("*.md", "docs/*.md", "web/*.md", "examples/*.md", "examples/*/*.md",
		"examples/*.rules", "examples/*/*.rules", "examples/*/*.mjs")
}

// A fataler is a test or a script.
type fataler interface{ Fatalf(string, ...any) }

func textOf(t fataler, path string) string {
	text, err := os.ReadFile(filepath.Join(checkout, path))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// A block is code or output on a page.
type block struct{ page, language, text string }

var (
	fenced        = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	inlineBuild   = regexp.MustCompile("`((?:make [a-z]|go test [-.])[^`]*)`")
	commentedLine = regexp.MustCompile(`(?m)^(?:#|//) {3,}(.*\n)`)
)

// blocksOf returns the fenced blocks of a page, and the lines of make and go test
// in its prose. An example has one block: the indented lines of its comments.
func blocksOf(t fataler, page string) []block {
	var blocks []block
	text := textOf(t, page)
	if filepath.Ext(page) != ".md" {
		lines := strings.Join(commentedLine.FindAllString(text, -1), "")
		return []block{{page, "sh", commentedLine.ReplaceAllString(lines, "$1")}}
	}
	for _, m := range fenced.FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, block{page, m[1], m[2]})
	}
	for _, m := range inlineBuild.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		if b := (block{page, "sh", m[1]}); !slices.Contains(blocks, b) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// docBlock returns the one block of a page that has the given text.
func docBlock(t fataler, page, text string) block {
	found := slices.DeleteFunc(blocksOf(t, page), func(b block) bool { return !strings.Contains(b.text, text) })
	if len(found) != 1 {
		t.Fatalf("%s has %d blocks with %q, want one", page, len(found), text)
	}
	return found[0]
}

// namedBlocks returns the blocks that tests name, under any build tag.
func namedBlocks(t *testing.T) map[block]bool {
	named := map[block]bool{}
	inScript := regexp.MustCompile(`(?m)^page (\S+)|^(?:! )?(?:follow|save|shows) '([^']+)'`)
	for _, script := range filesOf("cmd/wasmapprove/testdata/docs/*/*.txtar") {
		page := ""
		for _, m := range inScript.FindAllStringSubmatch(textOf(t, script), -1) {
			if m[1] != "" {
				page = m[1]
			} else {
				named[docBlock(t, page, m[2])] = true
			}
		}
	}
	inCode := regexp.MustCompile(`docBlock\((?:t, )?"([^"]+)", "([^"]+)"\)`)
	for _, test := range filesOf("cmd/wasmapprove/*_test.go", "web/test/*.test.ts") {
		for _, m := range inCode.FindAllStringSubmatch(textOf(t, test), -1) {
			named[docBlock(t, m[1], m[2])] = true
		}
	}
	return named
}

func TestDocsHaveNoUntestedBlock(t *testing.T) {
	named := namedBlocks(t)
	for _, page := range pages() {
		helpers := fstest.MapFS{}
		for _, b := range blocksOf(t, page) {
			var err error
			switch {
			case named[b], b.text == "", strings.Contains(b.text, "─▶"): // or a diagram
			case b.language == "python":
				err = checkRules(b.text, helpers)
			case b.language == "toml":
				err = checkConfig(t, b.text)
			case b.language == "" && strings.HasPrefix(b.text, "wasmapprove "):
				err = eachLine(b.text, checkSynopsis)
			default:
				err = eachLine(b.text, func(line string) error { return checkRunByCI(t, line) })
			}
			if err != nil {
				t.Errorf("%s: %v, in:\n%s", page, err, b.text)
			}
		}
	}
}

func eachLine(text string, check func(string) error) error {
	for line := range strings.Lines(text) {
		command, _, _ := strings.Cut(line, " #")
		if err := check(strings.TrimSpace(command)); err != nil {
			return err
		}
	}
	return nil
}

// checkRules builds and lints a block. If its first line is a comment with a
// file's name, later blocks can load it.
func checkRules(text string, helpers fstest.MapFS) error {
	if m := regexp.MustCompile(`^# (\S+\.rules)\n`).FindStringSubmatch(text); m != nil {
		helpers[m[1]] = &fstest.MapFile{Data: []byte(text)}
	}
	built, err := compile.Bundle(compile.Options{Test: true}, compile.Source{Name: "block", Text: []byte(text), Root: helpers})
	if err == nil && len(built.Findings) > 0 {
		return fmt.Errorf("%v", built.Findings)
	}
	return err
}

func checkConfig(t *testing.T, text string) error {
	home := t.TempDir()
	writeTestFile(t, filepath.Join(home, "config.toml"), text)
	_, err := config.Read(config.Dirs{Home: home, User: home, Managed: t.TempDir()}, "")
	return err
}

// checkSynopsis wants the command and the flags of "wasmapprove ..." to exist.
func checkSynopsis(line string) error {
	line, _, _ = strings.Cut(line, " -- ")
	cmd, _, err := newRoot(nil).Find(strings.Fields(line)[1:])
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	for _, m := range regexp.MustCompile(`[ (\[|](?:--([a-z][a-z-]*)|-([a-z])\b)`).FindAllStringSubmatch(line, -1) {
		if cmd.Flags().Lookup(m[1]) == nil && cmd.Flags().ShorthandLookup(m[2]) == nil {
			return fmt.Errorf("%s has no flag %s%s", cmd.CommandPath(), m[1], m[2])
		}
	}
	return nil
}

// notInCI are the targets that .ci/run does not name.
var notInCI = []string{
	"test", "dist", // it runs go test itself, and test-install makes the archives
	"playground",                 // a server; test-web builds and visits the same files
	"bench", "bench-web", "fuzz", // minutes each, and meant for an idle machine
}

// checkRunByCI wants line to be a step of .ci/run, a target that it makes, or a
// line of such a target's recipe.
func checkRunByCI(t *testing.T, line string) error {
	ci := textOf(t, ".ci/run")
	if strings.Contains(ci, "\nstep "+line+"\n") {
		return nil
	}
	for _, m := range regexp.MustCompile(`(?m)^([a-z0-9-]+):.*\n((?:\t.*\n)+)`).FindAllStringSubmatch(textOf(t, "Makefile"), -1) {
		target, recipe := m[1], m[2]
		inCI := regexp.MustCompile(`[ +]` + target + `[ ;}\n]`).MatchString(ci)
		if strings.HasPrefix(line+" ", "make "+target+" ") && (inCI || slices.Contains(notInCI, target)) ||
			strings.Contains(recipe, "\t"+line+"\n") && inCI {
			return nil
		}
	}
	return errors.New("no test runs this block: name it in a script below cmd/wasmapprove/testdata/docs")
}

func TestDocsNameCommandsThatExist(t *testing.T) {
	for _, page := range pages() {
		prose := fenced.ReplaceAllString(textOf(t, page), "")
		for _, m := range regexp.MustCompile("`(wasmapprove [^`]+)`").FindAllStringSubmatch(prose, -1) {
			if err := checkSynopsis(m[1]); err != nil {
				t.Errorf("%s: %s: %v", page, m[0], err)
			}
		}
	}
}

func TestDocsAndHelpAgreeWithTheFlags(t *testing.T) {
	manual := ""
	for _, page := range pages() {
		manual += textOf(t, page)
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			short := f.Shorthand != "" && strings.Contains(manual, "-"+f.Shorthand+" ")
			if !f.Hidden && !short && !strings.Contains(manual, "--"+f.Name) {
				t.Errorf("no page names %s --%s", cmd.CommandPath(), f.Name)
			}
		})
		for _, example := range regexp.MustCompile(`\bwasmapprove [^'\n]*`).FindAllString(cmd.Example, -1) {
			if err := checkSynopsis(example); err != nil {
				t.Errorf("%s: %v", example, err)
			}
		}
		for _, sub := range cmd.Commands() {
			if sub.Name() != "completion" {
				visit(sub)
			}
		}
	}
	visit(newRoot(nil))
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	for _, page := range pages() {
		for _, m := range link.FindAllStringSubmatch(textOf(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if filesOf(target) == nil || m[2] != "" && !slices.Contains(anchors(textOf(t, target)), m[2]) {
				t.Errorf("%s: nothing is at %s", page, m[0][1:])
			}
		}
	}
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(text string) []string {
	var names []string
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		name := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(m[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}
